"""The output of `reproduce`."""

from pathlib import Path
from typing import Any

from pollenlab.cli.results.base import JsonOutput, SkippedFileOutput
from pollenlab.cli.results.inference import EvaluationOutput


class CretanStudyOutput(JsonOutput):
    """The output of `reproduce cretan`."""

    out: Path
    files: list[str]
    focus: str
    best: str
    version: int
    table4: list[dict[str, Any]]
    changed: dict[str, Any]
    honey: EvaluationOutput | None
    skipped: list[SkippedFileOutput]


class SlkpOlbpStudyOutput(JsonOutput):
    """The output of `reproduce 3d`."""

    out: Path
    files: list[str]
    ablation: list[dict[str, Any]]
    baselines: list[dict[str, Any]]
    sweep: list[dict[str, Any]]
    robustness: list[dict[str, Any]]
    changed: dict[str, Any]
    notes: list[str]
    skipped: list[SkippedFileOutput]
