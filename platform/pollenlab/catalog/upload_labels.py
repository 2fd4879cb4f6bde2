"""Correct labels in an uploaded dataset's table, preserving its other columns."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from pollenlab.data import Dataset, ManifestEntry, VolumeOptions, load_dataset, read_manifest
from pollenlab.errors import PollenlabError
from pollenlab.io import encode_csv
from pollenlab.system import write_bytes_atomically

TABLE_NAME = "labels.csv"
ORIGINAL_TABLE_NAME = "labels.original.csv"

_COLUMNS = ("file", "label", "slide", "um_per_px", "um_per_plane")


def relabel_grain(
    directory: Path, file: Path, taxon: str | None, volume_options: VolumeOptions
) -> list[Path]:
    """Label `file` and its duplicates as `taxon` or, with None, exclude them. No file is deleted.

    Returns:
        The files that the correction applies to. Empty if `file` was already excluded.

    Raises:
        PollenlabError: If `file` is not in the dataset at `directory`, or no grain would remain.
    """
    entries = read_manifest(directory, volume_options).entries
    _check_editable(entries)
    if not any(entry.path == file for entry in entries):
        if taxon is None and file.is_relative_to(directory) and file.exists():
            return []
        raise PollenlabError(f"{file.name} is no longer in this dataset. Reload the dataset.")
    paths = {file, *_find_duplicates(load_dataset(directory, volume_options), file)}
    if taxon is None:
        entries = [entry for entry in entries if entry.path not in paths]
    else:
        entries = [replace(e, label=taxon) if e.path in paths else e for e in entries]
    if not entries:
        raise PollenlabError(
            f"{file.name} is the last grain of this dataset. Remove the dataset instead."
        )
    write_table(directory, format_table(directory, entries))
    return sorted(paths)


def exclude_files(
    directory: Path,
    files: Collection[Path],
    kept_files: Collection[Path],
    volume_options: VolumeOptions,
) -> None:
    """Remove `files` from the table in `directory`. No file is deleted.

    Raises:
        PollenlabError: If one of `kept_files` is no longer listed, or no grain would remain.
    """
    entries = read_manifest(directory, volume_options).entries
    _check_editable(entries)
    excluded_files = set(files) - set(kept_files)
    entries = [entry for entry in entries if entry.path not in excluded_files]
    if missing_files := set(kept_files) - {entry.path for entry in entries}:
        raise PollenlabError(
            f"Nothing was changed, because {min(missing_files).name} is no longer in this dataset."
        )
    if not entries:
        raise PollenlabError("No grain would remain. Remove the dataset instead.")
    write_table(directory, format_table(directory, entries))


def format_table(directory: Path, entries: Sequence[ManifestEntry]) -> bytes:
    """Return the `labels.csv` for `entries` in `directory`, with the other columns of their rows.

    Raises:
        PollenlabError: If an entry has a box or an explicit subset, which the table cannot express.
    """
    _check_editable(entries)
    other_headings = list(dict.fromkeys(name for entry in entries for name, _ in entry.other_cells))
    rows = [
        (
            _format_path(entry.path, directory),
            entry.label,
            entry.slide or "",
            entry.um_per_px or "",
            entry.volume_options.spacing[0]
            if entry.volume_options.spacing and entry.um_per_px
            else "",
            *(dict(entry.other_cells).get(heading, "") for heading in other_headings),
        )
        for entry in entries
    ]
    # pollenlab reads this table back, and formula escaping would change the names.
    return encode_csv((*_COLUMNS, *other_headings), rows, escape_formulas=False)


def write_table(directory: Path, content: bytes) -> None:
    """Replace the `labels.csv` in `directory`. The first one is kept as `labels.original.csv`."""
    table, original_table = directory / TABLE_NAME, directory / ORIGINAL_TABLE_NAME
    if table.exists() and not original_table.exists():
        write_bytes_atomically(original_table, table.read_bytes())
    write_bytes_atomically(table, content)


def _format_path(path: Path, directory: Path) -> str:
    return (path.relative_to(directory) if path.is_relative_to(directory) else path).as_posix()


def _find_duplicates(dataset: Dataset, file: Path) -> set[Path]:
    """Return the exact duplicates of `file`, and its near duplicates that have the same label.

    A near duplicate with another label may be another grain, so it is not included.
    """
    for indices in dataset.duplicate_groups:
        grains = [dataset.grains[index] for index in indices]
        if selected := next((grain for grain in grains if grain.path == file), None):
            pixel_hashes = {grain.id for grain in grains if grain.label == selected.label}
            return {grain.path for grain in grains if grain.id in pixel_hashes}
    return set()


def _check_editable(entries: Sequence[ManifestEntry]) -> None:
    if any(entry.box or entry.subset for entry in entries):
        raise PollenlabError(
            "A dataset with box annotations, or with train and test directories, cannot be edited "
            "or merged. Edit the original files, and upload them separately under a new name."
        )
