"""Decide whether replacing the champion needs a reason."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pollenlab.evaluation import ClassChange, Comparison
from pollenlab.registry.comparison import RunComparison, compare_runs
from pollenlab.registry.versions import find_version
from pollenlab.text import format_names
from pollenlab.tracking import Project, get_champion_version, load_run_tags

MIN_CORRECT_HONEY_COUNT = 30
"""A honey set on which fewer grains are labelled correctly cannot justify a promotion alone."""


@dataclass(frozen=True)
class PromotionCheck:
    """A challenger compared with the champion.

    Attributes:
        version: The challenger.
        champion: The champion, or None if there is none.
        comparison: The scores of both on the same grains, or None if they cannot be compared.
        objection: Why promoting `version` needs a reason, or None if it needs none.
        changes: The differences by class.
    """

    version: int
    champion: int | None
    comparison: Comparison | None
    objection: str | None
    changes: Sequence[ClassChange] = ()


def check_promotion(project: Project, reference: int | str) -> PromotionCheck:
    """Compare the version with the number or alias `reference` with the champion."""
    challenger = find_version(project, reference)
    version, champion_version = challenger.version, get_champion_version(project)
    if champion_version is None or champion_version == version:
        return PromotionCheck(version, champion_version, comparison=None, objection=None)
    champion = find_version(project, champion_version)
    compare_with_champion = partial(compare_runs, project, challenger.run_id, champion.run_id)
    result = compare_with_champion()
    objection = find_blocking_reason(result, partial(compare_with_champion, use_honey_set=False))
    # Any model of real pollen may replace a champion that was trained on simulated data.
    if (
        load_run_tags(project, champion.run_id).is_simulated
        and not load_run_tags(project, challenger.run_id).is_simulated
    ):
        objection = None
    return PromotionCheck(
        version=version,
        champion=champion_version,
        comparison=None if result.missing_classes else result.comparison,
        objection=objection,
        changes=result.class_changes,
    )


def find_blocking_reason(
    result: RunComparison, compare_on_validation: Callable[[], RunComparison]
) -> str | None:
    """Return why the challenger needs a reason, or None if it needs none.

    Args:
        result: The challenger against the champion, on the honey set if both are scored on it.
        compare_on_validation: Compares the two on validation grains. It is called when the honey
            set shows the challenger to be neither better nor worse.
    """
    if result.missing_classes:
        return f"it was not trained on {format_names(result.missing_classes)}"
    if (comparison := result.comparison) is None:
        return result.incomparable_reason
    regression = _describe_regression(comparison)
    if regression or not comparison.on_honey or comparison.accuracy.verdict == "better":
        return regression
    validation, honey_accuracy = compare_on_validation(), comparison.accuracy
    correct_count = round(honey_accuracy.challenger * honey_accuracy.plain_count)
    if validation.comparison:
        reason = _describe_regression(validation.comparison)
    elif honey_accuracy.difference > 0 and correct_count >= MIN_CORRECT_HONEY_COUNT:
        reason = None
    else:
        reason = validation.incomparable_reason
    return f"the honey set does not show that it is better, and {reason}" if reason else None


def _describe_regression(comparison: Comparison) -> str | None:
    if (difference := comparison.find_regression()) is None:
        return None
    if comparison.on_honey:
        score_name, source = "accuracy", "of the honey set"
    else:
        score_name = "simulated transfer" if difference is comparison.transfer else "accuracy"
        source = "that both were validated on"
    text = (
        f"its {score_name} is {difference.challenger:.1%} against {difference.champion:.1%} on "
        f"{difference.format_counts()} {source} ({difference.format_p_value()}"
    )
    if difference.verdict != "worse":
        return f"{text}: it could be chance, but the loss is large)"
    worse_taxa = [row.taxon for row in comparison.worse_classes]
    return f"{text}), and it is worse on {format_names(worse_taxa)}" if worse_taxa else f"{text})"
