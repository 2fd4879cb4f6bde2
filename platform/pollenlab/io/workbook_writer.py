"""Write xlsx workbooks in which text stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence


def encode_worksheets(worksheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """Return a workbook with the rows of each title. A list in a cell is joined by semicolons."""
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        for title, rows in worksheets.items():
            worksheet = workbook.add_worksheet(title)
            for row_index, row in enumerate(rows):
                for column_index, cell in enumerate(row):
                    value = "; ".join(map(str, cell)) if isinstance(cell, list) else cell
                    # `write` would store text such as =A1 or {=A1} as a formula.
                    write_cell = (
                        worksheet.write_string if isinstance(value, str) else worksheet.write
                    )
                    write_cell(row_index, column_index, value)
            worksheet.autofit()
    return stream.getvalue()
