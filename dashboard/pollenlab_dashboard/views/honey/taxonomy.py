"""The "Rules and taxa" tab: rename taxa, and set or remove synonyms and nectar statuses."""

from collections.abc import Sequence

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.honey import Assessment, RulesError, Sample, SampleSnapshot
from pollenlab.system import Role
from pollenlab_dashboard.components.tables import show_table
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_error, queue_errors, queue_success, show_error
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.honey.rule_sets import RULE_SETS_LABEL, show_rule_set_form
from pollenlab_dashboard.views.honey.verdicts import show_verdict_summary

_NECTAR_STATUSES = {"Nectariferous": "yes", "Nectarless": "no", "Not pollen": "not pollen"}
_REPRESENTATIONS = {"Over-represented": "over", "Normal": "normal", "Under-represented": "under"}
_NECTAR_LABEL = "Set the nectar status"
_NECTAR_HELP = (
    "Most limits apply to the pollen of plants that yield nectar (nectariferous), so every taxon "
    "needs a status. It applies to every sample."
)
_DISTINCT_LABEL = "These names are not misspellings of known taxa"
_MAX_SUGGESTION_COUNT = 10


def show_taxonomy_tab(sample: Sample, snapshot: SampleSnapshot, assessment: Assessment) -> None:
    """Show the forms, with the sample's unrecognised and unclassified names as options."""
    unrecognized_names = [name.name for name in assessment.unrecognised]
    names_without_status = [
        row.taxon for row in assessment.taxa if not row.nectar and row.nectar_share is not None
    ]
    show_verdict_summary(assessment, snapshot.rule_catalog.list_type_titles())
    left, right = st.columns(2, gap="large")
    with left:
        show_rule_set_form(sample, snapshot.rule_catalog)
        _show_rename_form([*(row.taxon for row in assessment.taxa), *snapshot.classes])
        _show_custom_taxa()
    with right:
        _show_synonym_suggestions(assessment)
        _show_nectar_form(list(dict.fromkeys([*unrecognized_names, *names_without_status])))
        _show_synonym_form(unrecognized_names)


def show_rules_error(sample: Sample, error: RulesError) -> None:
    """Show `error`, which prevents the assessment of `sample`, and the forms that resolve it."""
    show_error(error, {"rules": RULE_SETS_LABEL, "nectar": _NECTAR_LABEL})
    left, right = st.columns(2, gap="large")
    with left:
        try:
            show_rule_set_form(sample, get_lab().rules())
        except RulesError:
            st.caption("Correct the rules file, or add its taxon here. Then reload this page.")
        _show_custom_taxa()
    with right:
        _show_synonym_form([])
        _show_nectar_form([])


def _show_rename_form(names: Sequence[str]) -> None:
    st.subheader("Rename a taxon")
    with st.form("rename-taxon", border=False):
        left, right = st.columns(2)
        name = left.selectbox("Current name", sorted(set(names), key=str.lower), None)
        new_name = right.text_input("New name", max_chars=200)
        st.caption("It applies to every sample. The old name keeps working.")
        if not st.form_submit_button("Rename the taxon", **require_role(Role.ANALYZE)):
            return
    if not name:
        st.error("Select the taxon to rename.")
        return
    with queue_errors():
        get_lab().rename_taxon(name, new_name)
        queue_success(f"{name} is now shown as {new_name} in every sample.")
    st.rerun()


def _show_synonym_suggestions(assessment: Assessment) -> None:
    names = [name for name in assessment.unrecognised if name.suggestion]
    if names:
        st.subheader("Suggested synonyms")
    for index, name in enumerate(names[:_MAX_SUGGESTION_COUNT]):
        st.button(
            escape_markdown(f"Read {name.name} as {name.suggestion}"),
            f"suggestion-{index}-{name.name}",
            on_click=_save_synonym,
            args=(name.suggestion, name.name),
            **require_role(Role.ANALYZE),
        )


def _show_synonym_form(names: Sequence[str]) -> None:
    st.subheader("Add a synonym")
    known_taxa = sorted((taxon.name for taxon in get_lab().taxa().entries.values()), key=str.lower)
    with st.form("synonym", border=False):
        left, right = st.columns(2)
        synonym = left.selectbox("Synonym", names, None, accept_new_options=True)
        taxon = right.selectbox("Known taxon", known_taxa, None)
        if st.form_submit_button("Add the synonym", **require_role(Role.ANALYZE)):
            _save_synonym(taxon, synonym)
            st.rerun()


def _save_synonym(taxon: str | None, synonym: str | None) -> None:
    if not taxon or not synonym:
        queue_error("Select a synonym and the known taxon that it means.")
        return
    with queue_errors():
        get_lab().class_taxon(taxon, synonyms=[synonym])
        queue_success(f"{synonym} is now read as {taxon} in every sample.")


def _show_nectar_form(names: Sequence[str]) -> None:
    st.subheader(_NECTAR_LABEL)
    with st.form("nectar-status", border=False):
        taxa = st.multiselect("Taxa", names, help=_NECTAR_HELP, accept_new_options=True)
        status = st.radio("Status", list(_NECTAR_STATUSES), horizontal=True)
        representation = st.selectbox(
            "Pollen representation, if known",
            list(_REPRESENTATIONS),
            None,
            help="Whether the plant leaves more or less pollen in honey than its share of nectar.",
        )
        source = st.text_input("Source (without one, reports mark the status as not verified)")
        is_distinct = st.checkbox(_DISTINCT_LABEL)
        if not st.form_submit_button("Save the status", **require_role(Role.ANALYZE)):
            return
    if not taxa:
        st.error("Select at least one taxon.")
        return
    try:
        get_lab().class_taxon(
            taxa,
            _NECTAR_STATUSES[status],
            source=source,
            representation=_REPRESENTATIONS.get(representation or ""),
            distinct=is_distinct,
        )
    except PollenlabError as error:
        show_error(error, {"distinct": _DISTINCT_LABEL})
        return
    queue_success(f"Status saved for {', '.join(taxa)}.")
    st.rerun()


def _show_custom_taxa() -> None:
    if not (taxa := get_lab().taxonomy_service.list_custom_taxa()):
        return
    st.subheader("Custom taxa and synonyms")
    rows = [
        {
            "Taxon": taxon.name,
            "Renamed to": taxon.display_name,
            "Synonyms": "; ".join(taxon.synonyms),
            "Nectar": taxon.nectar,
            "Representation": taxon.representation,
            "Source": taxon.source or taxon.notes,
        }
        for taxon in taxa
    ]
    show_table(rows)
    names = {name for taxon in taxa for name in (taxon.name, *taxon.synonyms)}
    with st.form("remove-taxa", border=False):
        selected_names = st.multiselect("Entries to remove", sorted(names, key=str.lower))
        if st.form_submit_button("Remove the entries", **require_role(Role.ANALYZE)):
            with queue_errors():
                if removed_names := get_lab().forget_taxon(selected_names):
                    queue_success(f"Removed: {', '.join(removed_names)}.")
            st.rerun()
