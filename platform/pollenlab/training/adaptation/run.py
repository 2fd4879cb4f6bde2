"""Run an adaptation as a tracked run, and register the adapted model."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from pollenlab.data import RunDatasetDocument
from pollenlab.errors import PollenlabError
from pollenlab.evaluation import PERTURBATION_VERSION, calibrate_sets
from pollenlab.io import SkippedFile
from pollenlab.registry import find_version, load_holdout_keys
from pollenlab.serving import Model, TrainingSetIndex
from pollenlab.text import casefold_name, format_names
from pollenlab.tracking import (
    ADAPTED_RECIPE,
    DATASET_FILE_NAME,
    PARENT_PREDICTIONS_FILE_NAME,
    ActiveRun,
    LineageParams,
    Project,
    RunTags,
    load_run_tags,
    log_model,
    log_predictions,
    log_predictions_table,
    start_run,
)
from pollenlab.training.adaptation.cross_validation import (
    FittedAdapter,
    fit_adapter,
    get_base_model,
)
from pollenlab.training.adaptation.debris import (
    MIN_POLLEN_COUNT,
    embed_examples,
    select_debris_examples,
)
from pollenlab.training.adaptation.features import AdaptationExample, extract_adaptation_features
from pollenlab.training.code_version import compute_code_version

_MIN_EXAMPLE_COUNT = 2
_DEBRIS_NAME = "debris"


@dataclass(frozen=True, kw_only=True)
class Adaptation:
    """The result of an adaptation.

    Attributes:
        run_id: The MLflow run.
        version: The registered version of the adapted model.
        parent: The version that was adapted.
        grains: The number of labelled grains that were used.
        new_taxa: The classes that the parent does not have.
        before: The parent's accuracy on those grains.
        after: The cross-validated accuracy on the same grains.
        metrics: All logged metrics.
        notes: Caveats about the data and the scores.
        skipped: The files that could not be read.
        simulated: Whether the parent was trained on simulated images.
    """

    run_id: str
    version: int
    parent: int
    grains: int
    new_taxa: list[str]
    before: float
    after: float
    metrics: dict[str, float]
    notes: list[str]
    skipped: list[SkippedFile]
    simulated: bool


def adapt_model(
    project: Project,
    parent: Model,
    examples: Sequence[AdaptationExample],
    source: str,
    get_taxon_key: Callable[[str], str],
    skipped: Sequence[SkippedFile] = (),
    withdrawn_ids: Collection[str] = (),
    unreviewed_examples: Sequence[AdaptationExample] = (),
) -> Adaptation:
    """Adapt `parent` to `examples`, and register the result without promoting it.

    Args:
        project: The project that has `parent`.
        parent: A registered model.
        examples: The labelled grains. Those of the honey set are left out.
        source: The name of the data, for the run's tags.
        get_taxon_key: Returns the same key for all names of one taxon.
        skipped: Unreadable files, to include in the result.
        withdrawn_ids: Grains that the new version must not inherit from `parent`.
        unreviewed_examples: The samples' other grains, which must not be learned as debris.

    Raises:
        PollenlabError: `parent` is an export, or too few examples are usable.
    """
    if parent.version is None:
        raise PollenlabError(
            "Only a registered version can be adapted, not an export.", parameter="model"
        )
    examples, notes = _select_examples(project, parent, examples, get_taxon_key)
    labels = (*parent.metadata.classes, *(example.label for example in examples))
    debris_key = get_taxon_key(_DEBRIS_NAME)
    debris_label = next((label for label in labels if get_taxon_key(label) == debris_key), "")
    if debris_label:
        examples, unreviewed_examples = _select_debris(
            examples, unreviewed_examples, debris_label, notes
        )
    else:
        unreviewed_examples = ()
    dataset_version = _hash_examples(examples)
    tags = _build_tags(project, parent, source, dataset_version)
    with start_run(project, f"version {parent.version} adapted", tags.to_mlflow()) as run:
        lineage = LineageParams(parent_version=parent.version).to_mlflow()
        run.log_batch(params={**lineage, "grains": len(examples)})
        base = get_base_model(parent)
        features = extract_adaptation_features(base, examples)
        ids = [example.id for example in examples]
        if overlap_count := parent.match_training_grains(ids, features.thumbnails).sum():
            notes.append(
                f"{overlap_count} of the grains are in the model's training set, so the scores "
                "are probably too high."
            )
        adapter = fit_adapter(
            parent,
            features,
            withdrawn_ids,
            debris_label=debris_label,
            unlabeled_pollen=embed_examples(base, unreviewed_examples),
        )
        metrics = _log_scores(run, adapter, notes)

        source_names = (example.source_name for example in examples)
        training_index = TrainingSetIndex.from_grains(ids, features.thumbnails, source_names)
        if base is parent:
            base_uri = find_version(project, parent.version).source
        else:
            (base_uri,) = parent.metadata.member_uris
            training_index = TrainingSetIndex.load(parent.directory) + training_index
        metadata = replace(
            parent.metadata,
            classes=adapter.after.classes,
            recipe=ADAPTED_RECIPE,
            run_id=run.run_id,
            dataset_version=dataset_version,
            unknown_threshold=0.0,
            is_refitted=True,
            has_probabilities=True,
            member_uris=(base_uri,),
        )
        parts = training_index, adapter.added_embeddings, calibrate_sets(adapter.after)
        log_model(run, metadata, adapter.classifier, *parts)
        version = run.register_model()
    if not adapter.has_sample_folds:
        notes.append(
            "The grains are not from two or more known samples, so the gain is probably "
            "overestimated."
        )
    return Adaptation(
        run_id=run.run_id,
        version=version,
        parent=parent.version,
        grains=len(examples),
        new_taxa=sorted(set(metadata.classes) - set(parent.metadata.classes)),
        before=metrics["before_accuracy"],
        after=metrics["val_accuracy"],
        metrics=metrics,
        notes=notes,
        skipped=list(skipped),
        simulated=metadata.is_simulated,
    )


def _select_examples(
    project: Project,
    parent: Model,
    examples: Sequence[AdaptationExample],
    get_taxon_key: Callable[[str], str],
) -> tuple[list[AdaptationExample], list[str]]:
    """Return the distinct examples outside the honey set, with the model's labels, and notes."""
    classes = parent.metadata.classes
    names_by_key = {get_taxon_key(name): name for name in reversed(classes)}

    def resolve_label(label: str) -> str:
        return label if label in classes else names_by_key.setdefault(get_taxon_key(label), label)

    holdout_keys = load_holdout_keys(project)
    eligible = [
        example
        for example in examples
        if holdout_keys.isdisjoint((example.id, casefold_name(example.source_name)))
    ]
    examples_by_id = {
        example.id: replace(example, label=resolve_label(example.label)) for example in eligible
    }
    if len(examples_by_id) < _MIN_EXAMPLE_COUNT:
        raise PollenlabError(
            f"Adaptation needs at least {_MIN_EXAMPLE_COUNT} labelled grains outside the project's "
            f"honey set, but got {len(examples_by_id)}. Review some grains, or give a directory "
            "with a subdirectory for each taxon."
        )
    notes = []
    if excluded_count := len(examples) - len(eligible):
        notes.append(f"{excluded_count} grains of the honey set or its samples were left out.")
    resolved_labels = {example.label: resolve_label(example.label) for example in examples}
    if renames := sorted(f"{old} as {new}" for old, new in resolved_labels.items() if old != new):
        notes.append(f"Read {format_names(renames)}.")
    return list(examples_by_id.values()), notes


def _select_debris(
    examples: Sequence[AdaptationExample],
    unreviewed_examples: Sequence[AdaptationExample],
    debris_label: str,
    notes: list[str],
) -> tuple[list[AdaptationExample], list[AdaptationExample]]:
    """Call `select_debris_examples`, and add a note on the debris that it leaves out."""
    selected, contrast_examples = select_debris_examples(
        examples, unreviewed_examples, debris_label
    )
    if omitted_count := len(examples) - len(selected):
        note = (
            f"{omitted_count} pieces of debris were left out, because their sample or slide has "
            f"fewer than {MIN_POLLEN_COUNT} grains. The model would learn its pollen as debris too."
        )
        if len(selected) < _MIN_EXAMPLE_COUNT:
            raise PollenlabError(f"{note} Add pollen of the same preparation.")
        notes.append(note)
    return selected, contrast_examples


def _hash_examples(examples: Sequence[AdaptationExample]) -> str:
    lines = sorted(f"{example.id} {example.label} {example.slide}" for example in examples)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _build_tags(project: Project, parent: Model, source: str, dataset_version: str) -> RunTags:
    parent_tags = load_run_tags(project, parent.metadata.run_id)
    return RunTags(
        recipe=ADAPTED_RECIPE,
        parent_version=parent.version,
        dataset=source,
        dataset_version=dataset_version,
        dimensions=parent.metadata.dimensions,
        is_simulated=parent.metadata.is_simulated,
        is_pretrained=parent_tags.is_pretrained,
        is_refitted=True,
        abbreviation="a",
        stress_version=PERTURBATION_VERSION,
        code_version=compute_code_version("pollenlab"),
    )


def _log_scores(run: ActiveRun, adapter: FittedAdapter, notes: list[str]) -> dict[str, float]:
    """Log the predictions and metrics from before and after, and return the metrics."""
    run.log_batch(tags=RunTags(has_slides=adapter.has_sample_folds).to_mlflow())
    document = RunDatasetDocument(notes=tuple(notes)).model_dump(exclude_unset=True)
    metrics = log_predictions(run, adapter.after, {DATASET_FILE_NAME: document})
    log_predictions_table(run, PARENT_PREDICTIONS_FILE_NAME, adapter.before)
    parent_metrics = adapter.before.compute_metrics()
    for name in ("accuracy", "transfer"):
        metrics[f"before_{name}"] = parent_metrics[f"val_{name}"]
    run.log_batch(metrics)
    return metrics
