"""Notices about overlapping photographs and poor focus, for every interface."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from pollenlab.text import format_names

MIN_SHARPNESS = 0.35
"""The `focus.measure_sharpness` below which a grain is out of focus."""
_MAX_BLURRED_FRACTION = 0.25
_MIN_BLURRED_COUNT = 3
_MAX_LISTED_NAMES = 4


def format_overlap_notice(overlaps: Mapping[str, Sequence[str]], repeated_count: int) -> str | None:
    """Return a notice that names the overlapping photographs, or None if there are none.

    Args:
        overlaps: By field name, the names of the fields that it overlaps.
        repeated_count: The number of detections that were dropped as repeats.
    """
    names = dict.fromkeys(
        name for field, others in overlaps.items() if others for name in (field, *others)
    )
    file_names = [PurePath(name).name for name in names]
    if not file_names:
        return None
    return (
        f"Photographs overlap: {format_names(file_names, _MAX_LISTED_NAMES)}. Each grain is "
        f"counted once (repeats dropped: {repeated_count})."
    )


def format_focus_notice(sharpness_values: Iterable[float | None]) -> str | None:
    """Return a notice if many grains are out of focus. None stands for an unmeasured grain."""
    measured = [value for value in sharpness_values if value is not None]
    blurred_count = sum(value < MIN_SHARPNESS for value in measured)
    if blurred_count < max(_MIN_BLURRED_COUNT, _MAX_BLURRED_FRACTION * len(measured)):
        return None
    return (
        f"{blurred_count} of {len(measured)} grains are out of focus, so grains may be missed or "
        "misclassified. Photograph the fields again in focus, or in several focal planes."
    )
