"""An error's `parameter` and `operation` become options and command lines."""

import re
from pathlib import Path

import click
import pytest

import pollenlab
import pollenlab_trainers
from pollenlab import PollenlabError
from pollenlab.cli.hints import format_error_with_hint
from pollenlab.cli.main import main


def format_hints(command_path, **error_fields):
    context = click.Context(main)
    for name in command_path.split():
        context = click.Context(context.command.commands[name], parent=context)
    with context:
        return format_error_with_hint(PollenlabError("Cause.", **error_fields)).splitlines()[1:]


@pytest.mark.parametrize(
    ("command_path", "parameter", "expected"),
    [
        ("promote", "reason", "--reason TEXT."),
        ("honey", "um_per_px", "--um-per-px UM."),
        ("honey", "fields", "--crops."),
        ("search", "ranges", "--range KEY=RANGE."),
        ("review", "out", "--out DIR."),
        ("train", "batch_size", "--set batch_size=VALUE."),
        ("train", "weights", "--set weights=VALUE."),
        ("reproduce cretan", "weights", "--weights BACKBONE=SOURCE."),
    ],
)
def test_parameter_selects_option_of_running_command(command_path, parameter, expected):
    [hint] = format_hints(command_path, parameter=parameter)
    assert hint.startswith(f"Hint: see {expected}")


@pytest.mark.parametrize(
    ("command_path", "parameter"), [("runs", "reason"), ("review", "seed"), ("train", "reason")]
)
def test_parameter_without_option_gives_no_hint(command_path, parameter):
    assert format_hints(command_path, parameter=parameter) == []


def test_suggested_command_includes_its_option():
    hints = format_hints("report", operation="sample", parameter="rules")
    assert hints == ["Hint: run `pollenlab sample NAME --rules SET`."]


def test_every_operation_in_source_is_command():
    roots = (Path(package.__file__).parent for package in (pollenlab, pollenlab_trainers))
    source = "".join(path.read_text("utf-8") for root in roots for path in root.rglob("*.py"))
    operations = set(re.findall(r'\boperation="([^"]+)"', source))
    assert "train" in operations
    subcommands = {f"{name}_detector" for name in main.commands["detector"].commands}
    assert operations <= main.commands.keys() | subcommands
