"""Run the paper's whole study: four networks, their ensembles, and the tables."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pollenlab.data import Dataset, Split
from pollenlab.errors import PollenlabError
from pollenlab.evaluation import Evaluation, compute_validation_scores
from pollenlab.experiments import CretanStudyResult
from pollenlab.recipes import find_recipe
from pollenlab.search import find_taxon
from pollenlab.system import list_visible_gpus
from pollenlab.text import casefold_name, format_suggestion
from pollenlab.tracking import Project, RunTags, load_leaderboard, load_predictions
from pollenlab.training import TrainingSpec, register_ensembles, train_model
from pollenlab_trainers.cretan.tables import StudyModel, write_honey_results, write_study_results


class _StudyNetwork(NamedTuple):
    table_name: str
    multiply_adds_per_pixel: int


_NETWORKS = {
    "xception": _StudyNetwork("xception", 94_000),
    "inception-resnet-v2": _StudyNetwork("inception_resnet", 147_000),
    "inception-v3": _StudyNetwork("inception", 64_000),
    "resnet50": _StudyNetwork("resnet", 82_000),
}
# The specs differ only in backbone and weights. This one has the recipe's default backbone.
_REFERENCE_BACKBONE = "resnet50"
_REDUCED_SETTINGS = {
    "size": 128,
    "trained_stages": 0,
    "batch_size": 32,
    "epochs": 30,
    "dropout": 0.2,
}
_PAPER_FOCUS_TAXON = "thymbra"
_BENCHMARK_MATRIX_SIZE, _BENCHMARK_REPEAT_COUNT = 1500, 3
# Convolutions reach about this fraction of the speed of a large matrix product.
_CONVOLUTION_EFFICIENCY = 0.5

_logger = logging.getLogger("pollenlab.trainers")


def run_experiment(
    project: Project,
    split: Split,
    output_directory: Path,
    settings: Mapping[str, object],
    *,
    reduced: bool,
    weights: Mapping[str, str],
    focus: str | None,
    evaluate_on_honey: Callable[[int], Evaluation] | None,
    confirm: Callable[[float], object],
) -> CretanStudyResult:
    """Train and register the study's models, and write its tables and figures.

    A network that is already registered with the same data and settings is not trained again.

    Args:
        project: Where the runs are logged.
        split: The dataset's stored split.
        output_directory: Where the tables and figures are written.
        settings: Settings of the cretan recipe, for all four networks.
        reduced: Train only the heads, on small inputs. `settings` takes precedence.
        weights: The `weights` setting for single backbones, by backbone name.
        focus: The taxon of Table 5. None selects Thymbra, or else the first class.
        evaluate_on_honey: Scores a registry version on labelled honey grains (section 4.2).
        confirm: Without a GPU, gets the estimated maximum duration in hours. It may raise to
            cancel.

    Raises:
        PollenlabError: A setting or a backbone's weights are invalid, or the focus taxon has no
            test grains. All of these are checked before any training.
    """
    specs = _create_specs(
        split, {**_REDUCED_SETTINGS, **settings} if reduced else settings, weights
    )
    focus = _choose_focus_taxon(split.dataset, focus)
    if not _has_usable_gpu():
        confirm(_estimate_cpu_hours(specs))
    _check_preconditions(specs, focus)

    models = _register_models(project, specs)
    best = max(models, key=lambda model: _compute_selection_key(model, focus))
    changed_settings = specs[_REFERENCE_BACKBONE].settings.model_dump(
        mode="json", exclude_defaults=True, exclude={"weights"}
    )
    output_directory.mkdir(parents=True, exist_ok=True)
    table4, file_names = write_study_results(
        output_directory, models, best, focus, changed_settings
    )
    honey_evaluation = None
    if evaluate_on_honey:
        honey_evaluation = evaluate_on_honey(best.version)
        file_names += write_honey_results(output_directory, best, honey_evaluation)
    return CretanStudyResult(
        out=output_directory,
        files=file_names,
        focus=focus,
        best=best.name,
        version=best.version,
        table4=table4,
        changed=changed_settings,
        honey=honey_evaluation,
        skipped=list(split.dataset.skipped),
    )


def _create_specs(
    split: Split, settings: Mapping[str, object], weights: Mapping[str, str]
) -> dict[str, TrainingSpec]:
    if "backbone" in settings:
        raise PollenlabError("The study trains all four backbones, so backbone cannot be set.")
    if unknown_names := sorted(weights.keys() - _NETWORKS.keys()):
        name = unknown_names[0]
        raise PollenlabError(
            f"The study has no backbone '{name}'. {format_suggestion(name, _NETWORKS)}",
            parameter="weights",
        )
    recipe, specs = find_recipe("cretan"), {}
    for name in _NETWORKS:
        values = {**settings, "backbone": name}
        if name in weights:
            values["weights"] = weights[name]
        specs[name] = TrainingSpec(split, recipe, recipe.parse_settings(values))
    return specs


def _choose_focus_taxon(dataset: Dataset, focus: str | None) -> str:
    if focus:
        return find_taxon(focus, dataset.classes)
    matches = (name for name in dataset.classes if casefold_name(name) == _PAPER_FOCUS_TAXON)
    return next(matches, dataset.classes[0])


def _has_usable_gpu() -> bool:
    if not list_visible_gpus():  # Avoids the slow import of Keras.
        return False
    from pollenlab_trainers.fit.device import find_device

    return find_device().gpu_count > 0


def _estimate_cpu_hours(specs: Mapping[str, TrainingSpec]) -> float:
    """Return a rough upper bound, from the operation count and a timed matrix product."""
    matrix = np.ones((_BENCHMARK_MATRIX_SIZE, _BENCHMARK_MATRIX_SIZE), np.float32)
    start_time = time.perf_counter()
    for _ in range(_BENCHMARK_REPEAT_COUNT):
        matrix @ matrix
    seconds_per_product = (time.perf_counter() - start_time) / _BENCHMARK_REPEAT_COUNT
    operations_per_second = _CONVOLUTION_EFFICIENCY * len(matrix) ** 3 / seconds_per_product
    operation_count = 0.0
    for name, spec in specs.items():
        settings = spec.settings.model_dump()
        if settings["trained_stages"]:  # A training step costs three forward passes.
            training_pass_count = 3 * settings["epochs"] * settings["repeats"]
        else:
            training_pass_count = 1 + settings["cached_copies"]
        # Each test grain is predicted twice: unmodified and perturbed.
        test_fraction = settings["test_share"]
        passes_per_grain = (1 - test_fraction) * training_pass_count + 2 * test_fraction
        pixel_count = len(spec.split.subsets) * passes_per_grain * settings["size"] ** 2
        operation_count += pixel_count * _NETWORKS[name].multiply_adds_per_pixel
    return operation_count / operations_per_second / 3600


def _check_preconditions(specs: Mapping[str, TrainingSpec], focus: str) -> None:
    reference = specs[_REFERENCE_BACKBONE]
    settings = reference.settings.model_dump()
    split = reference.split.with_test_fraction(settings["test_share"], settings["val_share"])
    if not split.test_mask.any():
        raise PollenlabError("The tables need a test set. Add a test directory, or more slides.")
    if split.dataset.classes.index(focus) not in split.dataset.labels[split.test_mask]:
        raise PollenlabError(
            f"The focus taxon {focus} has no test grains. Choose another class.", parameter="focus"
        )
    for name, spec in specs.items():
        try:
            spec.settings.fetch_requirements()
        except PollenlabError as error:
            raise PollenlabError(
                f"{error} This study takes weights by backbone, such as {name}=none.",
                parameter="weights",
            ) from error


def _register_models(project: Project, specs: Mapping[str, TrainingSpec]) -> list[StudyModel]:
    """Return the ensembles and then the networks, each sorted by name, as in Table 4."""
    network_versions = {
        _NETWORKS[name].table_name: _find_or_train_version(project, name, spec)
        for name, spec in specs.items()
    }
    ensembles = register_ensembles(project, list(network_versions.values()), None)
    named_versions = sorted((run.name, run.version) for run in ensembles)
    named_versions += sorted(network_versions.items())
    runs = {run.version: run for run in load_leaderboard(project)}
    return [
        StudyModel(
            name=name,
            version=version,
            flags=runs[version].marks,
            predictions=load_predictions(project, runs[version].run_id),
        )
        for name, version in named_versions
    ]


def _find_or_train_version(project: Project, backbone_name: str, spec: TrainingSpec) -> int:
    if existing := project.find_version_by_run_tag(RunTags.get_key("task_key"), spec.key):
        _logger.info("%s is already trained, as version %s", backbone_name, existing.version)
        return int(existing.version)
    _logger.info("Training %s", backbone_name)
    return train_model(project, spec).version


def _compute_selection_key(model: StudyModel, focus: str) -> tuple[float, ...]:
    """Apply the paper's rule, the focus taxon's AUC, but to the validation grains."""
    predictions = model.predictions
    class_scores = predictions.scores_by_subset["val", "clean"].per_class
    auc = next((scores.auc for scores in class_scores if scores.taxon == focus), None)
    validation_scores = compute_validation_scores(predictions.select("val"))
    return predictions.has_probabilities, auc or 0.0, *validation_scores
