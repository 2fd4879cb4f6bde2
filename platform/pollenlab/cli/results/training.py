"""The output of the commands that inspect data and train models."""

from pathlib import Path
from typing import Any

from pollenlab.cli.results.base import JsonOutput, SkippedFileOutput


class InspectionOutput(JsonOutput):
    """The output of `inspect`."""

    n: int
    classes: dict[str, int]
    version: str
    sizes: dict[str, int]
    dimensions: int
    planes: dict[str, int]
    voxel_sizes: dict[str, int]
    slides: dict[str, int]
    duplicates: list[list[str]]
    unreadable: list[SkippedFileOutput]
    split: dict[str, dict[str, int]]
    problem: str | None
    notes: list[str]


class TrainingOutput(JsonOutput):
    """The output of `train`."""

    run_id: str
    version: int
    metrics: dict[str, float]
    dataset_version: str
    refitted: bool
    simulated: bool
    notes: list[str]
    skipped: list[SkippedFileOutput]


class LibraryTaxonOutput(JsonOutput):
    """The content of a library for one class."""

    taxon: str
    slides: list[str]
    fields: int
    grains: int
    set_aside: int
    excluded: int


class LibraryOutput(JsonOutput):
    """The output of `library`."""

    name: str
    path: Path
    taxa: list[LibraryTaxonOutput]
    notes: list[str]
    skipped: list[SkippedFileOutput]
    run: TrainingOutput | None


class RecipeOutput(JsonOutput):
    """One recipe, with its default settings and search ranges."""

    name: str
    summary: str
    settings: dict[str, Any]
    ranges: dict[str, str]


class RecipeListOutput(JsonOutput):
    """The output of `recipes`."""

    recipes: list[RecipeOutput]


class TrialOutput(JsonOutput):
    """One registered trial."""

    trial: int
    run_id: str
    version: int
    values: list[float]
    settings: dict[str, Any]
    pretrained: bool
    metrics: dict[str, float]


class SearchOutput(JsonOutput):
    """The output of `search`."""

    study: str
    run_id: str
    objective: str
    trials: int
    states: dict[str, int]
    best: TrialOutput
    registered: list[TrialOutput]
    failures: list[str]
    skipped: list[SkippedFileOutput]


class EnsembleOutput(JsonOutput):
    """One registered ensemble."""

    name: str
    run_id: str
    version: int
    members: list[int]
    weights: list[float]
    pretrained: bool
    metrics: dict[str, float]


class EnsembleListOutput(JsonOutput):
    """The output of `ensemble`."""

    ensembles: list[EnsembleOutput]


class AdaptationOutput(JsonOutput):
    """The output of `adapt`."""

    run_id: str
    version: int
    parent: int
    grains: int
    new_taxa: list[str]
    before: float
    after: float
    metrics: dict[str, float]
    notes: list[str]
    skipped: list[SkippedFileOutput]
    simulated: bool
