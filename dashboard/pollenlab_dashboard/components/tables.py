"""Tables and download buttons. A dataframe renders its cells as text, never as Markdown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pollenlab.io import encode_csv
from pollenlab_dashboard.escaping import WORD_JOINER
from pollenlab_dashboard.score_help import get_score_help

type Rows = Sequence[Mapping[str, object]]

_ROW_HEIGHT_PIXELS = 35
_BORDER_PIXELS = 3
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def show_table(
    rows: Rows,
    *,
    percent_columns: Sequence[str] = (),
    max_visible_rows: int = 10,
    column_config: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """Show `rows` as a dataframe. The header of a score shows its help.

    Args:
        rows: One mapping from column name to value for each row.
        percent_columns: The columns whose fractions are shown as percentages.
        max_visible_rows: The number of rows above which the table scrolls.
        column_config: Passed to `st.dataframe`.
        **options: Passed to `st.dataframe`.
    """
    table = pd.DataFrame(
        [
            {_escape_formula(name): _escape_formula(cell) for name, cell in row.items()}
            for row in rows
        ]
    )
    percent_names = [name for name in percent_columns if name in table]
    table[percent_names] = 100 * table[percent_names].astype(float)
    # Streamlit's "percent" format truncates instead of rounding.
    formats = {name: st.column_config.NumberColumn(format="%.1f%%") for name in percent_names}
    configs = {**formats, **(column_config or {})}
    for name in table:
        if help_text := get_score_help(str(name)):
            configs[name] = {**configs.get(name, st.column_config.Column()), "help": help_text}
    st.dataframe(
        table,
        column_config=configs,
        height=_BORDER_PIXELS + _ROW_HEIGHT_PIXELS * (1 + min(len(rows), max_visible_rows)),
        hide_index=True,
        placeholder="",
        **options,
    )


def _escape_formula(cell: object) -> object:
    """Prefix a spreadsheet formula, which the dataframe's copy and download would not escape."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_PREFIXES):
        return WORD_JOINER + cell
    return cell


def show_table_download(rows: Rows, file_stem: str) -> None:
    """Show a button that downloads `rows` as CSV. `file_stem` must be unique on the page."""

    def encode_rows() -> bytes:
        header = list(dict.fromkeys(name for row in rows for name in row))
        return encode_csv(header, ([row.get(name) for name in header] for row in rows))

    show_download_button("Download table", encode_rows, f"{file_stem}.csv", "text/csv")


def show_download_button(
    label: str, create_content: Callable[[], bytes], file_name: str, mime_type: str
) -> None:
    """Show a borderless download button that calls `create_content` only when it is clicked."""
    st.download_button(
        label,
        create_content,
        file_name,
        mime_type,
        key=f"save-{file_name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
