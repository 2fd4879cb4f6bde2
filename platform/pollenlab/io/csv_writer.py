"""Write CSV files that spreadsheet programs open safely."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def encode_csv(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    escape_formulas: bool = True,
    add_bom: bool = True,
) -> bytes:
    """Return `header` and `rows` as a UTF-8 CSV.

    Args:
        header: The column names.
        rows: The cell values. Booleans are written as `true` and `false`.
        escape_formulas: Prefix text that a spreadsheet would run as a formula with an apostrophe.
        add_bom: Start with a byte order mark if any text is not ASCII, so that Excel does not read
            it as ANSI. Pass False for input to scripts: `csv.DictReader` keeps the mark in the
            first heading.
    """

    def format_value(cell: object) -> object:
        if isinstance(cell, bool):
            return str(cell).lower()
        is_formula = isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES)
        return f"'{cell}" if is_formula and escape_formulas else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        map(format_value, row) for row in (header, *rows)
    )
    content = text.getvalue().encode("utf-8", "backslashreplace")
    return codecs.BOM_UTF8 + content if add_bom and not content.isascii() else content
