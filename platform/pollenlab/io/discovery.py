"""Find the image files under a path."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io.image import IMAGE_SUFFIXES
from pollenlab.io.path_policy import check_path_exists, is_path_allowed
from pollenlab.io.skipped_files import SkippedFile

NOT_GRAINS_FILE_NAME = "NOT_GRAINS.txt"
"""A subdirectory with a file of this name is ignored, unless it is passed explicitly."""

_SYSTEM_FILE_NAMES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir"})
_DOCUMENT_SUFFIXES = frozenset(
    {".txt", ".md", ".csv", ".tsv", ".xlsx", ".json", ".xml", ".pdf", ".log"}
)


def is_image(path: Path) -> bool:
    """Return whether `path` has the suffix of a supported image format."""
    return path.suffix.lower() in IMAGE_SUFFIXES


def list_directory(directory: Path) -> list[Path]:
    """Return the entries of `directory` in natural order.

    Hidden entries, file manager metadata and subdirectories that contain `NOT_GRAINS_FILE_NAME`
    are omitted.
    """
    names = (
        name
        for name in os.listdir(directory)
        if not name.startswith(".") and name.lower() not in _SYSTEM_FILE_NAMES
    )
    paths = (directory / name for name in sorted(names, key=get_natural_sort_key))
    return [path for path in paths if not os.path.exists(path / NOT_GRAINS_FILE_NAME)]


def get_natural_sort_key(name: str) -> list[str]:
    """Return a case-insensitive sort key that orders numbers by value: `2.png` before `10.png`."""
    parts = re.split(r"(\d+)", name.casefold())
    return [*(part.zfill(20) if part.isdecimal() else part for part in parts), name]


def iterate_files(directory: Path, _ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files under `directory` recursively. Links are followed, except in a cycle."""
    resolved = directory.resolve()
    if resolved in _ancestors or not is_path_allowed(resolved):
        return
    for path in list_directory(directory):
        if path.is_dir():
            yield from iterate_files(path, _ancestors | {resolved})
        else:
            yield path


def list_unsupported_files(paths: Iterable[Path]) -> list[SkippedFile]:
    """Return those of `paths` that are neither supported images nor documents such as tables."""
    return [
        SkippedFile(str(path), "its suffix is not that of a supported image format")
        for path in paths
        if not is_image(path) and path.suffix.lower() not in _DOCUMENT_SUFFIXES
    ]


def find_images(paths: Iterable[Path]) -> tuple[list[Path], list[SkippedFile]]:
    """Expand the directories among `paths` to the images under them.

    Returns:
        The files without repetitions, and the unsupported files in the directories.

    Raises:
        PollenlabError: A path does not exist, or a directory contains no images.
    """
    images: list[Path] = []
    skipped_files: list[SkippedFile] = []
    for path in paths:
        check_path_exists(path)
        if not path.is_dir():
            images.append(path)
            continue
        files = list(iterate_files(path))
        if not any(map(is_image, files)):
            raise make_no_images_error(path)
        images += filter(is_image, files)
        skipped_files += list_unsupported_files(files)
    return list(dict.fromkeys(images)), skipped_files


def make_no_images_error(directory: Path) -> PollenlabError:
    """Return the error for a `directory` without supported images."""
    return PollenlabError(
        f"{directory} contains no images. The supported formats are JPEG, PNG, BMP, TIFF and .npy "
        "and, for fields, SVS, NDPI, CZI, ND2 and LIF."
    )
