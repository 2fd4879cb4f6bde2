"""Preview how an uploaded count sheet is parsed, and let the user map its columns."""

from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pollenlab import PollenlabError
from pollenlab.honey import (
    GROUP_MODES,
    MAPPABLE_ROLES,
    CountSheet,
    CountSheetError,
    SheetMapping,
    preview_worksheets,
)
from pollenlab.io import get_column_letter
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import show_error
from pollenlab_dashboard.session import get_lab

_ROLE_LABELS = {
    "taxon": "Taxon column",
    "species": "Species column",
    "sample": "Columns of sample names",
    "count": "Count columns",
    "total": "Total columns",
    "ignore": "Columns to ignore",
}
_GROUP_LABELS = {None: "Automatic", "samples": "Separate samples", "parts": "Parts of one sample"}
_FIELD_LABELS = {
    "columns": "Map the columns",
    "groups": "Several count columns, blocks or worksheets are",
    "ignore_rows": "Rows to ignore",
    "worksheet": "Worksheet",
}
_PREVIEW_ROW_COUNT = 6


def show_count_sheet(upload: UploadedFile) -> CountSheet | None:
    """Show the parsed counts or the error, and the mapping controls. Return None on an error."""
    content = upload.getvalue()
    try:
        worksheets = preview_worksheets(content, upload.name)
    except PollenlabError as error:
        show_error(error)
        return None
    result_container = st.container()
    with st.expander(_FIELD_LABELS["columns"]):
        mapping = _show_mapping_fields(worksheets, upload.file_id)
    with result_container:
        try:
            sheet = get_lab().read_count_sheet((upload.name, content), **mapping)
        except CountSheetError as error:
            _show_error_with_fixes(error, upload.file_id)
            return None
        except PollenlabError as error:
            show_error(error, _FIELD_LABELS)
            return None
        _show_counts(sheet)
    return sheet


def _show_mapping_fields(
    worksheets: dict[str, list[dict[str, str]]], key_prefix: str
) -> dict[str, Any]:
    """Show the mapping controls, and return the keyword arguments of `Lab.read_count_sheet`."""
    worksheet = None
    if len(worksheets) > 1:
        worksheet = st.selectbox(
            _FIELD_LABELS["worksheet"],
            list(worksheets),
            None,
            placeholder="All",
            key=f"{key_prefix}-worksheet",
        )
    preview_rows = worksheets[worksheet] if worksheet else next(iter(worksheets.values()), [])
    numbered_rows = [{"Row": number, **row} for number, row in enumerate(preview_rows, 1)]
    show_table(numbered_rows, max_visible_rows=_PREVIEW_ROW_COUNT)
    widest_row = max((rows[0] for rows in worksheets.values() if rows), key=len, default={})
    roles_by_letter: dict[str, str] = {}
    layout_columns = st.columns(2)
    for index, role in enumerate(MAPPABLE_ROLES):
        letters = layout_columns[index % 2].multiselect(
            _ROLE_LABELS[role],
            list(widest_row),
            placeholder="Automatic",
            key=f"{key_prefix}-{role}",
        )
        roles_by_letter |= dict.fromkeys(letters, role.value)
    groups = st.radio(
        _FIELD_LABELS["groups"],
        [None, *GROUP_MODES],
        format_func=_GROUP_LABELS.__getitem__,
        horizontal=True,
        key=f"{key_prefix}-groups",
    )
    ignore_rows = st.text_input(
        _FIELD_LABELS["ignore_rows"], placeholder="7, 9-12", key=f"{key_prefix}-rows"
    )
    return {
        "columns": roles_by_letter,
        "groups": groups,
        "ignore_rows": ignore_rows,
        "worksheet": worksheet,
    }


def _show_error_with_fixes(error: CountSheetError, key_prefix: str) -> None:
    st.error(escape_markdown(error.problem))
    for index, fix in enumerate(error.fixes):
        st.button(
            escape_markdown(f"If {fix.condition}: {_format_mapping(fix.mapping)}"),
            key=f"{key_prefix}-fix-{index}",
            on_click=_apply_mapping,
            args=(fix.mapping, key_prefix),
        )


def _format_mapping(mapping: SheetMapping) -> str:
    steps = [
        f"ignore column {letters}" if role == "ignore" else f"map column {letters} to {role}"
        for letters, role in mapping.columns.items()
    ]
    if mapping.groups:
        steps.append("read them separately" if mapping.groups == "samples" else "add them up")
    if mapping.ignore_rows:
        steps.append(f"ignore row {mapping.ignore_rows}")
    if mapping.worksheet:
        steps.append(f"read only {mapping.worksheet}")
    return ", and ".join(steps)


def _apply_mapping(mapping: SheetMapping, key_prefix: str) -> None:
    """Merge `mapping` into the current values of the mapping controls."""
    state = st.session_state
    roles = {get_column_letter(column): role for column, role in mapping.parse_columns().items()}
    for role in MAPPABLE_ROLES:
        role_key = f"{key_prefix}-{role}"
        retained = [letter for letter in state[role_key] if letter not in roles]
        state[role_key] = retained + [letter for letter in roles if roles[letter] is role]
    if mapping.groups:
        state[f"{key_prefix}-groups"] = mapping.groups
    if mapping.ignore_rows:
        rows_key = f"{key_prefix}-rows"
        state[rows_key] = f"{state[rows_key]},{mapping.ignore_rows}".strip(",")
    if mapping.worksheet:
        state[f"{key_prefix}-worksheet"] = mapping.worksheet


def _show_counts(sheet: CountSheet) -> None:
    st.markdown("**How the sheet was read**")
    rows = [
        {
            "Sample": name or sheet.file,
            "Total count": sum(counts.values()),
            "Taxa": ", ".join(f"{taxon} {count}" for taxon, count in counts.items()),
        }
        for name, counts in sheet.samples.items()
    ]
    show_table(rows, max_visible_rows=_PREVIEW_ROW_COUNT)
    st.caption("  \n".join(map(escape_markdown, sheet.layout.format_lines())))
