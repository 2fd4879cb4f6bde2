"""The controls in the "Fields" tab that split a clump into grains, and undo a split."""

from dataclasses import dataclass, field

import streamlit as st

from pollenlab.honey import Sample, SampleSnapshot
from pollenlab.system import Role
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.views.honey.grain_labels import select_grain_label

type Box = tuple[float, ...]


@dataclass
class SplitDraft:
    """The clump that is being split, and the box and label of each part drawn so far."""

    number: int
    parts: list[tuple[Box, str]] = field(default_factory=list)


def get_split_draft(sample: Sample, field_id: int) -> SplitDraft | None:
    """Return this session's unsaved split in the field, if there is one."""
    return st.session_state.get(_get_draft_key(sample, field_id))


def show_split_button(sample: Sample, field_id: int, number: int) -> None:
    """Show the button that starts a split of the object `number`."""

    def start_split() -> None:
        st.session_state[_get_draft_key(sample, field_id)] = SplitDraft(number)

    st.button(
        "Split into grains", width="stretch", on_click=start_split, **require_role(Role.ANALYZE)
    )


def show_split_draft(
    sample: Sample, snapshot: SampleSnapshot, field_id: int, draft: SplitDraft, box: Box | None
) -> None:
    """Show the controls that add the selected `box` to `draft`, and save or discard it."""

    def add_part(part_box: Box, label: str) -> None:
        if (part_box, label) not in draft.parts:
            draft.parts.append((part_box, label))

    def discard_draft() -> None:
        st.session_state.pop(_get_draft_key(sample, field_id), None)

    def save_split() -> None:
        with queue_errors():
            numbers = sample.split_clump(draft.number, draft.parts)
            queue_success(f"Grain {draft.number} is split into {len(numbers)} grains.")
            discard_draft()

    if box:
        label = select_grain_label(snapshot, f"Label of part {len(draft.parts) + 1}")
        st.button("Add the part", disabled=not label, on_click=add_part, args=(box, label or ""))
    else:
        st.info(f"Drag a box around each grain of {draft.number}. Parts: {len(draft.parts)}.")
    with st.container(horizontal=True):
        st.button(
            "Save the split",
            type="primary",
            on_click=save_split,
            **require_role(Role.ANALYZE, disabled=len(draft.parts) < 2),
        )
        st.button("Cancel", on_click=discard_draft)


def show_split_clumps(sample: Sample, snapshot: SampleSnapshot, field_id: int) -> None:
    """List the field's split clumps, with a button that undoes one."""
    if not (numbers := [row.number for row in snapshot.split_rows if row.field_id == field_id]):
        return
    key = f"clump-{field_id}-{snapshot.records.change_count}"
    number = st.selectbox("Split clumps in this field", sorted(numbers), index=None, key=key)

    def undo_split() -> None:
        if number is not None:
            with queue_errors():
                sample.undo_split(number)
                queue_success(f"The split of grain {number} is undone.")

    st.button(
        "Undo the split",
        width="stretch",
        on_click=undo_split,
        **require_role(Role.ANALYZE, disabled=number is None),
    )


def _get_draft_key(sample: Sample, field_id: int) -> str:
    return f"split-draft-{sample.id}-{field_id}"
