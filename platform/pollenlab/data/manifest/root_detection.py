"""Find the root of a dataset that an extracted archive has wrapped in further directories."""

from collections.abc import Sequence
from pathlib import Path

from pollenlab.io import is_image, list_directory
from pollenlab.text import casefold_name, parse_numbered_name


def is_cpd1_crop_directory(path: Path) -> bool:
    """Return whether `path` is the directory of cropped grains in the CPD-1 download."""
    return casefold_name(path.name) == "cropped pollen grains" and path.is_dir()


def find_nested_root(image_directories: Sequence[Path], files: Sequence[Path]) -> Path | None:
    """Return the subdirectory that is the dataset's root, or None if there is no such wrapping.

    Args:
        image_directories: The subdirectories that contain images at any depth.
        files: The files beside them.
    """
    for directory in image_directories:
        for candidate in (directory, *list_directory(directory)):
            if is_cpd1_crop_directory(candidate):
                return candidate
    if len(image_directories) != 1 or any(map(is_image, files)):
        return None
    [directory] = image_directories
    children = list_directory(directory)
    images = list(filter(is_image, children))
    labels = [parse_numbered_name(path.stem) for path in images]
    taxa = {casefold_name(label) for label in labels if label}
    is_flat_dataset = all(labels) and len(taxa) > 1 and casefold_name(directory.name) not in taxa
    has_table = any(path.stem.lower() == "labels" for path in children)
    return directory if not images or is_flat_dataset or has_table else None
