"""The command `inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table, format_warnings
from pollenlab.cli.options import PATH_TYPE, stack_options
from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.data import Inspection


@lab_command("inspect")
@click.argument("data", type=PATH_TYPE)
@stack_options
def inspect_dataset(lab: Lab, data: Path) -> CommandResult:
    """Report a dataset's classes, slides, duplicates, unreadable files and split.

    DATA is a labelled dataset, in any format that `train` accepts.
    """
    inspection = lab.inspect(data)
    return CommandResult(
        lambda: results.InspectionOutput.from_result(inspection),
        _format_inspection(inspection),
        format_warnings(inspection.unreadable),
    )


def _format_inspection(inspection: Inspection) -> str:
    subsets = ("train", "val", "test") if inspection.split else ()
    rows = [
        (name, count, *(inspection.split.get(name, {}).get(subset, 0) for subset in subsets))
        for name, count in inspection.classes.items()
    ]
    sizes, planes = inspection.sizes, inspection.planes
    lines = [
        format_table(("class", "images", *subsets), rows),
        "",
        f"Images: {inspection.n}. Classes: {len(inspection.classes)}. "
        f"Slides: {len(inspection.slides)}.",
        f"Longer side: {sizes['min']} to {sizes['max']} px, median {sizes['median']}.",
    ]
    if inspection.dimensions == 3:
        voxel_sizes = [f"{size} ({count})" for size, count in inspection.voxel_sizes.items()]
        lines.append(
            f"Stacks of {planes['min']} to {planes['max']} planes. "
            f"Voxel size in µm: {format_names(voxel_sizes)}."
        )
    lines.append(f"Dataset version: {inspection.version}")
    lines += [f"Duplicate images: {', '.join(files)}" for files in inspection.duplicates]
    lines += inspection.notes
    if inspection.problem:
        lines.append(f"Not ready to train. {inspection.problem}")
    return "\n".join(lines)
