"""Choose the reader for a dataset path, and unify the spellings of labels and slides."""

from dataclasses import replace
from pathlib import Path

from pollenlab.data.annotations import read_annotations
from pollenlab.data.manifest.boxes import convert_annotations
from pollenlab.data.manifest.directory import read_directory_manifest
from pollenlab.data.manifest.table import read_table_manifest
from pollenlab.data.manifest.types import Manifest
from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS, VolumeOptions
from pollenlab.errors import PollenlabError
from pollenlab.io import TABLE_SUFFIXES, check_path_exists, make_no_images_error
from pollenlab.text import map_to_common_spellings

_ANNOTATION_SUFFIXES = (".json", ".xml", ".yaml", ".yml")


def read_manifest(data: Path, volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS) -> Manifest:
    """Return the labelled files of a dataset.

    Args:
        data: A directory of class directories or of numbered files, a labels table, or a file or
            directory of box annotations.
        volume_options: The options of every entry. Its `spacing` overrides that of a table.

    Raises:
        PollenlabError: `data` does not exist, has no labelled images, or is invalid or ambiguous.
    """
    check_path_exists(data)
    if data.is_dir():
        manifest = read_directory_manifest(data, volume_options.axes)
    elif data.suffix.lower() in TABLE_SUFFIXES:
        manifest = read_table_manifest(data)
    elif data.suffix.lower() in _ANNOTATION_SUFFIXES:
        manifest = convert_annotations(read_annotations(data), data.parent)
    else:
        raise PollenlabError(
            f"{data} is a single file. Specify a directory with one subdirectory for each class, "
            "a CSV or xlsx with the columns file and label, or an annotation file."
        )
    if not manifest.entries:
        raise make_no_images_error(data)
    labels = map_to_common_spellings(entry.label for entry in manifest.entries)
    slides = map_to_common_spellings(entry.slide for entry in manifest.entries if entry.slide)
    manifest.notes += [
        f"'{name}' is read as '{common_name}'."
        for name, common_name in (*labels.items(), *slides.items())
        if name != common_name
    ]
    manifest.entries = [
        replace(
            entry,
            label=labels[entry.label],
            slide=slides.get(entry.slide or ""),
            volume_options=replace(
                volume_options, spacing=volume_options.spacing or entry.volume_options.spacing
            ),
        )
        for entry in manifest.entries
    ]
    return manifest
