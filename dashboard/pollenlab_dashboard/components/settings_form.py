"""The widgets for a recipe's settings."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import streamlit as st

from pollenlab_dashboard.components.form_fields import FormField, select_changed_settings
from pollenlab_dashboard.escaping import escape_markdown

_COLUMN_COUNT = 3


def show_settings_form(fields: Sequence[FormField], recipe_name: str) -> dict[str, object]:
    """Show a widget for each of `fields`, and return the values that differ from the defaults."""
    values = {}
    for row in batched(fields, _COLUMN_COUNT, strict=False):
        columns = st.columns(_COLUMN_COUNT, vertical_alignment="bottom")
        for column, field in zip(columns, row, strict=False):
            with column:
                values[field.name] = _show_field(field, f"{recipe_name}.{field.name}")
    return select_changed_settings(fields, values)


def _show_field(field: FormField, key: str) -> object:
    help_text = escape_markdown(field.help)
    options: dict[str, Any] = {"help": help_text, "key": key, "bind": "query-params"}
    match field.kind:
        case "boolean":
            return st.toggle(field.label, field.default, **options)
        case "choice":
            index = field.choices.index(field.default)
            return st.selectbox(field.label, field.choices, index, **options)
        case "integer":
            return st.number_input(field.label, value=field.default, step=1, **options)
        case "text":
            return st.text_input(field.label, field.default, **options)
