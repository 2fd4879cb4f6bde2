"""Help texts, argument parsing and JSON encoding."""

import json
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from pollenlab.cli.main import main
from pollenlab.cli.results.base import SkippedFileOutput

REPRODUCE = main.commands["reproduce"]


def test_every_option_has_help_text():
    undocumented = [
        f"{command.name} {option.opts[0]}"
        for command in [*main.commands.values(), *REPRODUCE.commands.values()]
        for option in command.params
        if isinstance(option, click.Option) and not option.help
    ]
    assert undocumented == []


@pytest.mark.parametrize(
    "command_line",
    [
        "3d data --reduced --project cretan",
        "--reduced --project cretan 3d data",
        "--project=cretan 3d --reduced data",
        "--project cretan --reduced -- 3d data",
    ],
)
def test_reproduce_accepts_options_before_paper(monkeypatch, command_line):
    arguments = {}
    monkeypatch.setattr(REPRODUCE.commands["3d"], "callback", arguments.update)
    assert CliRunner().invoke(main, ["reproduce", *command_line.split()]).exit_code == 0
    assert arguments["project"] == "cretan"
    assert arguments["reduced"]
    assert arguments["data"].name == "data"


def test_json_output_escapes_undecodable_file_name():
    result = SimpleNamespace(file="\udcff.png", reason="unreadable")
    text = SkippedFileOutput.from_result(result).to_json()
    assert text.isascii()
    assert json.loads(text) == vars(result)
