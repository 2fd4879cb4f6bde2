"""The cells of a count sheet by address, for a person who has to map its columns."""

from pollenlab.honey.manual_counts.grid import load_grids
from pollenlab.io import get_column_letter

MAX_PREVIEW_ROWS = 200


def preview_worksheets(content: bytes, file_name: str) -> dict[str, list[dict[str, str]]]:
    """Return the first rows of each worksheet, as cell text by column letter.

    Args:
        content: The bytes of a CSV or xlsx file. A CSV's only worksheet is named ''.
        file_name: Its name, for the format and for messages.

    Raises:
        PollenlabError: The file is unreadable or over a limit.
    """
    return {
        grid.worksheet or "": [
            {get_column_letter(column): text for column, text in enumerate(cells)}
            for cells in grid.rows[:MAX_PREVIEW_ROWS]
        ]
        for grid in load_grids(content, file_name, None)
    }
