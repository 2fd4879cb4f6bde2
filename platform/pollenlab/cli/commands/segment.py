"""The command `segment`."""

from pathlib import Path

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table, format_warnings
from pollenlab.cli.options import (
    PATH_TYPE,
    detector_option,
    output_directory_option,
    scale_option,
    use_boxes_option,
)


@lab_command("segment")
@click.argument("fields", nargs=-1, required=True, type=PATH_TYPE)
@output_directory_option
@scale_option
@click.option(
    "--boxes",
    type=PATH_TYPE,
    metavar="FILE",
    help="Annotated boxes (CSV, COCO or YOLO) to score the detector against.",
)
@detector_option
@use_boxes_option
def segment_fields(
    lab: Lab,
    fields: tuple[Path, ...],
    output_directory: Path,
    um_per_px: float | None,
    boxes: Path | None,
    detector: str,
    use_boxes: Path | None,
) -> CommandResult:
    """Detect the grains in whole microscope fields, and write a crop of each.

    FIELDS are images of fields, focal stacks, slide scans, or directories that contain them.
    """
    result = lab.segment(
        fields, output_directory, um_per_px, boxes, detector=detector, use_boxes=use_boxes
    )
    rows = [
        (field.name, field.planes, field.grains, field.debris, field.at_edge, field.repeated)
        for field in result.fields
    ]
    lines = [
        format_table(("field", "planes", "grains", "debris", "beyond the edge", "repeated"), rows),
        "",
        f"Grains: {len(result.grains)}. Their crops and grains.csv are in {output_directory}.",
        f"Check the detections in {output_directory / 'overlays'}. "
        f"If {output_directory / 'debris'} contains a grain, move it to {output_directory}.",
        f"Detector: {result.detector}. Its boxes are in {output_directory / 'boxes'}, "
        "as COCO and YOLO.",
        *result.notes,
    ]
    if score := result.score:
        lines.append(
            f"Against {score.marked} boxes (fields: {score.fields}): precision "
            f"{score.precision:.1%}, recall {score.recall:.1%}, F1 {score.f1:.1%}, "
            f"AP {score.average_precision:.1%}."
        )
    return CommandResult(
        lambda: results.SegmentationOutput.from_result(result),
        "\n".join(lines),
        format_warnings(result.skipped),
    )
