"""Compile kernels with Numba, and run them on all cores.

Numba's own thread pool aborts when two threads enter it, and its OpenMP pool aborts after a fork.
Kernels therefore release the GIL, and each call starts its own Python threads.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numba
import numpy as np

from pollenlab.system import get_core_count

# Below this, starting a thread takes longer than the time that it saves.
_MIN_POINTS_PER_THREAD = 100_000


def compile_kernel[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Return `function` as a Numba kernel, cached on disk if a cache directory is writable.

    Numba invalidates its cache by source file, so a kernel must not use another module's kernels
    or constants.
    """
    compiled: Callable[Arguments, Result]
    try:
        compiled = numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # Neither the installation nor the user's cache directory is writable.
        compiled = numba.njit(nogil=True, error_model="numpy")(function)
    return compiled


def run_in_threads(
    function: Callable[..., None], item_count: int, point_count: int, *arguments: object
) -> None:
    """Call `function(start, stop, *arguments)` on consecutive index ranges, one for each thread.

    Args:
        function: A kernel that processes the items from `start` up to `stop`.
        item_count: The number of items, such as planes or key points.
        point_count: The total number of points in those items, which limits the thread count.
        *arguments: Passed on to `function`.
    """
    thread_count = min(get_core_count(), item_count, point_count // _MIN_POINTS_PER_THREAD)
    if thread_count < 2:
        function(0, item_count, *arguments)
        return
    boundaries = np.linspace(0, item_count, thread_count + 1).astype(int).tolist()
    first_range, *other_ranges = pairwise(boundaries)
    with ThreadPoolExecutor(thread_count - 1) as executor:
        futures = [executor.submit(function, *bounds, *arguments) for bounds in other_ranges]
        function(*first_range, *arguments)
        for future in futures:
            future.result()
