"""Distinguish crops of single grains from whole fields, so that neither is counted as the other."""

from collections.abc import Sequence
from pathlib import Path

from pollenlab.data import classify_image_kind, is_mostly_background
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile
from pollenlab.segmentation.reader import Source, is_scan, read_planes
from pollenlab.text import format_names

_EVENLY_SPACED_FILE_COUNT, _EXTREME_FILE_COUNT = 6, 2


def check_crops(sources: Sequence[Source]) -> None:
    """Raise `PollenlabError` if a sample of sources that were given as crops holds a field."""
    field_names, crop_names = _classify_sample(sources)
    _check_not_mixed(field_names, crop_names)
    if field_names:
        raise PollenlabError(
            f"These are whole fields, not crops of single grains: {format_names(field_names, 3)}. "
            "Analyse them as fields, or segment them into crops first.",
            parameter="fields",
        )


def check_fields(sources: Sequence[Source]) -> None:
    """Raise `PollenlabError` if a sample of sources that were given as fields holds a crop."""
    field_names, crop_names = _classify_sample(sources)
    _check_not_mixed(field_names, crop_names)
    if crop_names:
        raise PollenlabError(
            f"These are crops of single grains, not whole fields: {format_names(crop_names, 3)}. "
            "Analyse them as crops. They need no segmentation.",
            parameter="fields",
        )


def _check_not_mixed(field_names: list[str], crop_names: list[str]) -> None:
    if field_names and crop_names:
        raise PollenlabError(
            f"Whole fields ({format_names(field_names, 2)}) are mixed with crops of single grains "
            f"({format_names(crop_names, 2)}). Process the two kinds separately.",
            parameter="fields",
        )


def _classify_sample(sources: Sequence[Source]) -> tuple[list[str], list[str]]:
    """Return the names of the fields and of the crops in a sample of `sources`.

    A file of the other kind is among the largest or the smallest, so the sample includes those.
    """
    ranked = sorted(sources, key=lambda source: _get_byte_count(source[1]))
    evenly_spaced_sources = ranked[:: max(1, len(ranked) // _EVENLY_SPACED_FILE_COUNT)]
    sample = [*ranked[:_EXTREME_FILE_COUNT], *evenly_spaced_sources, *ranked[-_EXTREME_FILE_COUNT:]]
    images, scan_names = [], []
    for name, content in dict.fromkeys(sample):
        if is_scan((name, content)):
            scan_names.append(name)
            continue
        first_plane = next(read_planes((name, content)))
        if not isinstance(first_plane, SkippedFile):
            _, image = first_plane
            kind = classify_image_kind(image)
            # A camera frame of bare slide around one grain is valid as either kind.
            if not (kind == "crop" and is_mostly_background(image)):
                images.append((name, kind, image.size))
    # An image with exactly the size of a field is a field with one large grain in its centre.
    field_sizes = {size for _, kind, size in images if kind == "field"}
    return (
        [*scan_names, *(name for name, kind, _ in images if kind == "field")],
        [name for name, kind, size in images if kind == "crop" and size not in field_sizes],
    )


def _get_byte_count(content: Path | bytes) -> int:
    if isinstance(content, bytes):
        return len(content)
    return content.stat().st_size if content.is_file() else 0
