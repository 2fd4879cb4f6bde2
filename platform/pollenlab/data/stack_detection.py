"""Decide whether a directory contains the focal planes of one grain, or different grains."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import PER_FILE_SCALING, HighBitDepthPixels, convert_to_rgb, decode_image
from pollenlab.text import format_names

_DEPTH_PATTERN = re.compile(
    r"(?<![a-z])(?:(?:z|plane|slice|focus)[ _]?(-?\d+(?:\.\d+)?)|(\d+)z(?![a-z]))"
)
_MAX_SAMPLED_FILE_COUNT = 24
_MIN_INFERRED_PLANE_COUNT = 5
"""The fewest files that are recognised as a stack from their pixels alone."""
_THUMBNAIL_SIZE = (24, 24)
_MAX_CURVATURE_RATIO = 0.9
"""The squared second difference of three images, relative to the squared difference of the outer
two. It is 3 for unrelated images, and 0 for a plane midway between its neighbours."""
_MIN_NEIGHBOR_CORRELATION = 0.7


def group_plane_files(
    files: Iterable[Path], axes: str | None, class_directory: Path | None = None
) -> list[Path]:
    """Return `files`, with the focal planes of each stack replaced by their directory.

    Args:
        files: Image files, in natural order.
        axes: The user's axes, which take precedence over detection.
        class_directory: A directory that is never treated as a stack.

    Raises:
        PollenlabError: A directory mixes the planes of a stack with other images.
    """
    files_by_directory = defaultdict(list)
    for file in files:
        files_by_directory[file.parent].append(file)
    paths: list[Path] = []
    for directory, siblings in files_by_directory.items():
        if axes and "Z" not in axes:
            is_stack = False
        elif not (plane_counts := _count_named_planes(siblings)):
            is_stack = directory != class_directory and _are_planes(siblings, bool(axes))
        elif len(plane_counts) == 1 and plane_counts.total() == len(siblings):
            is_stack = directory != class_directory
        else:
            raise PollenlabError(
                f"{directory} contains focal planes of more than one stack, or other images beside "
                f"them ({format_names(sorted(plane_counts), 3)}). Put each grain's planes in a "
                "separate directory, in one channel. To read every file as a grain, set axes to "
                "YX.",
                parameter="axes",
            )
        paths += [directory] if is_stack else siblings
    return paths


def sort_by_depth(files: Sequence[Path]) -> list[Path]:
    """Sort `files` by the signed or decimal depth in their names, if every name has one."""
    matches = [_DEPTH_PATTERN.search(file.stem.lower()) for file in files]
    texts = [match[1] or match[2] for match in matches if match]
    # In z-1, z-2, z-3 the hyphen is a separator, not a sign.
    is_signed = not all(text.startswith("-") for text in texts)
    depths = [float(text if is_signed else text[1:]) for text in texts]
    if len(depths) < len(files):
        return list(files)
    return [files[index] for index in np.argsort(depths, kind="stable")]


def _count_named_planes(files: Sequence[Path]) -> Counter[str]:
    """Count, by name pattern, the images of one size whose names differ only in a plane number."""
    files_by_pattern = defaultdict(list)
    for file in files:
        if _DEPTH_PATTERN.search(stem := file.stem.lower()):
            files_by_pattern[_DEPTH_PATTERN.sub("*", stem)].append(file)
    stacks = {pattern: planes for pattern, planes in files_by_pattern.items() if len(planes) > 1}
    if not stacks or not _read_thumbnails(next(iter(stacks.values()))[:2]):
        return Counter()
    return Counter({pattern: len(planes) for pattern, planes in stacks.items()})


def _read_thumbnails(files: Sequence[Path]) -> list[FloatArray]:
    """Return greyscale thumbnails, or none unless all `files` are single images of one size."""
    thumbnails, sizes = [], set()
    for file in files:
        try:
            image = decode_image(file)
        except UnreadableImageError:
            return []
        if isinstance(image, HighBitDepthPixels):
            image = Image.fromarray(np.atleast_3d(image.values).mean(axis=2, dtype=np.float32))
        else:
            image = convert_to_rgb(image, PER_FILE_SCALING)
        sizes.add(image.size)
        if len(sizes) > 1:
            return []
        thumbnail = image.convert("F").resize(_THUMBNAIL_SIZE, Image.Resampling.BILINEAR)
        thumbnails.append(np.asarray(thumbnail))
    return thumbnails


def _are_planes(files: Sequence[Path], has_explicit_axes: bool) -> bool:
    """Return whether `files` have one size and, without explicit axes, change gradually."""
    if len(files) < (2 if has_explicit_axes else _MIN_INFERRED_PLANE_COUNT):
        return False
    start = max(0, (len(files) - _MAX_SAMPLED_FILE_COUNT) // 2)
    thumbnails = _read_thumbnails(files[start : start + _MAX_SAMPLED_FILE_COUNT])
    if has_explicit_axes or not thumbnails:
        return bool(thumbnails)
    planes = np.array([plane.ravel() - plane.mean() for plane in thumbnails])
    curvatures = np.square(np.diff(planes, 2, axis=0)).sum(axis=1)
    differences = np.square(planes[2:] - planes[:-2]).sum(axis=1)
    norms = np.linalg.norm(planes, axis=1) + 1e-6
    correlations = (planes[1:] * planes[:-1]).sum(axis=1) / (norms[1:] * norms[:-1])
    return bool(
        np.median(curvatures / (differences + 1e-6)) < _MAX_CURVATURE_RATIO
        and np.median(correlations) > _MIN_NEIGHBOR_CORRELATION
        and differences.any()
    )
