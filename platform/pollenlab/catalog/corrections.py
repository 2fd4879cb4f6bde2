"""Record the relabelled and excluded files of an uploaded dataset, and take that back."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pollenlab.catalog.schema import LabelCorrection
from pollenlab.catalog.upload_labels import format_table, write_table
from pollenlab.data import VolumeOptions, read_manifest
from pollenlab.errors import PollenlabError
from pollenlab.io import encode_csv
from pollenlab.system import get_user_name, read_json, write_json

_FILE_NAME = ".corrections.json"

type _Row = dict[str, str]


@contextmanager
def record_correction(directory: Path, volume_options: VolumeOptions) -> Iterator[None]:
    """Record the rows that the block changes in the table of `directory`, or removes from it."""
    rows_before = _read_rows(directory, volume_options)
    yield
    labels = {row["file"]: row["label"] for row in _read_rows(directory, volume_options)}
    if changed_rows := [row for row in rows_before if labels.get(row["file"]) != row["label"]]:
        correction = LabelCorrection(
            user=get_user_name(),
            time=_get_timestamp(),
            label=labels.get(changed_rows[0]["file"]),
            previous_rows=changed_rows,
        )
        _write_corrections(directory, [*read_corrections(directory), correction])


def read_corrections(directory: Path) -> list[LabelCorrection]:
    """Return the corrections of the dataset at `directory`, oldest first."""
    return list(map(LabelCorrection.model_validate, read_json(directory / _FILE_NAME) or []))


def undo_correction(directory: Path, number: int, volume_options: VolumeOptions) -> None:
    """Restore the rows that correction `number` changed or removed, unless that is done already.

    Raises:
        PollenlabError: If there is no such correction, or a later one applies to the same file.
    """
    corrections = read_corrections(directory)
    if not 1 <= number <= len(corrections):
        raise PollenlabError(f"The dataset has no correction {number}, of {len(corrections)}.")
    if (correction := corrections[number - 1]).undone_at:
        return
    for later_number, later in enumerate(corrections[number:], start=number + 1):
        if not later.undone_at and set(later.files) & set(correction.files):
            raise PollenlabError(
                f"Correction {later_number} changed the same file again. Take that back first."
            )
    all_rows = [*_read_rows(directory, volume_options), *correction.previous_rows]
    headings = list(dict.fromkeys(heading for row in all_rows for heading in row))
    rows_by_file = {row["file"]: row for row in all_rows}
    cells = ([row.get(heading, "") for heading in headings] for row in rows_by_file.values())
    write_table(directory, encode_csv(headings, cells, escape_formulas=False))
    corrections[number - 1] = correction.model_copy(
        update={"undone_by": get_user_name(), "undone_at": _get_timestamp()}
    )
    _write_corrections(directory, corrections)


def _read_rows(directory: Path, volume_options: VolumeOptions) -> list[_Row]:
    """Return the dataset's rows as `format_table` writes them, whether or not it has a table."""
    table = format_table(directory, read_manifest(directory, volume_options).entries)
    return list(csv.DictReader(io.StringIO(table.decode("utf-8-sig"), newline="")))


def _write_corrections(directory: Path, corrections: Sequence[LabelCorrection]) -> None:
    write_json(directory / _FILE_NAME, [correction.model_dump() for correction in corrections])


def _get_timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
