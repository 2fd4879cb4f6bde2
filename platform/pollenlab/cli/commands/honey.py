"""The command `honey`."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.commands import count_sheets
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import (
    format_warnings,
    format_written_files,
)
from pollenlab.cli.hints import format_error_with_hint
from pollenlab.cli.honey_formatting import format_assessment, format_overview
from pollenlab.cli.options import (
    PATH_TYPE,
    detector_option,
    model_option,
    rules_option,
    sample_entry_options,
    scale_option,
    stack_options,
    use_boxes_option,
)
from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.honey import Assessment


@lab_command("honey")
@click.argument("paths", nargs=-1, type=PATH_TYPE)
@click.option("--crops", is_flag=True, help="Each image shows one grain, not a whole field.")
@click.option(
    "--counts", type=PATH_TYPE, metavar="FILE", help="A manual count sheet, as CSV or xlsx."
)
@count_sheets.mapping_options
@click.option(
    "--preview", is_flag=True, help="Show how the count sheet is read, and store nothing."
)
@click.option("--replace", is_flag=True, help="Replace the sample's existing manual count.")
@click.option(
    "--sample",
    metavar="NAME",
    help="The sample's name. If it exists, the input is added to it.  [default: the input's name]",
)
@click.option(
    "--each",
    is_flag=True,
    help="Treat each PATH, or each subdirectory of a single PATH, as one sample.",
)
@scale_option
@click.option(
    "--out",
    "output_directory",
    type=PATH_TYPE,
    metavar="DIR",
    help="Write a draft report to this directory.",
)
@sample_entry_options
@rules_option
@model_option
@detector_option
@use_boxes_option
@stack_options
def analyze_honey(
    lab: Lab,
    paths: tuple[Path, ...],
    crops: bool,
    counts: Path | None,
    preview: bool,
    replace: bool,
    sample: str | None,
    each: bool,
    um_per_px: float | None,
    output_directory: Path | None,
    model: str,
    detector: str,
    use_boxes: Path | None,
    **entries: Any,
) -> CommandResult:
    """Compute a honey sample's pollen spectrum and verdicts, and store the sample.

    PATHS are images of whole fields or, with --crops, of single grains. --counts gives a manual
    count, either alone or for comparison with the model's count.
    """
    mapping = {name: entries.pop(name) for name in count_sheets.MAPPING_PARAMETERS}
    if not paths and not counts:
        raise PollenlabError("Give the sample's images, or a manual count with --counts.")
    if each and paths and (sample or counts or entries["measurements"]):
        raise PollenlabError("--sample, --counts and --measure are for one sample. Omit --each.")
    if not counts and (preview or any(mapping.values())):
        raise PollenlabError(
            "--column, --groups, --ignore-rows, --worksheet and --preview need --counts."
        )
    sheet = count_sheets.read_sheet(lab, counts, mapping) if counts else None
    if sheet and preview:
        return count_sheets.preview_sheet(sheet)
    if sheet and paths and len(sheet.samples) > 1:
        raise PollenlabError(
            f"{counts} contains several samples. With images, give the count of that sample only."
        )

    image_sets, stray_images = _list_image_sets(paths, each)
    assessments, failures = [], {}
    for images in image_sets:
        try:
            assessments.append(
                lab.honey(
                    images,
                    model,
                    fields=not crops,
                    sample=sample,
                    um_per_px=um_per_px,
                    detector=detector,
                    use_boxes=use_boxes,
                    **entries,
                )
            )
        except PollenlabError as error:
            if not each:
                raise
            failures[str(images[0])] = format_error_with_hint(error)
    if sheet and assessments:
        lab.honey_counts(sheet, sample=assessments[0].sample, replace=replace)
        assessments = [_reassess_sample(lab, assessments[0])]
    elif sheet:
        assessments = lab.honey_counts(sheet, sample=sample, replace=replace, **entries)
    files = _write_drafts(lab, assessments, output_directory) if output_directory else []

    is_single_sample = len(assessments) == 1 and not each

    def build_json() -> results.JsonOutput:
        values = {"files": files, "sheet": sheet.layout} if sheet else {"files": files}
        if is_single_sample:
            return results.HoneyOutput.from_result(assessments[0], **values)
        return results.HoneyBatchOutput.from_values(
            samples=assessments, failures=failures, stray_images=stray_images, **values
        )

    lines = [count_sheets.format_layout(sheet), ""] if sheet else []
    lines.append(
        format_assessment(assessments[0]) if is_single_sample else format_overview(assessments)
    )
    if files:
        lines.append(format_written_files(files))
    warnings = _collect_warnings(assessments, failures, stray_images)
    return CommandResult(build_json, "\n".join(lines), warnings, has_failures=bool(failures))


def _list_image_sets(
    paths: tuple[Path, ...], is_batch: bool
) -> tuple[list[tuple[Path, ...]], list[Path]]:
    """Return the paths of each sample, and the images outside the samples' directories."""
    from pollenlab.io import is_image, iterate_files, list_directory

    if not paths:
        return [], []
    if not is_batch:
        return [paths], []
    contents = list_directory(paths[0]) if len(paths) == 1 and paths[0].is_dir() else []
    directories = [path for path in contents if path.is_dir()]
    if not any(is_image(file) for directory in directories for file in iterate_files(directory)):
        return [(path,) for path in paths], []
    stray_images = [path for path in contents if is_image(path) and not path.is_dir()]
    return [(directory,) for directory in directories], stray_images


def _reassess_sample(lab: Lab, previous: Assessment) -> Assessment:
    """Assess a sample again, and keep the duplicate and skipped files of `previous`."""
    return dataclasses.replace(
        lab.sample(previous.sample).assess(),
        duplicates=previous.duplicates,
        skipped=previous.skipped,
    )


def _write_drafts(lab: Lab, assessments: Sequence[Assessment], directory: Path) -> list[Path]:
    files = []
    for assessment in assessments:
        # Only a model's count has an audit.
        files += lab.sample(assessment.sample).draft(manual=not assessment.audit).write(directory)
    return files


def _collect_warnings(
    assessments: Sequence[Assessment], failures: Mapping[str, str], stray_images: Sequence[Path]
) -> list[str]:
    warnings = []
    for assessment in assessments:
        warnings += format_warnings(assessment.skipped, assessment.simulated)
    warnings += [f"Not analysed, {path}: {reason}" for path, reason in failures.items()]
    if stray_images:
        names = format_names([str(path) for path in stray_images])
        warnings.append(f"Not counted, because they are in no sample's directory: {names}")
    return warnings
