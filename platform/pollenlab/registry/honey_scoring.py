"""Score the registered versions on the attached honey set."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.data import Dataset, load_dataset
from pollenlab.evaluation import Predictions, build_dataset_rows
from pollenlab.io import SkippedFile
from pollenlab.registry.honey_eligibility import find_unranked_reason, list_unknown_taxa
from pollenlab.registry.honey_set import HONEY_SET_LOCK_NAME, TaxonResolver, fetch_honey_set
from pollenlab.serving import Model, classify_dataset
from pollenlab.tracking import (
    HONEY_METRIC_PREFIX,
    ActiveRun,
    Project,
    RunRecord,
    RunTags,
    get_honey_predictions_file_name,
    get_honey_set_name,
    load_predictions,
    log_predictions_table,
)

_LOGGED_METRIC_NAMES = ("accuracy", "accuracy_low", "accuracy_high", "macro_f1")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HoneySetScores:
    """The attached honey set, and the score of each version on it.

    Attributes:
        grains: The number of grains in the set.
        classes: The number of grains by label.
        accuracy: The accuracy of each version that can be ranked, best first.
        unranked: For each other version, why it cannot be ranked.
        skipped: The files that were not read when the set was attached.
        unknown_taxa: The set's taxa for which the most accurate version has no class. Their grains
            count as errors.
    """

    grains: int
    classes: dict[str, int]
    accuracy: dict[int, float]
    unranked: dict[int, str]
    skipped: list[SkippedFile]
    unknown_taxa: list[str]


def score_versions(
    project: Project, load_model: Callable[[int], Model], taxa: TaxonResolver
) -> HoneySetScores | None:
    """Score the versions that have no score on the attached honey set yet, oldest first.

    Args:
        project: The project.
        load_model: Returns the model of a version number.
        taxa: Resolves synonyms.

    Returns:
        The scores of all versions, or None if no set is attached.
    """
    with project.workspace.create_lock(HONEY_SET_LOCK_NAME):
        if not (set_name := get_honey_set_name(project)):
            return None
        dataset = load_dataset(fetch_honey_set(project, set_name))
        records = _load_version_records(project)
        for version, record in records.items():
            if record.parsed_tags.honey_set != set_name:
                _log.info("Scoring version %d on the honey set", version)
                run = ActiveRun.from_run_id(project, record.run_id)
                _log_honey_scores(run, load_model(version), dataset, set_name, taxa)
                records[version] = project.get_run(run.run_id)
    accuracies, unranked_reasons = {}, {}
    for version, record in records.items():
        if reason := record.parsed_tags.unranked_reason:
            unranked_reasons[version] = reason
        else:
            accuracies[version] = record.metrics[HONEY_METRIC_PREFIX + "accuracy"]
    ranked_versions = sorted(accuracies, key=lambda version: -accuracies[version])
    unknown_taxa = []
    if ranked_versions:
        best_classes = load_predictions(project, records[ranked_versions[0]].run_id).classes
        unknown_taxa = list_unknown_taxa(dataset.classes, best_classes, taxa)
    return HoneySetScores(
        grains=len(dataset.grains),
        classes=dataset.count_classes(),
        accuracy={version: accuracies[version] for version in ranked_versions},
        unranked=unranked_reasons,
        skipped=[],
        unknown_taxa=unknown_taxa,
    )


def predict_honey_set(model: Model, dataset: Dataset, taxa: TaxonResolver) -> Predictions:
    """Return the model's Predictions table for `dataset`, under the dataset's own taxon names.

    With the same names, the tables of any two versions can be compared.
    """
    probabilities = np.array([values for _, values in classify_dataset(model, dataset)])
    classes, probabilities = _align_classes(model.metadata.classes, probabilities, dataset, taxa)
    rows = build_dataset_rows(dataset, "val").assign(condition="clean")
    return Predictions(classes, rows, probabilities)


def _load_version_records(project: Project) -> dict[int, RunRecord]:
    """Return the run of each version, oldest first. Versions of deleted runs are omitted."""
    records = {run.run_id: run for run in project.store.list_runs()}
    run_ids = {version.version: version.run_id for version in project.store.list_versions()}
    return {
        version: records[run_id] for version, run_id in sorted(run_ids.items()) if run_id in records
    }


def _log_honey_scores(
    run: ActiveRun, model: Model, dataset: Dataset, set_name: str, taxa: TaxonResolver
) -> None:
    unranked_reason = find_unranked_reason(model, dataset, taxa)
    if not unranked_reason:
        file_name = get_honey_predictions_file_name(set_name)
        predictions = _combine_member_predictions(run.project, model, dataset, file_name)
        if predictions is None:
            predictions = predict_honey_set(model, dataset, taxa)
        log_predictions_table(run, file_name, predictions)
        metrics = predictions.scores().to_metrics()
        run.log_batch({HONEY_METRIC_PREFIX + name: metrics[name] for name in _LOGGED_METRIC_NAMES})
    run.log_batch(tags=RunTags(honey_set=set_name, unranked_reason=unranked_reason).to_mlflow())


def _combine_member_predictions(
    project: Project, model: Model, dataset: Dataset, file_name: str
) -> Predictions | None:
    """Return an ensemble's table from its members' tables, or None if inference is needed."""
    if (vote := model.classifier.get_member_vote()) is None:
        return None
    # The members' tables include their size priors, but a prior must be applied after the vote.
    if any(grain.um_per_px for grain in dataset.grains) and model.members[0].has_size_prior:
        return None
    # Members are older than their ensemble, so they are already scored.
    run_ids = [member.metadata.run_id for member in model.members]
    tables = [load_predictions(project, run_id, file_name) for run_id in run_ids]
    probabilities = vote(np.stack([table.probabilities for table in tables]))
    return Predictions(
        tables[0].classes, tables[0].rows, probabilities, model.metadata.has_probabilities
    )


def _align_classes(
    model_classes: Sequence[str], probabilities: FloatArray, dataset: Dataset, taxa: TaxonResolver
) -> tuple[tuple[str, ...], FloatArray]:
    """Map `probabilities` (grains, model classes) to the union of model and dataset classes."""
    labels_by_key = {taxa.key(label): label for label in dataset.classes}
    renamed_classes = [
        name if name in dataset.classes else labels_by_key.get(taxa.key(name), name)
        for name in model_classes
    ]
    classes = sorted({*renamed_classes, *dataset.classes})
    projection = np.eye(len(classes), dtype=np.float32)[np.searchsorted(classes, renamed_classes)]
    aligned = probabilities @ projection
    # A set may use two names of one taxon. For a grain of either name, the model's class counts.
    grain_labels = np.array([grain.label for grain in dataset.grains])
    classes_by_key = {taxa.key(name): name for name in renamed_classes}
    for label in set(dataset.classes) - set(renamed_classes):
        if synonym := classes_by_key.get(taxa.key(label)):
            cells = np.ix_(grain_labels == label, np.searchsorted(classes, [label, synonym]))
            aligned[cells] = aligned[cells][:, ::-1]
    return tuple(classes), aligned
