"""The command group `detector`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table, format_warnings
from pollenlab.cli.options import PATH_TYPE, detector_option, output_directory_option, reason_option
from pollenlab.detectors import SCORE_TITLES, format_detector_version

if TYPE_CHECKING:
    from pollenlab.registry import PromotionEvent
    from pollenlab.segmentation import DetectorScore


@lab_command("train")
@click.argument("data", type=PATH_TYPE, required=False, metavar="[BOXES]")
@click.option(
    "--sample",
    "samples",
    multiple=True,
    metavar="NAME",
    help="Train on the corrections that were made in this sample's fields. Repeatable.",
)
@click.option(
    "--detector",
    default="champion",
    show_default=True,
    metavar="VERSION",
    help="The detector to start from: a version number, or built-in.",
)
@click.option("--steps", type=int, metavar="N", help="The number of training steps.")
def train_detector(
    lab: Lab, data: Path | None, samples: tuple[str, ...], detector: str, steps: int | None
) -> CommandResult:
    """Fine-tune the grain detector on your fields, and register a version.

    BOXES marks every grain of its fields: a table, COCO, YOLO, Pascal VOC, CVAT or labelme.
    Without BOXES or --sample, it trains on the corrections in every sample.
    """
    training = lab.train_detector(data, detector, samples=samples, steps=steps)
    scores = {
        format_detector_version(training.version): training.score,
        format_detector_version(training.base): training.base_score,
    }
    lines = [
        f"Training fields: {training.training_fields}. Scores on the held-out fields:",
        _format_scores(scores),
        *training.notes,
        f"Registered as detector version {training.version}. To use it by default: "
        f"pollenlab detector promote {training.version}",
    ]
    return CommandResult(
        lambda: results.DetectorTrainingOutput.from_result(training),
        "\n".join(lines),
        format_warnings(training.skipped),
    )


@lab_command("list")
def list_detectors(lab: Lab) -> CommandResult:
    """List the trained detectors, each with its scores on its own held-out fields."""
    versions = lab.detectors()
    rows = [
        (
            entry.version,
            entry.data,
            format_detector_version(entry.base),
            *(f"{entry.metrics[name]:.1%}" for name in SCORE_TITLES),
            f"{entry.metrics['base_f1']:.1%}",
        )
        for entry in versions
    ]
    header = ("version", "data", "base", *SCORE_TITLES.values(), "F1 of base")
    champion = next((entry.version for entry in versions if entry.champion), None)
    lines = [
        format_table(header, rows) if rows else "No detector has been trained yet.",
        f"Champion: {format_detector_version(champion)}.",
    ]
    return CommandResult(
        lambda: results.DetectorListOutput.from_values(detectors=versions), "\n".join(lines)
    )


@lab_command("evaluate")
@click.argument("data", type=PATH_TYPE, metavar="BOXES")
@detector_option
def evaluate_detector(lab: Lab, data: Path, detector: str) -> CommandResult:
    """Score a detector on the fields of a box file."""
    evaluation = lab.evaluate_detector(data, detector)
    return CommandResult(
        lambda: results.DetectorEvaluationOutput.from_result(evaluation),
        _format_scores({evaluation.detector: evaluation.score}),
        format_warnings(evaluation.skipped),
    )


@lab_command("promote")
@click.argument("version")
@reason_option
def promote_detector(lab: Lab, version: str, reason: str) -> CommandResult:
    """Make VERSION, a number or built-in, the detector that `segment` and `honey` use.

    One that finds fewer held-out grains than the champion, or has a lower F1, needs --reason.
    """
    promotion = lab.promote_detector(version, reason)
    lines = [_format_champion_change(promotion)]
    if comparison := promotion.comparison:
        scores = {
            format_detector_version(promotion.version): comparison.challenger,
            format_detector_version(promotion.previous): comparison.champion,
        }
        lines.insert(0, _format_scores(scores))
    return CommandResult(
        lambda: results.DetectorPromotionOutput.from_result(promotion), "\n".join(lines)
    )


@lab_command("rollback")
@reason_option
def roll_back_detector(lab: Lab, reason: str) -> CommandResult:
    """Restore the previous champion detector."""
    event = lab.rollback_detector(reason)
    return CommandResult(
        lambda: results.PromotionEventOutput.from_result(event), _format_champion_change(event)
    )


@lab_command("history")
def show_detector_history(lab: Lab) -> CommandResult:
    """List all promotions and rollbacks of detectors."""
    events = lab.detector_history()
    rows = [
        (
            event.time,
            event.user,
            event.action,
            *map(format_detector_version, (event.previous, event.version)),
            event.reason,
        )
        for event in events
    ]
    table = format_table(("time", "user", "action", "from", "to", "reason"), rows)
    return CommandResult(
        lambda: results.HistoryOutput.from_values(history=events),
        table if events else "No detector has been promoted yet.",
    )


@lab_command("export")
@output_directory_option
@detector_option
def export_detector(lab: Lab, output_directory: Path, detector: str) -> CommandResult:
    """Copy a detector to a directory, without any of its fields."""
    directory = lab.export_detector(output_directory, detector)
    return CommandResult(
        lambda: results.ExportOutput(out=directory),
        f"Wrote the detector. Use it with --detector {directory.resolve()}",
    )


@click.group(
    "detector",
    commands=[
        train_detector,
        list_detectors,
        evaluate_detector,
        promote_detector,
        roll_back_detector,
        show_detector_history,
        export_detector,
    ],
)
def manage_detectors() -> None:
    """Train, compare and promote the detector that finds grains in whole fields."""


def _format_scores(scores: Mapping[str, DetectorScore]) -> str:
    rows = [
        (title, score.fields, score.marked, *(f"{getattr(score, n):.1%}" for n in SCORE_TITLES))
        for title, score in scores.items()
    ]
    return format_table(("detector", "fields", "grains", *SCORE_TITLES.values()), rows)


def _format_champion_change(event: PromotionEvent) -> str:
    title = format_detector_version(event.version)
    if event.version == event.previous:
        return f"The champion detector is already {title}."
    return f"The champion detector is now {title}, not {format_detector_version(event.previous)}."
