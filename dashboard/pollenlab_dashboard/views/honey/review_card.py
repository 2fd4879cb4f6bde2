"""One grain to answer, with a key for each answer. A grain of the audit is shown blind."""

import base64
from collections.abc import Sequence

import streamlit as st

from pollenlab.honey import DEBRIS, OTHER, UNKNOWN, Sample, SampleGrain, SampleSnapshot
from pollenlab.system import Role
from pollenlab_dashboard.components.click_guard import ignore_second_click
from pollenlab_dashboard.components.typed_taxon import resolve_typed_taxon
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.honey.grain_labels import list_known_taxa, load_reference_images

_FIXED_ANSWERS = {
    OTHER: ("Other", "O", "Pollen of none of the listed taxa."),
    UNKNOWN: ("Unknown", "U", "Pollen that you cannot identify."),
    DEBRIS: ("Debris", "D", "Not pollen."),
}
"""The button's label, shortcut and help for each answer that is no taxon."""
_REFERENCE_COUNT = 3
_GRAIN_WIDTH_PX = 270
_DIGIT_KEY_COUNT = 9
_PREVIOUS_ANSWER_COLUMN_COUNT = 2


def show_review_card(sample: Sample, snapshot: SampleSnapshot, grain: SampleGrain) -> None:
    """Show `grain` beside the controls that answer it. Each of them saves at once."""
    view = sample.render_grain(grain.number)
    grain_column, field_column, answer_column = st.columns([1, 1, 2.3])
    with grain_column:
        caption = f"No. {grain.number}. The bar is {view.scale}."
        st.image(_encode_data_url(view.image), caption, width=_GRAIN_WIDTH_PX)
    with field_column:
        if view.location:
            st.image(_encode_data_url(view.location), "Its position in the field", width="stretch")
        else:
            st.caption("This grain was uploaded as a crop, so it has no field.")
    with answer_column:
        with st.container(horizontal=True, gap="xsmall"):
            typed_name = _show_taxon_input(sample, snapshot, grain)
            for answer, (label, shortcut, help_text) in _FIXED_ANSWERS.items():
                _show_answer_button(sample, grain, answer, label, shortcut, help_text)
        if taxon := resolve_typed_taxon(typed_name, list_known_taxa(snapshot)):
            _show_answer_button(sample, grain, taxon, f"Save {escape_markdown(taxon)}", "S")
        if suggestions := snapshot.list_suggestions(grain.number):
            _show_suggestions(sample, snapshot, grain, suggestions)
        else:
            _show_previous_answers(sample, snapshot, grain)
    with field_column:
        show_undo_button(sample)


def show_undo_button(sample: Sample) -> None:
    """Show the button that takes back this user's last answer, and say what that was."""
    change = sample.find_last_answer()

    @ignore_second_click
    def undo_answer() -> None:
        with queue_errors():
            sample.undo_last_answer(change.number if change else None)

    options = require_role(Role.ANALYZE, disabled=not change)
    st.button("Undo", shortcut="Z", on_click=undo_answer, key="undo-answer", **options)
    if change:
        st.caption(escape_markdown(change.description))


@ignore_second_click
def _save_answer(sample: Sample, grain: SampleGrain, answer: str) -> None:
    with queue_errors():
        sample.save_answers({grain.number: answer}, previous={grain.number: grain.answer})


def _show_answer_button(
    sample: Sample,
    grain: SampleGrain,
    answer: str,
    label: str,
    shortcut: str,
    help_text: str | None = None,
) -> None:
    # The key holds the grain's number, so a late click cannot answer the next grain.
    st.button(
        label,
        key=f"answer-{shortcut}-{sample.id}-{grain.number}",
        shortcut=shortcut,
        width="stretch" if shortcut.isdecimal() else "content",
        on_click=_save_answer,
        args=(sample, grain, answer),
        **require_role(Role.ANALYZE, help=help_text),
    )


def _show_taxon_input(sample: Sample, snapshot: SampleSnapshot, grain: SampleGrain) -> str | None:
    """Show a select box that saves a name unless it may be misspelt. Return an unsaved name."""
    key = f"answer-taxon-{sample.id}-{grain.number}-{snapshot.records.change_count}"
    taxa = list_known_taxa(snapshot)

    def save_typed_name() -> None:
        name = st.session_state[key]
        if name and not get_lab().taxonomy_service.find_matching_name(name, taxa).suggestions:
            _save_answer(sample, grain, name)

    return st.selectbox(
        "Taxon",
        taxa,
        index=None,
        key=key,
        placeholder="Type a taxon (key T)",
        accept_new_options=True,
        label_visibility="collapsed",
        on_change=save_typed_name,
        **require_role(Role.ANALYZE),
    )


def _show_suggestions(
    sample: Sample, snapshot: SampleSnapshot, grain: SampleGrain, suggestions: dict[str, float]
) -> None:
    """Show a button for each suggested taxon, beside grains that the model was trained on."""
    references = load_reference_images(snapshot)
    with st.container(gap="xsmall", key="suggestions"):
        for number, (taxon, probability) in enumerate(suggestions.items(), start=1):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                label = f"{escape_markdown(taxon)} {probability:.0%}"
                _show_answer_button(sample, grain, taxon, label, str(number))
                if images := references.get(taxon):
                    _show_reference_images(images[:_REFERENCE_COUNT])
        notice = f"The model's label is {grain.call}. " if grain.call != grain.top else ""
        st.caption(
            escape_markdown(notice) + "The model's best guesses, each beside its training grains."
        )


def _show_reference_images(images: Sequence[bytes]) -> None:
    """Show `images` in one row. `st.image` would stack them, and request each separately."""
    tags = "".join(f'<img src="{_encode_data_url(image)}" alt="">' for image in images)
    st.html(f'<div class="reference-images">{tags}</div>', width="content")


def _show_previous_answers(sample: Sample, snapshot: SampleSnapshot, grain: SampleGrain) -> None:
    """Show a button for each taxon that was answered so far. None depends on a prediction."""
    if grain.number in snapshot.pending_audit_numbers:
        st.caption("This grain is part of the random audit, so its prediction is hidden.")
    else:
        st.caption(escape_markdown(f"The detector left this object out: {grain.top}."))
    labels = dict.fromkeys(review.reviewed_label for review in snapshot.reviews)
    known_taxa = list_known_taxa(snapshot)
    taxa = [label for label in labels if label in known_taxa and label not in _FIXED_ANSWERS]
    columns = st.columns(_PREVIOUS_ANSWER_COLUMN_COUNT, gap="xsmall")
    for index, taxon in enumerate(taxa[:_DIGIT_KEY_COUNT]):
        with columns[index % len(columns)]:
            _show_answer_button(sample, grain, taxon, escape_markdown(taxon), str(index + 1))
    if not taxa:
        st.caption("Each taxon that you type gets a button and a number key here.")


def _encode_data_url(jpeg: bytes) -> str:
    """Embed an image, so that it is never displayed later than the buttons that answer it."""
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
