"""Expand the files, directories and uploads that a user gives into a list of named images."""

from collections.abc import Sequence
from pathlib import Path

from pollenlab.data import VolumeOptions, group_plane_files
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile, find_images
from pollenlab.serving.predict import ImageSource


def collect_image_sources(
    items: Sequence[Path | tuple[str, bytes]], *, group_planes: bool, volume_options: VolumeOptions
) -> tuple[list[ImageSource], list[SkippedFile]]:
    """Return a source for each image in `items`, and the files that are not images.

    Args:
        items: Files, directories to search, or pairs of a name and the bytes of an image file.
        group_planes: Whether a directory with the planes of one grain is a single source.
        volume_options: Its axes help to recognise such directories.

    Raises:
        PollenlabError: `items` is empty, or a path does not exist.
    """
    if not items:
        raise PollenlabError("No images were given.")
    paths = [item for item in items if isinstance(item, Path)]
    files, skipped = find_images(paths)
    if group_planes:
        explicit_paths = set(paths)
        discovered_files = (file for file in files if file not in explicit_paths)
        grouped_files = group_plane_files(discovered_files, volume_options.axes)
        files = [*(file for file in files if file in explicit_paths), *grouped_files]
    sources: list[ImageSource] = [(str(file), file) for file in files]
    return [*sources, *(item for item in items if isinstance(item, tuple))], skipped
