"""Read a directory as a manifest: class directories, numbered files, a labels table or boxes."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from pollenlab.data.annotations import find_dataset_boxes
from pollenlab.data.annotations.splits import parse_subset_name
from pollenlab.data.manifest.boxes import convert_annotations
from pollenlab.data.manifest.root_detection import find_nested_root, is_cpd1_crop_directory
from pollenlab.data.manifest.table import read_table_manifest
from pollenlab.data.manifest.types import Manifest, ManifestEntry
from pollenlab.data.stack_detection import group_plane_files
from pollenlab.data.subsets import SUBSETS_BY_NAME, Subset
from pollenlab.errors import PollenlabError
from pollenlab.io import (
    SkippedFile,
    is_image,
    iterate_files,
    list_directory,
    list_unsupported_files,
)
from pollenlab.text import format_names, parse_class_name, parse_numbered_name

_LABELS_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")


def read_directory_manifest(root: Path, axes: str | None, allow_nested: bool = True) -> Manifest:
    """Return the labelled files under `root`.

    A labels table takes precedence, then box annotations, then directory and file names.

    Args:
        root: The dataset's directory.
        axes: The user's axes, which decide whether a directory of images is a stack.
        allow_nested: Whether `root` may be a wrapper around the dataset's directory.

    Raises:
        PollenlabError: The images have no labels, or the layout is invalid or ambiguous.
    """
    children = list_directory(root)
    for path in sorted(children, key=lambda path: path.name != "labels.csv"):
        if path.stem.lower() == "labels" and path.suffix.lower() in _LABELS_TABLE_SUFFIXES:
            return _read_labels_table(path, root)
    directories = [path for path in children if path.is_dir()]
    files = [path for path in children if not path.is_dir()]
    image_directories = [path for path in directories if any(map(is_image, iterate_files(path)))]
    nested_root = find_nested_root(image_directories, files) if allow_nested else None
    has_cpd1_crops = nested_root is not None and is_cpd1_crop_directory(nested_root)
    names = {directory.name.lower() for directory in image_directories}
    may_be_classes = len(names) > 1 and not all(map(parse_subset_name, names - {"images"}))
    if not has_cpd1_crops and (annotation_set := find_dataset_boxes(root, may_be_classes)):
        return convert_annotations(annotation_set, root)
    if nested_root:
        manifest = read_directory_manifest(nested_root, axes)
        ignored = [path.name for path in image_directories if not nested_root.is_relative_to(path)]
        ignored_note = f", and not from {format_names(ignored)}" if ignored else ""
        manifest.notes.append(f"The data is read from {nested_root}{ignored_note}.")
        return manifest
    if all(_is_numbered_stack(directory, axes) for directory in image_directories):
        manifest = _read_numbered_files([*image_directories, *filter(is_image, files)], files)
    else:
        manifest = _read_subdirectories(root, image_directories, files, axes)
    for directory in directories:
        if directory not in image_directories:
            manifest.skipped += list_unsupported_files(iterate_files(directory))
            manifest.notes.append(f"{directory} contains no JPEG, PNG, BMP or TIFF images.")
    manifest.notes += [
        f"{path} is not used. To use its labels or slides, specify it as the dataset."
        for path in files
        if path.suffix.lower() in _LABELS_TABLE_SUFFIXES
    ]
    return manifest


def _is_numbered_stack(directory: Path, axes: str | None) -> bool:
    """Return whether `directory` has a name such as `Erica_12`, and the planes of one grain."""
    if not parse_numbered_name(directory.name):
        return False
    return group_plane_files(filter(is_image, iterate_files(directory)), axes) == [directory]


def _read_subdirectories(
    root: Path, directories: list[Path], files: list[Path], axes: str | None
) -> Manifest:
    """Read `directories` as classes or, if all are named after subsets, as an explicit split."""
    manifest = Manifest(skipped=list_unsupported_files(files))
    manifest.skipped += [
        SkippedFile(str(path), "not in any class directory") for path in filter(is_image, files)
    ]
    subsets = {path: SUBSETS_BY_NAME.get(path.name.lower()) for path in directories}
    if any(subsets.values()) and not all(subsets.values()):
        other_names = [path.name for path, subset in subsets.items() if not subset]
        raise PollenlabError(
            f"{root} mixes train, val or test directories with others "
            f"({format_names(other_names)}). Move the others out, or into one of them."
        )
    directory_counts = Counter(parse_class_name(directory.name) for directory in directories)
    manifest.notes += [
        f"{count} directories are read as the one class {name}."
        for name, count in directory_counts.items()
        if count > 1
    ]
    for directory, subset in subsets.items():
        if subset:
            child_manifest = read_directory_manifest(directory, axes, allow_nested=False)
        else:
            child_manifest = _read_class_directory(directory, axes)
        manifest.entries += [replace(entry, subset=subset) for entry in child_manifest.entries]
        manifest.skipped += child_manifest.skipped
        manifest.notes += child_manifest.notes
    return manifest


def _read_class_directory(directory: Path, axes: str | None) -> Manifest:
    files, label = list(iterate_files(directory)), parse_class_name(directory.name)
    paths = group_plane_files(filter(is_image, files), axes, class_directory=directory)
    return Manifest([ManifestEntry(path, label) for path in paths], list_unsupported_files(files))


def _read_numbered_files(grain_paths: list[Path], files: list[Path]) -> Manifest:
    """Take each label from a name such as `Erica_12`, and report the unsupported `files`."""
    manifest = Manifest(skipped=list_unsupported_files(files))
    for path in grain_paths:
        if label := parse_numbered_name(path.name if path.is_dir() else path.stem):
            manifest.entries.append(ManifestEntry(path, label))
        else:
            reason = "its name is not a taxon and a number, such as Erica_12"
            manifest.skipped.append(SkippedFile(str(path), reason))
    if grain_paths and not manifest.entries:
        raise PollenlabError(
            f"The images in {grain_paths[0].parent} have no labels. Put each class in a separate "
            "directory, name the files like taxon_12.jpg, or add a labels.csv with file and label."
        )
    return manifest


def _read_labels_table(table: Path, root: Path) -> Manifest:
    """Read `table`, report the images under `root` that it omits, and apply subset directories."""

    def get_explicit_subset(path: Path) -> Subset | None:
        parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
        return SUBSETS_BY_NAME.get(parts[0].lower()) if parts else None

    manifest = read_table_manifest(table)
    listed_paths = {entry.path.resolve() for entry in manifest.entries}
    manifest.skipped += [
        SkippedFile(str(path), "not listed in the labels table")
        for path in iterate_files(root)
        if is_image(path) and listed_paths.isdisjoint((path.resolve(), path.parent.resolve()))
    ]
    manifest.entries = [
        replace(entry, subset=entry.subset or get_explicit_subset(entry.path))
        for entry in manifest.entries
    ]
    return manifest
