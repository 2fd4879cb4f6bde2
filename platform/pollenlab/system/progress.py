"""Progress of long work: a bar on standard error, and events for a listener such as a job."""

import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tqdm import tqdm

_TERMINAL_INTERVAL_SECONDS = 0.2
_LOG_INTERVAL_SECONDS = 5.0
_EVENT_INTERVAL_SECONDS = 0.5

# tqdm's default lock is a multiprocessing one, which starts a resource-tracker process.
tqdm.set_lock(threading.RLock())


@dataclass(frozen=True)
class StepEvent:
    """`completed_count` of the `total_count` items of a step are done."""

    description: str
    completed_count: int
    total_count: int


@dataclass(frozen=True)
class ScoreEvent:
    """The validation score after one fold or epoch."""

    step: int
    score: float


@dataclass(frozen=True)
class StudyEvent:
    """A search has finished `finished_count` of the `trial_count` trials of a study."""

    study_name: str
    finished_count: int
    trial_count: int


type ProgressEvent = StepEvent | ScoreEvent | StudyEvent

_listener: Callable[[ProgressEvent], object] | None = None


def set_progress_listener(listener: Callable[[ProgressEvent], object] | None) -> None:
    """Send all further events of this process to `listener`, which any thread may call."""
    global _listener
    _listener = listener


def emit_progress(event: ProgressEvent) -> None:
    """Pass `event` to the listener, if there is one."""
    if _listener is not None:
        _listener(event)


class ProgressBar:
    """The progress of one step. Create it with `open_progress_bar`."""

    def __init__(self, bar: tqdm, description: str, total_count: int) -> None:  # type: ignore[type-arg]
        self._bar = bar
        self._description = description
        self._total_count = total_count
        self._completed_count = 0
        self._next_event_time = 0.0

    def update(self, item_count: int = 1) -> None:
        """Count `item_count` more items as done. The sum is capped at the total."""
        item_count = min(item_count, self._total_count - self._completed_count)
        self._completed_count += item_count
        self._bar.update(item_count)
        if time.monotonic() >= self._next_event_time or self._completed_count == self._total_count:
            self._next_event_time = time.monotonic() + _EVENT_INTERVAL_SECONDS
            emit_progress(StepEvent(self._description, self._completed_count, self._total_count))


@contextmanager
def open_progress_bar(
    description: str, total_count: int, unit: str, *, leave: bool = True, delay_seconds: float = 1
) -> Iterator[ProgressBar]:
    """Yield a progress bar for a step.

    Args:
        description: What the step does, such as "Extracting features".
        total_count: The number of items.
        unit: The plural name of an item, such as "grains".
        leave: Whether the finished bar stays on the terminal.
        delay_seconds: A step that ends sooner draws no bar.
    """
    interval = _TERMINAL_INTERVAL_SECONDS if sys.stderr.isatty() else _LOG_INTERVAL_SECONDS
    with tqdm(
        desc=description,
        total=total_count,
        unit=f" {unit}",
        delay=delay_seconds,
        mininterval=interval,
        leave=leave,
    ) as bar:
        progress_bar = ProgressBar(bar, description, total_count)
        progress_bar.update(0)
        yield progress_bar


def track_progress[Item](items: Collection[Item], description: str, unit: str) -> Iterator[Item]:
    """Yield `items` under a progress bar. The other parameters are `open_progress_bar`'s."""
    with open_progress_bar(description, len(items), unit) as bar:
        for item in items:
            yield item
            bar.update()
