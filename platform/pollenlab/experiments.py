"""The reproductions of published studies: how they are found, and what they return.

The trainers register each study in the entry-point group `pollenlab.experiments`, so the platform
does not import them. The fields of both result classes are keys of the JSON output.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal

from pollenlab.evaluation import Evaluation
from pollenlab.io import SkippedFile

type ResultRow = dict[str, object]
"""One row of a study's table, by column name."""


@dataclass(frozen=True, kw_only=True)
class CretanStudyResult:
    """The result of reproducing Tsiknakis et al. 2022.

    Attributes:
        out: The output directory.
        files: The names of the tables and figures in it.
        focus: The taxon of Table 5, whose validation AUC selects the best model.
        best: The name of the best network or ensemble.
        version: Its registry version.
        table4: The test scores of each network and ensemble.
        changed: The settings that differ from the paper's.
        honey: The best model's scores on labelled honey grains, if any were given.
        skipped: The files of the dataset that could not be used.
    """

    out: Path
    files: list[str]
    focus: str
    best: str
    version: int
    table4: list[ResultRow]
    changed: dict[str, object]
    honey: Evaluation | None
    skipped: list[SkippedFile]


@dataclass(frozen=True, kw_only=True)
class SlkpOlbpStudyResult:
    """The result of reproducing Wang, Wang and Wang 2021.

    Attributes:
        out: The output directory.
        files: The names of the tables in it.
        ablation: The scores of the network on each descriptor type.
        baselines: The scores of a support vector machine on each baseline histogram.
        sweep: The scores of the network for each scale factor k.
        robustness: Each method's accuracy under each simulated perturbation.
        changed: The settings that differ from the recipe's defaults.
        notes: Caveats about the dataset and the folds.
        skipped: The files of the dataset that could not be used.
    """

    out: Path
    files: list[str]
    ablation: list[ResultRow]
    baselines: list[ResultRow]
    sweep: list[ResultRow]
    robustness: list[ResultRow]
    changed: dict[str, object]
    notes: list[str]
    skipped: list[SkippedFile]


def load_experiment(name: Literal["cretan", "3d"]) -> Callable[..., Any]:
    """Import and return the `run_experiment` function of the study `name`."""
    run_experiment: Callable[..., Any] = entry_points(group="pollenlab.experiments")[name].load()
    return run_experiment
