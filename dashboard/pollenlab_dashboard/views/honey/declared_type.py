"""The select box for a sample's declared type, which the review and the report both test."""

from collections.abc import Mapping

import streamlit as st

from pollenlab.honey import DETAIL_LABELS, Assessment, DetailKey, Sample
from pollenlab.system import Role
from pollenlab_dashboard.messages import queue_errors
from pollenlab_dashboard.role_controls import require_role

_HELP = "What the honey is sold as. The review tests this claim, and the report opens with it."


def show_declared_type(sample: Sample, assessment: Assessment, titles: Mapping[str, str]) -> None:
    """Show the select box, which saves at once. `titles` has each type's title by name."""
    stored_type = assessment.details.get(DetailKey.DECLARED_TYPE, "")
    # The stored type comes first, because its rule may have been removed.
    options = {"": "Not declared", stored_type: stored_type or "Not declared", **titles}
    # The key holds the stored type, so that a change in another tab resets the select box.
    key = f"declared-type-{sample.id}={stored_type}"

    def save_type() -> None:
        with queue_errors():
            sample.describe({DetailKey.DECLARED_TYPE: st.session_state[key]}, previous=assessment)

    st.selectbox(
        DETAIL_LABELS[DetailKey.DECLARED_TYPE],
        options,
        list(options).index(stored_type),
        options.__getitem__,
        key,
        on_change=save_type,
        **require_role(Role.ANALYZE, help=_HELP),
    )
