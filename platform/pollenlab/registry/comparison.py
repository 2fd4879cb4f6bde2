"""Compare two runs on grains that were held out from both."""

from dataclasses import dataclass

from pollenlab.evaluation import (
    ClassChange,
    Comparison,
    Predictions,
    compare_predictions,
    drop_perturbed_rows,
    has_sufficient_overlap,
    list_class_changes,
    select_shared_validation,
)
from pollenlab.registry.versions import find_version
from pollenlab.tracking import (
    PARENT_PREDICTIONS_FILE_NAME,
    Project,
    get_champion_version,
    get_honey_predictions_file_name,
    get_honey_set_name,
    load_predictions,
    load_run_tags,
)


@dataclass(frozen=True)
class RunComparison:
    """A run compared with a baseline run.

    Attributes:
        comparison: The scores of both on the same grains, or None if they cannot be compared.
        incomparable_reason: Why `comparison` is None.
        class_changes: The differences by class.
        missing_classes: The baseline's classes that the run was not trained on.
    """

    comparison: Comparison | None
    incomparable_reason: str | None
    class_changes: list[ClassChange]
    missing_classes: list[str]


def compare_runs(
    project: Project, run_id: str, baseline_run_id: str, use_honey_set: bool = True
) -> RunComparison:
    """Compare a run with a baseline run.

    They are compared on the honey set if `use_honey_set` is true and both are scored on it, and
    otherwise on the validation grains that they share.
    """
    classes = load_predictions(project, run_id).classes
    baseline_classes = load_predictions(project, baseline_run_id).classes
    missing_classes = sorted(set(baseline_classes) - set(classes))
    honey_tables = _load_honey_tables(project, run_id, baseline_run_id) if use_honey_set else None
    is_on_honey_set = honey_tables is not None
    table, baseline_table = honey_tables or (
        _load_validation_table(project, run_id, baseline_run_id),
        _load_validation_table(project, baseline_run_id, run_id),
    )
    tags, baseline_tags = load_run_tags(project, run_id), load_run_tags(project, baseline_run_id)
    if tags.stress_version != baseline_tags.stress_version:
        table, baseline_table = map(drop_perturbed_rows, (table, baseline_table))
    if table.has_slides != baseline_table.has_slides:
        subject = "the baseline's scores" if table.has_slides else "its scores"
        reason = f"{subject} are same-slide, and cannot be compared with scores on unseen slides"
        return RunComparison(None, reason, [], missing_classes)
    shared, shared_baseline = select_shared_validation(table, baseline_table)
    if not (
        is_on_honey_set
        or has_sufficient_overlap(shared, table)
        or has_sufficient_overlap(shared, baseline_table)
    ):
        reason = "the two runs were validated on different grains"
        return RunComparison(None, reason, [], missing_classes)
    return RunComparison(
        comparison=compare_predictions(shared, shared_baseline, is_on_honey_set),
        incomparable_reason=None,
        class_changes=list_class_changes(shared, shared_baseline),
        missing_classes=missing_classes,
    )


def needs_honey_score(project: Project, reference: int | str) -> bool:
    """Return whether this version or the champion is yet to be scored on the attached honey set."""
    if not (honey_set := get_honey_set_name(project)):
        return False
    references = filter(None, (reference, get_champion_version(project)))
    run_ids = (find_version(project, reference).run_id for reference in references)
    return any(load_run_tags(project, run_id).honey_set != honey_set for run_id in run_ids)


def _load_honey_tables(project: Project, *run_ids: str) -> list[Predictions] | None:
    """Return the runs' tables for the attached honey set, or None if it cannot compare them."""
    honey_set = get_honey_set_name(project)
    if not all(load_run_tags(project, run_id).is_scored_on(honey_set) for run_id in run_ids):
        return None
    file_name = get_honey_predictions_file_name(honey_set)
    tables = [load_predictions(project, run_id, file_name) for run_id in run_ids]
    # Accuracies that are all 0% give no information.
    return tables if any(table.is_correct.any() for table in tables) else None


def _load_validation_table(project: Project, run_id: str, other_run_id: str) -> Predictions:
    """Return the run's own table or, against its adaptation, its table for the adaptation data."""
    if parent_version := load_run_tags(project, other_run_id).parent_version:
        parent = project.store.find_version(parent_version)
        if parent and parent.run_id == run_id:
            return load_predictions(project, other_run_id, PARENT_PREDICTIONS_FILE_NAME)
    return load_predictions(project, run_id)
