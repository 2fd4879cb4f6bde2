"""Upload fields, crops or a manual count, as a new sample or into a stored one."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.catalog import UploadedFile, expand_zip_uploads
from pollenlab.honey import Assessment
from pollenlab.io import format_skipped_files
from pollenlab.system import Role
from pollenlab.text import format_names
from pollenlab_dashboard.components.uploads import show_file_uploader
from pollenlab_dashboard.messages import queue_error, queue_success, show_error
from pollenlab_dashboard.navigation import PageTitle, show_page_link, switch_page
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.honey.count_sheet import show_count_sheet
from pollenlab_dashboard.views.honey.rule_sets import RULE_SETS_LABEL, select_rule_sets


class _UploadKind(StrEnum):
    FIELDS = "Whole fields"
    CROPS = "Crops of single grains"
    COUNT_SHEET = "Manual count"


_UPLOADER_LABELS = {
    _UploadKind.FIELDS: (
        "Whole fields, focal stacks or slide scans "
        "(JPEG, PNG, BMP, TIFF, SVS, NDPI, CZI, ND2, LIF or zip)"
    ),
    _UploadKind.CROPS: "One grain per image (JPEG, PNG, BMP, TIFF or zip)",
    _UploadKind.COUNT_SHEET: "A count sheet (CSV or xlsx) of one or more samples",
}
_FIELD_LABELS = {
    "fields": "Input type",
    "sample": "Sample name",
    "rules": RULE_SETS_LABEL,
    "um_per_px": "Micrometres per pixel, if known",
}
_SUBMISSION_KEY = "submission"
_MAX_LISTED_FILE_COUNT = 8


@dataclass
class _Submission:
    """One submission of the form. A repeated click runs it in two script threads."""

    number: int = 0
    assessments: list[Assessment] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def store_once(self, store: Callable[[], list[Assessment]]) -> list[Assessment]:
        """Call `store` unless an earlier call has succeeded. It must not call Streamlit."""
        with self.lock:
            if self.assessments is None:
                self.assessments = store()
            return self.assessments


def show_upload_form(existing_sample: str | None = None) -> None:
    """Show the form that adds to the sample named `existing_sample`, or else creates one."""
    champion_version = get_lab().champion()
    options = [kind.value for kind in _UploadKind]
    kind = _UploadKind(
        st.radio(_FIELD_LABELS["fields"], options, horizontal=True, key="kind", bind="query-params")
    )
    if kind != _UploadKind.COUNT_SHEET and champion_version is None:
        st.info(
            "Images need a trained model that is promoted to champion. A manual count does not."
        )
        show_page_link(PageTitle.REGISTRY, "Promote a version →")
        return
    submission: _Submission = st.session_state.setdefault(_SUBMISSION_KEY, _Submission())
    if submission.assessments is not None:
        _open_results(submission, submission.assessments)
    if kind == _UploadKind.COUNT_SHEET:
        _show_count_form(submission, existing_sample)
    else:
        _show_image_form(submission, existing_sample, kind, champion_version)


def _show_image_form(
    submission: _Submission,
    existing_sample: str | None,
    kind: _UploadKind,
    champion_version: int | None,
) -> None:
    with st.form(f"upload-{submission.number}", border=False):
        name, rule_sets = _show_sample_fields(existing_sample)
        read_files = show_file_uploader(_UPLOADER_LABELS[kind], f"{kind.name}-{submission.number}")
        left, right = st.columns(2, vertical_alignment="bottom")
        um_per_px = left.number_input(_FIELD_LABELS["um_per_px"], 0.01, 10.0, None, 0.01, "%.3f")
        right.caption(f"The champion, version {champion_version}, will classify the grains.")
        label = "Add to the sample" if existing_sample else "Test the sample"
        status = st.container()  # Below the button, an error would be outside the viewport.
        if not st.form_submit_button(label, type="primary", **require_role(Role.ANALYZE)):
            return
    lab = get_lab()

    def store_images() -> list[Assessment]:
        assessment = lab.honey(
            _read_images(read_files()),
            fields=kind == _UploadKind.FIELDS,
            sample=name,
            new=not existing_sample,
            um_per_px=um_per_px,
            rules=rule_sets,
        )
        return [assessment]

    with status:
        _submit_upload(submission, store_images)


def _show_count_form(submission: _Submission, existing_sample: str | None) -> None:
    uploader_label = _UPLOADER_LABELS[_UploadKind.COUNT_SHEET]
    upload = st.file_uploader(uploader_label, key=f"count-sheet-{submission.number}")
    # The container fixes the position of the form, which keeps text typed during the upload.
    with st.container():
        sheet = show_count_sheet(upload) if upload else None
    has_one_sample = not sheet or len(sheet.samples) == 1
    with st.form(f"upload-{submission.number}", border=False):
        name, rule_sets = _show_sample_fields(existing_sample, has_one_sample)
        if existing_sample:
            st.caption("A sample has one manual count. This one replaces any earlier one.")
            label = "Add to the sample"
        else:
            label = "Test the sample" if has_one_sample else "Test the samples"
        status = st.container()
        if not st.form_submit_button(
            label, type="primary", **require_role(Role.ANALYZE, disabled=not sheet)
        ):
            return
    lab = get_lab()

    def store_counts() -> list[Assessment]:
        if not sheet:
            raise PollenlabError("Upload a count sheet first.")
        sample = name.strip() if has_one_sample or existing_sample else ""
        return lab.honey_counts(
            sheet, sample=sample or None, new=not existing_sample, replace=True, rules=rule_sets
        )

    with status:
        _submit_upload(submission, store_counts)


def _show_sample_fields(
    existing_sample: str | None, is_name_editable: bool = True
) -> tuple[str, list[str] | None]:
    """Return the sample's name and rule sets. The fields are shown only for a new sample."""
    if existing_sample:
        return existing_sample, None
    left, right = st.columns(2)
    name = left.text_input(_FIELD_LABELS["sample"], max_chars=200, disabled=not is_name_editable)
    with right:
        return name, select_rule_sets()


def _read_images(files: Sequence[UploadedFile]) -> list[UploadedFile]:
    if not files:
        raise PollenlabError("Upload some images first.")
    return expand_zip_uploads(files)


def _submit_upload(submission: _Submission, store: Callable[[], list[Assessment]]) -> None:
    try:
        with st.spinner("Counting", show_time=True):
            assessments = submission.store_once(store)
    except PollenlabError as error:
        show_error(error, _FIELD_LABELS)
        return
    _open_results(submission, assessments)


def _open_results(submission: _Submission, assessments: Sequence[Assessment]) -> None:
    """Reset the form, and open the new sample or, for several, the list of samples."""
    st.session_state[_SUBMISSION_KEY] = _Submission(submission.number + 1)
    for assessment in assessments:
        if skipped := assessment.skipped:
            files = format_skipped_files(skipped, _MAX_LISTED_FILE_COUNT)
            queue_error(f"Files not counted: {len(skipped)}. {files}.")
        if assessment.duplicates:
            files = format_names(assessment.duplicates)
            queue_success(f"Duplicates of other images, counted only once: {files}.")
    names = [assessment.sample for assessment in assessments]
    if len(names) == 1:
        switch_page(PageTitle.HONEY, sample=names[0])
    else:
        queue_success(f"Stored {len(names)} samples: {format_names(names)}.")
        switch_page(PageTitle.HONEY)
