"""Write the result tables of the paper studies."""

from collections.abc import Sequence
from pathlib import Path

from pollenlab.experiments import ResultRow
from pollenlab.io import encode_csv

_DECIMAL_COUNT = 6


def write_result_table(path: Path, rows: Sequence[ResultRow]) -> str:
    """Write `rows` as CSV, with rounded floats and NA for None, and return the file's name."""
    header = list(rows[0]) if rows else []
    path.write_bytes(encode_csv(header, (list(map(_format_cell, row.values())) for row in rows)))
    return path.name


def _format_cell(value: object) -> object:
    if value is None:
        return "NA"
    return round(value, _DECIMAL_COUNT) if isinstance(value, float) else value
