"""The options of `review` that refer to fields: the field audit, marks and split clumps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab.cli import results
from pollenlab.cli.common import CommandResult
from pollenlab.cli.formatting import format_table
from pollenlab.cli.options import parse_pairs

if TYPE_CHECKING:
    from pollenlab.honey import Sample

_EXTRA_FIELD_COUNT = 3
"""The number of further fields that are listed after a complete audit."""


@dataclass(frozen=True)
class LabeledBox:
    """A value of `--mark` or `--split`. `target` is a field's name or a grain's number."""

    target: str
    box: tuple[float, ...]
    answer: str


def parse_labeled_boxes(
    context: click.Context, option: click.Parameter, values: Sequence[str]
) -> list[LabeledBox]:
    """Parse the values of a repeatable TARGET:X,Y,W,H=TAXON option. This is a click callback."""
    labeled_boxes = []
    for key, answer in parse_pairs(context, option, values).items():
        target, _, coordinates = key.partition(":")
        try:
            box = tuple(map(float, coordinates.split(",")))
        except ValueError:
            box = ()
        if len(box) != 4 or not all(map(math.isfinite, box)):
            raise click.BadParameter(f"'{key}' is not a box. Write {option.metavar}.")
        labeled_boxes.append(LabeledBox(target.strip(), box, answer))
    return labeled_boxes


def add_marks(sample: Sample, marks: Sequence[LabeledBox]) -> None:
    """Mark each missed grain in the field that it names."""
    from pollenlab.honey import find_field_regions

    for mark in marks:
        field_id = find_field_regions(sample.load_snapshot(), mark.target)[0].field
        sample.add_grain(field_id, mark.box, mark.answer)


def list_audit_fields(sample: Sample, output_directory: Path | None) -> CommandResult:
    """List the next fields of the field audit, and write their review sheet if asked to."""
    from pollenlab.honey import write_field_sheet

    regions = sample.list_pending_fields() or sample.list_pending_fields(_EXTRA_FIELD_COUNT)
    grains = sample.grains()
    sections = {
        f"field {region.name}": [g for g in grains if region.contains_object(g.field, g.box)]
        for region in regions
    }
    files = []
    if regions and output_directory:
        files = write_field_sheet(sample, sections, regions, output_directory)
    field_audit = sample.assess().field_audit
    lines = [field_audit.describe_result() if field_audit else f"{sample.name} has no fields."]
    if field_audit and regions:
        rows = [(r.name, r.detections, ",".join(map(str, r.box)), r.file) for r in regions]
        lines += [
            "The audit requires these fields:"
            if field_audit.due
            else "The audit is complete. Checking these fields narrows the intervals further:",
            format_table(("field", "detected", "x,y,w,h", "file"), rows),
            f"Open {files[0]}." if files else "--out DIR writes a page that shows them.",
            "Correct each with --mark, --split and --set, then confirm it with --check FIELD.",
        ]
    return CommandResult(
        lambda: results.ReviewListOutput.from_values(grains=sections, fields=regions, files=files),
        "\n".join(lines),
    )
