"""The command `review`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.commands.review_fields import (
    LabeledBox,
    add_marks,
    list_audit_fields,
    parse_labeled_boxes,
)
from pollenlab.cli.commands.review_lists import describe_progress, list_grains
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.honey_formatting import format_assessment
from pollenlab.cli.options import PATH_TYPE, POSITIVE_INTEGER, parse_pairs

if TYPE_CHECKING:
    from pollenlab.honey import Sample


@lab_command("review")
@click.argument("name")
@click.option(
    "--show",
    "selection",
    type=click.Choice(
        ["queue", "audit", "fields", "unknowns", "debris", "missed", "all"], case_sensitive=False
    ),
    default="queue",
    show_default=True,
    help="The grains to list: the review queue, the random audit, the fields to check, "
    "groups of unknown grains, debris, grains that the detector missed, or all.",
)
@click.option(
    "--limit",
    type=POSITIVE_INTEGER,
    default=30,
    show_default=True,
    metavar="N",
    help="The maximum number of grains to list from the queue.",
)
@click.option(
    "--out",
    "output_directory",
    type=PATH_TYPE,
    metavar="DIR",
    help="Write the listed grains as an HTML page, with a CSV file for the answers.",
)
@click.option(
    "--answers",
    "answers_path",
    type=PATH_TYPE,
    metavar="FILE",
    help="Read answers from the CSV file that --out wrote.",
)
@click.option(
    "--set",
    "grain_labels",
    multiple=True,
    metavar="GRAIN=TAXON",
    callback=parse_pairs,
    help="The answer for the grain with this number. Repeatable.",
)
@click.option(
    "--group",
    "group_labels",
    multiple=True,
    metavar="N=TAXON",
    callback=parse_pairs,
    help="The answer for all unreviewed grains in group N of the unknown grains. Repeatable.",
)
@click.option(
    "--withdraw",
    "withdrawn_numbers",
    multiple=True,
    type=int,
    metavar="GRAIN",
    help="Remove a grain that was marked manually in a field. Repeatable.",
)
@click.option(
    "--mark",
    "marks",
    multiple=True,
    metavar="FIELD:X,Y,W,H=TAXON",
    callback=parse_labeled_boxes,
    help="Add a grain that the detector missed, with its box in the field's pixels. Repeatable.",
)
@click.option(
    "--split",
    "clump_parts",
    multiple=True,
    metavar="GRAIN:X,Y,W,H=TAXON",
    callback=parse_labeled_boxes,
    help="Replace a clump by its grains. Give it once for each of them.",
)
@click.option(
    "--unsplit",
    "unsplit_numbers",
    multiple=True,
    type=int,
    metavar="GRAIN",
    help="Undo the split of a clump. Repeatable.",
)
@click.option(
    "--check",
    "checked_fields",
    multiple=True,
    metavar="FIELD",
    help="Confirm that a field's detections are complete and correct. Repeatable.",
)
@click.option(
    "--uncheck",
    "unchecked_fields",
    multiple=True,
    metavar="FIELD",
    help="Take that confirmation back. Repeatable.",
)
def review_sample(
    lab: Lab,
    name: str,
    selection: str,
    limit: int,
    output_directory: Path | None,
    answers_path: Path | None,
    grain_labels: dict[str, str],
    group_labels: dict[str, str],
    withdrawn_numbers: tuple[int, ...],
    marks: list[LabeledBox],
    clump_parts: list[LabeledBox],
    unsplit_numbers: tuple[int, ...],
    checked_fields: tuple[str, ...],
    unchecked_fields: tuple[str, ...],
) -> CommandResult:
    """List the grains of the sample NAME for review, or store answers and update the verdicts.

    An answer is a taxon, ok (the prediction is correct), other (pollen of none of the candidate
    taxa), unknown (not identifiable) or debris.
    """
    from pollenlab.honey import WITHDRAWN, read_review_answers

    sample = lab.sample(name)
    field_changes = (marks, clump_parts, unsplit_numbers, checked_fields, unchecked_fields)
    if not any((answers_path, grain_labels, group_labels, withdrawn_numbers, *field_changes)):
        if selection == "fields":
            return list_audit_fields(sample, output_directory)
        return list_grains(sample, selection, limit, output_directory)
    answers = _expand_group_labels(sample, group_labels) if group_labels else {}
    if answers_path:
        answers |= read_review_answers(sample, answers_path)
    answers |= {_parse_number(number): label for number, label in grain_labels.items()}
    answers |= dict.fromkeys(withdrawn_numbers, WITHDRAWN)
    # Each step is idempotent. Confirmation is last, so an error leaves the field unchecked.
    for number in unsplit_numbers:
        sample.undo_split(number)
    sample.save_answers(answers)
    if any(field_changes):
        _split_clumps(sample, clump_parts)
        add_marks(sample, marks)
        if unchecked_fields:
            sample.confirm_fields(*unchecked_fields, checked=False)
        sample.confirm_fields(*checked_fields)
    snapshot = sample.load_snapshot()
    assessment, progress = snapshot.compute_assessment(), snapshot.review_plan.progress
    answer_count = len(answers) + len(marks) + len(clump_parts)
    return CommandResult(
        lambda: results.AssessmentOutput.from_result(assessment),
        f"Answers stored: {answer_count}.\n\n{format_assessment(assessment)}\n\n"
        + describe_progress(progress),
    )


def _split_clumps(sample: Sample, clump_parts: Sequence[LabeledBox]) -> None:
    parts_by_number = defaultdict(list)
    for part in clump_parts:
        parts_by_number[_parse_number(part.target)].append((part.box, part.answer))
    for number, parts in parts_by_number.items():
        sample.split_clump(number, parts)


def _expand_group_labels(sample: Sample, group_labels: Mapping[str, str]) -> dict[int, str]:
    """Return the label of each unreviewed grain in the given groups, by grain number."""
    groups = dict(enumerate(sample.list_unknown_groups(), start=1))
    answers: dict[int, str] = {}
    for group_number, label in group_labels.items():
        if (grains := groups.get(_parse_number(group_number))) is None:
            raise PollenlabError(f"There is no group {group_number}. --show unknowns lists them.")
        answers |= {grain.number: label for grain in grains if not grain.answer}
    return answers


def _parse_number(text: str) -> int:
    if not text.isdecimal():
        raise PollenlabError(f"'{text}' is not a number. Write, for instance, 17=Thymbra.")
    return int(text)
