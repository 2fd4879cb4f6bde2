"""Thread pools for image batches and for linear algebra."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from pollenlab.system.progress import open_progress_bar


def get_core_count() -> int:
    """Return the number of cores that this process may use."""
    return os.process_cpu_count() or 1


def map_blas_tasks[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Apply `function` to a few `items` concurrently, dividing the BLAS threads among them.

    NumPy and SciPy each have a BLAS thread pool, and idle threads of one busy-wait against the
    other's. One thread for each item is faster than all threads for each item in turn.
    """
    blas = ThreadpoolController().select(user_api="blas")
    blas_thread_count = min((library["num_threads"] for library in blas.info()), default=1)
    thread_count = max(1, min(blas_thread_count, len(items)))
    with (
        blas.limit(limits=blas_thread_count // thread_count),
        ThreadPoolExecutor(thread_count) as executor,
    ):
        return list(executor.map(function, items))


def map_batches[Item, Result](
    function: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    description: str,
    batch_size: int = 8,
) -> Iterator[Result]:
    """Apply `function` to batches of `items` on every core, in bounded memory.

    Args:
        function: Called with each slice of `items`, from several threads.
        items: One item for each grain.
        description: The title of the progress bar.
        batch_size: The number of items in a slice.

    Yields:
        The result of each batch, in order.
    """
    # With one extra thread, decoding proceeds while the other threads wait for inference.
    thread_count = get_core_count() + 1
    batches = (items[start : start + batch_size] for start in range(0, len(items), batch_size))
    with (
        ThreadPoolExecutor(thread_count) as executor,
        open_progress_bar(description, len(items), "grains") as bar,
    ):
        for result in executor.map(function, batches, buffersize=2 * thread_count):
            bar.update(batch_size)
            yield result
