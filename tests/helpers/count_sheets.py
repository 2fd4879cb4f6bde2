"""Build and read count sheets in memory."""

import io

import openpyxl

from pollenlab.honey.manual_counts import SheetMapping, read_count_sheet
from pollenlab.honey.taxonomy.table import TaxonTable

TAXA = TaxonTable.load()


def make_workbook(edit=None, **worksheets):
    """Return an xlsx file with the rows of each worksheet. `edit` may change the workbook."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in worksheets.items():
        worksheet = workbook.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    if edit:
        edit(workbook)
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def read_sheet(content, **mapping):
    """Read a workbook's bytes, or CSV text in which ' / ' also ends a line."""
    if isinstance(content, str):
        content, file_name = content.replace(" / ", "\n").encode(), "count.csv"
    else:
        file_name = "count.xlsx"
    return read_count_sheet(content, file_name, TAXA, SheetMapping(**mapping), ["Thymbra", "Erica"])
