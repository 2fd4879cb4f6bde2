"""The command behind an export's `predict.py`: `pollenlab predict` without a workspace."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

import click

from pollenlab.data import VolumeOptions
from pollenlab.error_reporting import format_error
from pollenlab.errors import PollenlabError
from pollenlab.serving.image_sources import collect_image_sources
from pollenlab.serving.model import Model
from pollenlab.serving.model_io import find_model_directory, load_model
from pollenlab.serving.predict import PredictionResult, predict_images
from pollenlab.serving.prediction_file import check_output_path, write_predictions
from pollenlab.serving.prediction_output import format_prediction_text, format_prediction_warnings
from pollenlab.system import configure_output_encoding
from pollenlab.text import escape_control_characters

_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=_PATH)
@click.option("--out", "output_path", type=_PATH, metavar="FILE.csv", help="Write the labels here.")
@click.option(
    "--um-per-px", type=float, metavar="UM", help="The scale.  [default: the table's or the file's]"
)
@click.option(
    "--model", "model_path", type=_PATH, metavar="DIR", help="An export.  [default: this one]"
)
@click.option(
    "--candidates",
    is_flag=True,
    help="Add the top three classes and the prediction set to the CSV.",
)
@click.option("--axes", help="The order of a stack's axes, such as YXZ.")
@click.option("--voxel-size", metavar="Z,Y,X", help="A stack's voxel size, in micrometres.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--workspace", "--project", expose_value=False, help="No effect on an export.")
def predict(
    paths: tuple[Path, ...],
    output_path: Path | None,
    um_per_px: float | None,
    model_path: Path,
    candidates: bool,
    axes: str | None,
    voxel_size: str | None,
    as_json: bool,
) -> None:
    """Label single grains (crops or stacks), given as files or directories."""
    configure_output_encoding()
    try:
        if output_path:
            check_output_path(output_path)
        volume_options = VolumeOptions.parse(axes, voxel_size)
        sources, skipped = collect_image_sources(
            [path.expanduser() for path in paths], group_planes=True, volume_options=volume_options
        )
        model = _load_export(model_path.expanduser())
        result = predict_images(model, sources, skipped, volume_options, um_per_px)
        if output_path:
            write_predictions(output_path, result.csv(candidates=candidates))
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        sys.exit(130)
    except Exception as error:
        click.echo(f"Error: {escape_control_characters(format_error(error))}", err=True)
        sys.exit(2)
    _print_result(result, output_path, as_json)


def _load_export(path: Path) -> Model:
    def reject_stored_member(uri: str) -> NoReturn:
        raise PollenlabError(f"{path} is not an export: its member {uri} is in a registry.")

    directory = find_model_directory(path)
    if directory is None:
        raise PollenlabError(f"{path} is not the directory of an exported model.")
    return load_model(directory, reject_stored_member)


def _print_result(result: PredictionResult, output_path: Path | None, as_json: bool) -> None:
    if as_json:
        unknown_count = sum(prediction.unknown for prediction in result.calls)
        summary = {"n": len(result.calls), "unknown": unknown_count, "out": output_path}
        click.echo(json.dumps(summary | asdict(result), default=str))
    else:
        click.echo(escape_control_characters(format_prediction_text(result, output_path)))
    for warning in format_prediction_warnings(result):
        click.echo(escape_control_characters(warning), err=True)
