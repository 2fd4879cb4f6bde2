"""The quantity that a search maximises. It is computed on validation grains only."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pollenlab.data import Split
from pollenlab.errors import PollenlabError
from pollenlab.recipes import Trained
from pollenlab.text import casefold_name, format_suggestion, parse_class_name

TAXON_METRICS = ("sensitivity", "auc")
METRIC_TITLES = {
    "transfer": "Simulated transfer",
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "sensitivity": "Sensitivity",
    "auc": "AUC",
}
SPEED_SUFFIX = "+speed"

_OVERALL_METRICS = ("transfer", "accuracy", "macro_f1")
_TIMED_GRAIN_COUNT = 16


def find_taxon(name: str, classes: Sequence[str]) -> str:
    """Return the entry of `classes` that `name` spells, ignoring case and separators.

    Raises:
        PollenlabError: If there is none.
    """
    for taxon in classes:
        if casefold_name(taxon) == casefold_name(parse_class_name(name)):
            return taxon
    raise PollenlabError(f"The data has no class '{name}'. {format_suggestion(name, classes)}")


@dataclass(frozen=True)
class Objective:
    """A metric, overall or of one `taxon`, and optionally inference speed as a second value."""

    metric: str
    taxon: str | None = None
    includes_speed: bool = False

    @classmethod
    def parse(cls, text: str, classes: Sequence[str]) -> Self:
        """Parse `METRIC` or `METRIC:TAXON`, with an optional `+speed`.

        Raises:
            PollenlabError: If the metric is unknown, or the taxon is not in `classes`.
        """
        text = text.strip()
        metric, _, taxon = text.removesuffix(SPEED_SUFFIX).partition(":")
        metric = metric.strip().lower()
        if metric not in (TAXON_METRICS if taxon else _OVERALL_METRICS):
            choices = ", ".join([*_OVERALL_METRICS, *(f"{name}:TAXON" for name in TAXON_METRICS)])
            raise PollenlabError(
                f"There is no objective '{text}'. Choose from {choices}, each with or without "
                f"{SPEED_SUFFIX}.",
                parameter="objective",
            )
        return cls(
            metric, find_taxon(taxon, classes) if taxon else None, text.endswith(SPEED_SUFFIX)
        )

    def __str__(self) -> str:
        text = f"{self.metric}:{self.taxon}" if self.taxon else self.metric
        return text + SPEED_SUFFIX if self.includes_speed else text

    @property
    def value_count(self) -> int:
        """The number of values that `compute_values` returns."""
        return 2 if self.includes_speed else 1

    @property
    def supports_pruning(self) -> bool:
        """Whether a recipe's intermediate scores, which are overall ones, predict the objective."""
        return not self.taxon and not self.includes_speed

    def compute_values(self, trained: Trained, split: Split) -> list[float]:
        """Return the metric and, with `includes_speed`, the grains a second on one core.

        Raises:
            PollenlabError: If `taxon` has no validation grains.
        """
        metric_value = self._compute_metric(trained)
        if self.includes_speed:
            return [metric_value, _measure_grains_per_second(trained, split)]
        return [metric_value]

    def _compute_metric(self, trained: Trained) -> float:
        if not self.taxon:
            return trained.predictions.compute_metrics()[f"val_{self.metric}"]
        for class_scores in trained.predictions.scores_by_subset["val", "clean"].per_class:
            if class_scores.taxon == self.taxon and class_scores.n:
                return float(getattr(class_scores, self.metric))
        raise PollenlabError(f"{self.taxon} has no validation grains. Add slides of this taxon.")


def _measure_grains_per_second(trained: Trained, split: Split) -> float:
    """Take the faster of two repetitions, since the first also compiles the network."""
    images = [grain.read_image_or_volume() for grain in split.dataset.grains[:_TIMED_GRAIN_COUNT]]
    durations = []
    for _ in range(2):
        start_time = time.perf_counter()
        trained.classifier.classify(images)
        durations.append(time.perf_counter() - start_time)
    return len(images) / min(durations)
