"""The review's "Browse" mode: confirm or correct several grains at once."""

from collections import Counter
from collections.abc import Sequence
from itertools import batched

import streamlit as st

from pollenlab.honey import DEBRIS, HIDDEN_PREDICTION, Sample, SampleGrain, SampleSnapshot
from pollenlab.system import Role
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.views.honey.grain_labels import (
    load_grain_thumbnail,
    load_reference_images,
    save_reviews,
    select_grain_label,
)

_COLUMN_COUNT = 6
_PAGE_SIZE = 18
_ALL, _REVIEWED, _UNKNOWN_GROUPS = "All grains", "Reviewed", "Groups of similar unknown grains"


def show_grain_browser(sample: Sample, snapshot: SampleSnapshot) -> None:
    """Show one page of the selected list of grains."""
    list_column, group_column, page_column = st.columns(3, vertical_alignment="bottom")
    grain_lists = _build_grain_lists(snapshot)
    label = list_column.selectbox(
        "Grains to show", list(grain_lists), key="show", bind="query-params"
    )
    grains = grain_lists[label]
    if label == _UNKNOWN_GROUPS and (groups := snapshot.list_unknown_groups()):
        number = group_column.selectbox("Group", range(1, len(groups) + 1))
        hidden_numbers = snapshot.pending_audit_numbers
        grains = [grain for grain in groups[number - 1] if grain.number not in hidden_numbers]
    with page_column:
        page_grains = paginate_items(grains, _PAGE_SIZE, "page")
    if page_grains:
        _show_review_grid(sample, snapshot, page_grains)
    else:
        st.info("This list is empty.")


def _build_grain_lists(snapshot: SampleSnapshot) -> dict[str, list[SampleGrain]]:
    """Return the lists by label. The URL stores a label, so it must not change with a review.

    Clustering is slow, so the list of unknown groups is empty until it is selected.
    """
    grains = sorted(snapshot.blinded_grains, key=lambda grain: grain.number)
    grain_lists = {
        _ALL: grains,
        _REVIEWED: [grain for grain in grains if grain.answer],
        _UNKNOWN_GROUPS: [],
    }
    for label, _ in Counter(grain.call for grain in grains).most_common():
        if label != HIDDEN_PREDICTION:
            grain_lists[f"Predicted {label}"] = [grain for grain in grains if grain.call == label]
    return grain_lists


def _show_review_grid(
    sample: Sample, snapshot: SampleSnapshot, grains: Sequence[SampleGrain]
) -> None:
    grid_column, control_column = st.columns([3, 1], gap="medium")
    with grid_column:
        # The change count is part of the keys, so that saving clears the selection.
        selected = _select_grains(sample, grains, f"{sample.id}-{snapshot.records.change_count}")
    with control_column:
        label = select_grain_label(snapshot, "New label")
        st.button(
            "Save new label",
            type="primary",
            width="stretch",
            on_click=save_reviews,
            args=(sample, selected, label),
            **require_role(Role.ANALYZE, disabled=not (selected and label)),
        )
        labeled_grains = [grain for grain in selected if grain.call != HIDDEN_PREDICTION]
        st.button(
            "Confirm current labels",
            width="stretch",
            on_click=save_reviews,
            args=(sample, labeled_grains, None),
            **require_role(Role.ANALYZE, disabled=not labeled_grains),
        )
        answered_numbers = [grain.number for grain in selected if grain.answer]
        st.button(
            "Take back the answers",
            width="stretch",
            on_click=_withdraw_answers,
            args=(sample, answered_numbers),
            **require_role(Role.ANALYZE, disabled=not answered_numbers),
        )
        taxon = label or (selected or grains)[0].top
        if images := load_reference_images(snapshot).get(taxon):
            st.caption(escape_markdown(f"Training grains of {taxon}"))
            st.image(list(images), width=130)


def _withdraw_answers(sample: Sample, numbers: Sequence[int]) -> None:
    with queue_errors():
        if change := sample.withdraw_answers(numbers):
            queue_success(change.description)


def _select_grains(sample: Sample, grains: Sequence[SampleGrain], key: str) -> list[SampleGrain]:
    """Show a thumbnail and a checkbox for each of `grains`, and return the selected ones."""
    is_all_selected = st.toggle("Select all", key=f"all-{key}-{grains[0].number}")
    selected_grains = []
    for row in batched(grains, _COLUMN_COUNT, strict=False):
        for column, grain in zip(st.columns(_COLUMN_COUNT), row, strict=False):
            with column.container(gap=None):
                st.image(load_grain_thumbnail(sample, grain.number), width="stretch")
                checkbox_key = f"select-{key}-{is_all_selected}-{grain.number}"
                if st.checkbox(f"No. {grain.number}", is_all_selected, key=checkbox_key):
                    selected_grains.append(grain)
                st.caption(_format_grain_caption(grain))
    return selected_grains


def _format_grain_caption(grain: SampleGrain) -> str:
    if grain.answer:
        caption = f":material/check: **{escape_markdown(grain.answer)}**"
        if grain.answer != grain.call:
            caption += f", predicted {escape_markdown(grain.call)}"
        return caption
    if grain.call not in (grain.top, DEBRIS):
        return escape_markdown(f"{grain.call}; nearest: {grain.top}")
    confidence = f" {grain.confidence:.0%}" if grain.confidence else ""
    return escape_markdown(grain.top) + confidence
