"""Select the rule sets that a sample is evaluated against."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.honey import RuleCatalog, RulesError, Sample
from pollenlab.system import Role
from pollenlab_dashboard.messages import queue_errors, queue_success, show_error
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab

RULE_SETS_LABEL = "Rule sets"
_HELP = "The honey types to test the sample against. Each rule has the limits of one type."


def select_rule_sets() -> list[str] | None:
    """Show the select box for a new sample. Return None for the default rule sets."""
    try:
        catalog = get_lab().rules()
    except RulesError as error:
        show_error(error)
        return None
    return _show_select_box(catalog, [], f"Default: {', '.join(catalog.selection)}") or None


def show_rule_set_form(sample: Sample, catalog: RuleCatalog) -> None:
    """Show the form that changes the rule sets of `sample` from `catalog.selection`."""
    st.subheader("Rules for this sample")
    key = f"rule-sets-{sample.id}-{','.join(catalog.selection)}"
    with st.form("rule-sets", border=False):
        _show_select_box(catalog, catalog.selection, "The laboratory's default", key)
        st.form_submit_button(
            "Apply these rules",
            on_click=_save_rule_sets,
            args=(sample, key),
            **require_role(Role.ANALYZE),
        )


def _show_select_box(
    catalog: RuleCatalog, default: Sequence[str], placeholder: str, key: str | None = None
) -> list[str]:
    def format_name(name: str) -> str:
        return f"{name}: {catalog.sets[name]}" if name in catalog.sets else titles.get(name, name)

    titles = catalog.list_type_titles()
    options = list(dict.fromkeys([*catalog.sets, *default, *catalog.rules]))
    return st.multiselect(
        RULE_SETS_LABEL, options, default, format_name, key, placeholder=placeholder, help=_HELP
    )


def _save_rule_sets(sample: Sample, key: str) -> None:
    with queue_errors({"rules": RULE_SETS_LABEL}):
        sample.describe(rules=st.session_state[key])
        queue_success("The rule sets are saved for this sample.")
