"""Read count sheets. Every non-empty cell is accounted for, or the sheet is refused at that cell.

The steps are: `grid` loads the cells, `tables` finds the header rows, `columns` gives each column a
role, `taxa_in_rows` or `taxa_in_columns` collects the counts, `checks` tests them against the
sheet's totals, and `groups` divides them into samples.
"""

from pollenlab.honey.manual_counts.grid import MAX_SHEET_BYTES
from pollenlab.honey.manual_counts.mapping import (
    GROUP_MODES,
    MAPPABLE_ROLES,
    CountSheetError,
    SheetMapping,
)
from pollenlab.honey.manual_counts.preview import preview_worksheets
from pollenlab.honey.manual_counts.reader import read_count_sheet
from pollenlab.honey.manual_counts.result import CountSheet, SheetLayout

__all__ = [
    "GROUP_MODES",
    "MAPPABLE_ROLES",
    "MAX_SHEET_BYTES",
    "CountSheet",
    "CountSheetError",
    "SheetLayout",
    "SheetMapping",
    "preview_worksheets",
    "read_count_sheet",
]
