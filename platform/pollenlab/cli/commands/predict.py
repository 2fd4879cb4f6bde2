"""The commands `predict` and `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pollenlab import Lab
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_interval, format_table, format_warnings
from pollenlab.cli.options import PATH_TYPE, model_option, scale_option, stack_options

if TYPE_CHECKING:
    from pollenlab.evaluation import Evaluation


@lab_command("predict")
@click.argument("paths", nargs=-1, required=True, type=PATH_TYPE)
@click.option(
    "--out",
    "output_path",
    type=PATH_TYPE,
    metavar="FILE.csv",
    help="Write the predictions to this file.",
)
@click.option(
    "--candidates",
    is_flag=True,
    help="Add the top three classes and the prediction set to the CSV.",
)
@scale_option
@model_option
@stack_options
def predict_images(
    lab: Lab,
    paths: tuple[Path, ...],
    output_path: Path | None,
    candidates: bool,
    um_per_px: float | None,
    model: str,
) -> CommandResult:
    """Classify images or stacks of single grains.

    PATHS are image files, or directories that are searched for them.
    """
    from pollenlab.serving import (
        check_output_path,
        format_prediction_text,
        format_prediction_warnings,
        write_predictions,
    )

    if output_path:
        check_output_path(output_path)
    result = lab.predict(paths, model, um_per_px=um_per_px)
    if output_path:
        write_predictions(output_path, result.csv(candidates=candidates))
    unknown_count = sum(prediction.unknown for prediction in result.calls)
    return CommandResult(
        lambda: results.PredictionOutput.from_result(
            result, n=len(result.calls), unknown=unknown_count, out=output_path
        ),
        format_prediction_text(result, output_path),
        format_prediction_warnings(result),
    )


@lab_command("evaluate")
@click.argument("data", type=PATH_TYPE)
@model_option
@stack_options
def evaluate_model(lab: Lab, data: Path, model: str) -> CommandResult:
    """Measure a model's accuracy on the labelled dataset DATA."""
    evaluation = lab.evaluate(data, model)
    return CommandResult(
        lambda: results.EvaluationOutput.from_result(evaluation),
        _format_evaluation(evaluation),
        format_warnings(evaluation.skipped, evaluation.simulated),
    )


def _format_evaluation(evaluation: Evaluation) -> str:
    scores = evaluation.scores
    rows = [
        (row.taxon, row.n, f"{row.sensitivity:.1%}", f"{row.precision:.1%}", f"{row.f1:.1%}")
        for row in scores.per_class
    ]
    consequence = ", so the scores are optimistic" if evaluation.trained_on else ""
    lines = [
        format_table(("class", "grains", "sensitivity", "precision", "F1"), rows),
        "",
        f"Accuracy {format_interval(scores.accuracy, scores.low, scores.high)} on {evaluation.n} "
        f"grains, macro F1 {evaluation.macro_f1:.1%}. Flagged as unknown: {evaluation.unknown}.",
        f"The model was trained on {evaluation.trained_on} of these grains{consequence}.",
        *evaluation.notes,
    ]
    if evaluation.untaught_classes:
        class_names = ", ".join(evaluation.untaught_classes)
        lines.append(f"Not in the training set, so counted as errors: {class_names}.")
    return "\n".join(lines)
