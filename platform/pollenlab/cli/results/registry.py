"""The output of the commands that rank, promote, export and import versions."""

from pathlib import Path

from pydantic import Field

from pollenlab.cli.results.base import JsonOutput, SkippedFileOutput


class RunOutput(JsonOutput):
    """One run of the leaderboard."""

    run_id: str
    version: int | None
    champion: bool
    name: str
    recipe: str
    status: str
    started: str
    dataset: str
    dataset_version: str
    flags: list[str] = Field(alias="marks")
    metrics: dict[str, float]
    settings: dict[str, str]
    run_group: str | None = Field(alias="family")
    kind: str
    user: str
    note: str
    unranked: str
    collapsed_runs: list[RunOutput] = Field(alias="folded")
    group: str
    variant: str
    seconds: float | None


class RunListOutput(JsonOutput):
    """The output of `runs`."""

    runs: list[RunOutput]


class ScoreDifferenceOutput(JsonOutput):
    """One score of the challenger and of the champion."""

    challenger: float
    champion: float
    difference: float
    low: float
    high: float
    p_value: float
    plain_count: int
    stressed_count: int
    group_count: int


class ClassChangeOutput(JsonOutput):
    """A class on which the challenger is worse."""

    taxon: str
    challenger: float
    champion: float
    grain_count: int


class ComparisonOutput(JsonOutput):
    """The paired comparison of the challenger with the champion."""

    grains: int
    transfer: ScoreDifferenceOutput
    accuracy: ScoreDifferenceOutput
    worse_classes: list[ClassChangeOutput]
    on_honey: bool


class PromotionEventOutput(JsonOutput):
    """The output of `rollback`."""

    action: str
    version: int
    previous: int | None
    user: str
    time: str
    reason: str


class PromotionOutput(PromotionEventOutput):
    """The output of `promote`."""

    comparison: ComparisonOutput | None
    overridden_reason: str | None = Field(alias="overruled")


class HistoryOutput(JsonOutput):
    """The output of `detector history`."""

    history: list[PromotionEventOutput]


class HoneySetEventOutput(JsonOutput):
    """One change of the honey set."""

    action: str
    name: str
    user: str
    time: str


class ModelHistoryOutput(HistoryOutput):
    """The output of `history`."""

    honey_set: list[HoneySetEventOutput]


class EmptyHoneySetOutput(JsonOutput):
    """The output of `honey-set` if no set is attached."""

    grains: int


class HoneySetOutput(JsonOutput):
    """The output of `honey-set`."""

    name: str
    grains: int
    classes: dict[str, int]
    accuracy: dict[int, float]
    unranked: dict[int, str]
    skipped: list[SkippedFileOutput]
    unknown_taxa: list[str]


class ExportOutput(JsonOutput):
    """The output of `export`."""

    out: Path


class ImportOutput(JsonOutput):
    """The output of `import`."""

    run_id: str
    version: int
    new: bool
    repaired: bool = Field(alias="mended")
