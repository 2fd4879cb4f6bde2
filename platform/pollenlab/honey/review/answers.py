"""Validate an analyst's answers and insert them as reviews."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.models import ReviewRow
from pollenlab.honey.labels import MISSED, SPLIT, SPLIT_UNDONE, UNKNOWN, WITHDRAWN
from pollenlab.honey.review.marks import check_counted_once, is_counted
from pollenlab.honey.samples.entries import MAX_NAME_LENGTH
from pollenlab.honey.samples.snapshot import SampleGrain, SampleSnapshot
from pollenlab.honey.taxonomy.typed_names import match_typed_name
from pollenlab.text import parse_class_name, validate_name

CONFIRMATION_ANSWERS = frozenset({"ok", "okay", "yes", "y", "correct", "right", "true", "✓", "✔"})
"""Answers that confirm the predicted label."""
_INVALID_ANSWERS = frozenset(
    {"no", "n", "wrong", "false", "x", "na", "n/a", "-", "0", "1", MISSED, SPLIT, SPLIT_UNDONE}
)

_logger = logging.getLogger(__name__)


def insert_reviews(
    session: Session,
    snapshot: SampleSnapshot,
    answers: Mapping[int, str],
    user: str,
    previous: Mapping[int, str | None] | None = None,
) -> None:
    """Insert a review for each answer that differs from the grain's current one.

    Args:
        session: The write transaction in which `snapshot` was read.
        snapshot: The sample.
        answers: The answer for each grain number.
        user: The account to record.
        previous: The answers that the caller last read, with None for an unreviewed grain.

    Raises:
        PollenlabError: If a number or an answer is invalid, if an answer would overwrite one that
            differs from `previous`, or if it would count a marked grain twice.
    """
    grains = {grain.number: grain for grain in snapshot.find_grains(answers)}
    withdrawn_numbers = {row.number for row in snapshot.withdrawn_rows}
    split_numbers = {row.number for row in snapshot.split_rows}
    clump_numbers = {row.number: row.clump_number for row in snapshot.grain_rows}
    new_labels: dict[int, str] = {}
    for number, answer in answers.items():
        if number in withdrawn_numbers:
            if answer.strip().casefold() == WITHDRAWN:
                continue
            raise PollenlabError(f"The mark of grain {number} was withdrawn. Mark the grain again.")
        if number in split_numbers:
            raise PollenlabError(f"Grain {number} is split. Answer its parts, or undo the split.")
        if not (grain := grains.get(number)):
            raise make_missing_grain_error(snapshot.sample.name, number)
        if (label := parse_answer(snapshot, grain, answer)) == grain.answer:
            continue
        if label == WITHDRAWN and (clump_number := clump_numbers[number]):
            raise PollenlabError(
                f"Grain {number} is a part of the split grain {clump_number}. Undo that split."
            )
        if previous and previous.get(number, grain.answer) != grain.answer:
            raise PollenlabError(
                f"Grain {number} was answered as '{grain.answer}' in another session, so no answer "
                "was saved. Check the grains, and answer again."
            )
        new_labels[number] = label
    if not all(is_counted(snapshot, grains[number].label) for number in new_labels):
        _check_restored_objects(snapshot, new_labels)
    row_ids = {row.number: row.id for row in snapshot.grain_rows}
    session.add_all(
        build_review(snapshot, row_ids[number], grains[number].call, label, user)
        for number, label in new_labels.items()
    )


def build_review(
    snapshot: SampleSnapshot, grain_id: int, predicted_label: str, label: str, user: str
) -> ReviewRow:
    """Return the row that gives the grain with the row id `grain_id` the reviewed `label`."""
    return ReviewRow(
        sample_id=snapshot.sample.id,
        grain_id=grain_id,
        reviewed_label=label,
        predicted_label=predicted_label,
        version=snapshot.inference_run.version if snapshot.inference_run else None,
        user=user,
    )


def parse_answer(snapshot: SampleSnapshot, grain: SampleGrain, answer: str) -> str:
    """Return the label to store for `answer`. Raise `PollenlabError` if it is not a label."""
    label = parse_class_name(validate_name(answer, "answer", MAX_NAME_LENGTH))
    if label.casefold() == WITHDRAWN:
        if grain.call != MISSED or not grain.answer:
            raise PollenlabError(
                f"Grain {grain.number} is not a mark, so it cannot be withdrawn. "
                "Answer with a taxon or debris."
            )
        return WITHDRAWN
    if label.casefold() in CONFIRMATION_ANSWERS:
        # A mark has no prediction, so a confirmation refers to its current label.
        label = grain.label if grain.call == MISSED else grain.call
    if label.casefold() in _INVALID_ANSWERS:
        raise PollenlabError(
            f"'{answer}' is not a label for grain {grain.number}. Answer with a taxon, ok, other, "
            "unknown or debris."
        )
    is_unclassified = grain.confidence > 0 and grain.call != grain.top
    if is_unclassified and label == grain.call:
        return UNKNOWN  # Confirming a look-alike group identifies no taxon.
    if label in snapshot.classes:
        return label
    return _resolve_label(snapshot, label)


def _resolve_label(snapshot: SampleSnapshot, label: str) -> str:
    """Return the sample's name for the taxon that `label` means, and remember it."""
    taxa, names = snapshot.taxa, snapshot.canonical_names
    if (key := taxa.key(label)) not in names:
        used_names = dict.fromkeys([*snapshot.classes, *filter(None, snapshot.reviewed_labels)])
        name = match_typed_name(taxa, label, used_names).name
        names[key] = names.setdefault(taxa.key(name), taxa.get_display_name(name))
        if name != label:
            _logger.warning("'%s' is read as %s.", label, names[key])
    return names[key]


def make_missing_grain_error(sample_name: str, number: int) -> PollenlabError:
    """Return the error for a grain `number` that the sample does not have."""
    return PollenlabError(f"{sample_name} has no grain {number}.", operation="review")


def _check_restored_objects(snapshot: SampleSnapshot, new_labels: Mapping[int, str]) -> None:
    """Refuse to count debris again if a mark or an overlapping photograph already counts it."""
    updated_grains = (
        replace(g, answer=new_labels.get(g.number, g.answer)) for g in snapshot.grains
    )
    counted_grains = [
        grain
        for grain in updated_grains
        if grain.answer != WITHDRAWN and is_counted(snapshot, grain.label)
    ]
    uncounted_numbers = {g.number for g in snapshot.grains if not is_counted(snapshot, g.label)}
    restored_grains = [grain for grain in counted_grains if grain.number in uncounted_numbers]
    check_counted_once(snapshot, restored_grains, counted_grains)
