"""Make a name that was typed into a select box prefer an existing taxon to a new one."""

from collections.abc import Collection

import streamlit as st

from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.session import get_lab


def resolve_typed_taxon(name: str | None, used_names: Collection[str]) -> str | None:
    """Show how the `name` from a select box is read, and return the taxon to save.

    If it may mean an existing taxon, the user is asked, and the result is None until they answer.
    """
    if not name or name in used_names:
        return name
    match = get_lab().taxonomy_service.find_matching_name(name, used_names)
    if match.name != name:
        st.caption(escape_markdown(f'"{name}" is read as {match.name}.'))
    if not match.suggestions:
        return match.name
    return st.radio(
        "Did you mean",
        [*match.suggestions, name],
        index=None,
        format_func=lambda option: escape_markdown(
            f"{name}, as typed" if option == name else option
        ),
    )
