"""The label select box, images and save callback of the "Review" and "Fields" tabs."""

from collections.abc import Mapping, Sequence

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.honey import DEBRIS, OTHER, UNKNOWN, Sample, SampleGrain, SampleSnapshot
from pollenlab_dashboard.components.typed_taxon import resolve_typed_taxon
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.session import get_lab

_SPECIAL_LABELS = {
    OTHER: "other: pollen of a taxon not listed",
    UNKNOWN: "unknown: cannot be identified",
    DEBRIS: "debris: not pollen",
}


def list_known_taxa(snapshot: SampleSnapshot) -> list[str]:
    """Return the model's classes and the sample's answers, in alphabetical order."""
    return sorted({*snapshot.classes, *filter(None, snapshot.reviewed_labels)})


def select_grain_label(snapshot: SampleSnapshot, widget_label: str) -> str | None:
    """Show a select box of the sample's taxa that also accepts a new name."""
    options = list(dict.fromkeys([*_SPECIAL_LABELS, *list_known_taxa(snapshot)]))
    label = st.selectbox(
        widget_label,
        options,
        index=None,
        format_func=lambda name: _SPECIAL_LABELS.get(name, name),
        placeholder="Select or type a taxon",
        accept_new_options=True,
    )
    return resolve_typed_taxon(label, options)


def save_reviews(sample: Sample, grains: Sequence[SampleGrain], label: str | None) -> None:
    """Review `grains` as `label`, or confirm their labels if it is None.

    `grains` must be as they were displayed, so that a concurrent review is detected.
    """
    if not grains:  # A repeated click may arrive after the selection was cleared.
        return
    with queue_errors():
        sample.save_answers(
            {grain.number: label or grain.label for grain in grains},
            previous={grain.number: grain.answer for grain in grains},
        )
        queue_success(f"Reviews saved: {len(grains)}.")


def load_reference_images(snapshot: SampleSnapshot) -> Mapping[str, Sequence[bytes]]:
    """Return a few JPEG images of training grains for each class of the sample's model."""
    if not (run := snapshot.inference_run) or not run.version:
        return {}
    references = _load_cached_references(run.version, run.run_id)
    names = snapshot.taxa.list_display_names(list(references))
    return dict(zip(names, references.values(), strict=True))


@st.cache_resource(max_entries=4, ttl="10m", show_spinner=False)
def _load_cached_references(version: int, run_id: str) -> Mapping[str, Sequence[bytes]]:
    try:
        return get_lab().model(version).references()
    except PollenlabError:  # The version may have been deleted. The review does not need it.
        return {}


def load_grain_thumbnail(sample: Sample, grain_number: int) -> bytes:
    """Return the cached JPEG thumbnail of one grain of `sample`."""
    return _load_cached_thumbnail(sample, str(sample.rules_directory), sample.id, grain_number)


@st.cache_data(max_entries=3000, show_spinner=False)
def _load_cached_thumbnail(
    _sample: Sample, workspace_key: str, sample_id: int, grain_number: int
) -> bytes:
    return _sample.load_thumbnail(grain_number)
