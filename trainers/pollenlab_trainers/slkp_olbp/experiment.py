"""Run the paper's whole study: the ablation, the sweep of k, the baselines and the robustness test.

Its networks are not logged as runs, so no score on random folds reaches the leaderboard.
"""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.data import Dataset, Split
from pollenlab.descriptors3d import DescriptorExtractor, DescriptorType
from pollenlab.errors import PollenlabError
from pollenlab.experiments import SlkpOlbpStudyResult
from pollenlab.recipes import Recipe, Settings, find_recipe
from pollenlab.system import map_batches, open_progress_bar
from pollenlab.tracking import Project
from pollenlab_trainers.result_tables import write_result_table
from pollenlab_trainers.slkp_olbp.folds import FoldScheme, create_fold_schemes
from pollenlab_trainers.slkp_olbp.methods import (
    NO_LABEL,
    EvaluatedMethod,
    evaluate_baselines,
    evaluate_network,
)
from pollenlab_trainers.slkp_olbp.perturbations import PERTURBATIONS, apply_perturbation
from pollenlab_trainers.slkp_olbp.tables import (
    build_class_table,
    build_overall_table,
    build_robustness_table,
)

_BLOCK_SIZES = (2, 3, 4, 5, 6)
_REDUCED_BLOCK_SIZES = (3, 6)
_REDUCED_SETTINGS = {"size": 72, "epochs": 3}
# The study does its own cross-validation.
_FIXED_SETTINGS = {"folds": 1, "refit": False}
_TIMED_GRAIN_COUNT = 15


def run_experiment(
    project: Project,
    split: Split,
    output_directory: Path,
    settings: Mapping[str, object],
    *,
    reduced: bool,
    fold_count: int,
) -> SlkpOlbpStudyResult:
    """Cross-validate each method over all grains, and write the tables.

    A network that is already in the workspace's cache is not fitted again.

    Args:
        project: Provides the cache directory.
        split: Provides the dataset. Its subsets are not used.
        output_directory: Where the tables are written.
        settings: Settings of the slkp-olbp recipe, for all networks.
        reduced: Use a coarser grid, fewer epochs and two values of k. `settings` takes precedence.
        fold_count: The number of cross-validation folds.

    Raises:
        PollenlabError: A setting is invalid or is one that the study sets, or there are too few
            grains for `fold_count`.
    """
    dataset, recipe = split.dataset, find_recipe("slkp-olbp", split.dataset.dimensions)
    if reduced:
        settings = {**_REDUCED_SETTINGS, **settings}
    block_sizes = _REDUCED_BLOCK_SIZES if reduced else _BLOCK_SIZES
    ablation_settings, sweep_settings = _plan_variants(recipe, settings, block_sizes)
    schemes = create_fold_schemes(dataset, fold_count)
    output_directory.mkdir(parents=True, exist_ok=True)

    variants = list(dict.fromkeys([*ablation_settings, *sweep_settings]))
    fit_count = len(variants) * sum(len(scheme.scored_folds) for scheme in schemes)
    with open_progress_bar("Networks", fit_count, "fits") as progress_bar:
        networks = {
            variant: evaluate_network(
                dataset,
                schemes,
                recipe,
                variant,
                cache_directory=project.workspace.cache_directory,
                on_fit=progress_bar.update,
            )
            for variant in variants
        }
    ablation = [networks[variant] for variant in ablation_settings]
    sweep = [networks[variant] for variant in sweep_settings]
    baselines = evaluate_baselines(dataset, schemes, ablation[-1].parameters)
    latencies = {
        method: _measure_latency_seconds(dataset, schemes[0], method)
        for method in [*networks.values(), *baselines]
    }
    methods = [*ablation, *baselines]
    perturbed_labels = _predict_perturbed_labels(dataset, schemes, methods)

    tables = {
        "ablation": build_overall_table(dataset, ablation, latencies),
        "baselines": build_overall_table(dataset, baselines, latencies),
        "sweep": build_overall_table(dataset, sweep, latencies),
        "robustness": build_robustness_table(dataset, schemes, methods, perturbed_labels),
        "classes": build_class_table(dataset, methods),
    }
    file_names = [
        write_result_table(output_directory / f"{name}.csv", rows) for name, rows in tables.items()
    ]
    return SlkpOlbpStudyResult(
        out=output_directory,
        files=file_names,
        ablation=tables["ablation"],
        baselines=tables["baselines"],
        sweep=tables["sweep"],
        robustness=tables["robustness"],
        changed=recipe.parse_settings(settings).model_dump(mode="json", exclude_defaults=True),
        notes=_list_notes(dataset, schemes),
        skipped=list(dataset.skipped),
    )


def _plan_variants(
    recipe: Recipe, settings: Mapping[str, object], block_sizes: Sequence[int]
) -> tuple[list[Settings], list[Settings]]:
    """Return the validated settings of each network of the ablation, and of the sweep."""
    if "folds" in settings:
        raise PollenlabError(
            "The study sets the recipe setting folds itself. Use the study's own folds parameter."
        )
    if reserved_names := sorted(settings.keys() & {"features", *_FIXED_SETTINGS}):
        raise PollenlabError(
            f"The study sets {' and '.join(reserved_names)} itself. Remove this from the settings."
        )
    common = {**settings, **_FIXED_SETTINGS}
    ablation = [
        recipe.parse_settings({**common, "features": descriptor_type})
        for descriptor_type in get_args(DescriptorType)
    ]
    sweep_values = sorted({*block_sizes, ablation[0].model_dump()["k"]})
    return ablation, [recipe.parse_settings({**common, "k": value}) for value in sweep_values]


def _measure_latency_seconds(
    dataset: Dataset, scheme: FoldScheme, method: EvaluatedMethod
) -> float:
    """Return the median time from a grain's file to its label, with the model loaded."""

    def time_prediction(index: int) -> float:
        start_time = time.perf_counter()
        extractor = DescriptorExtractor(dataset.grains[index].read_volume(), method.parameters)
        method.predict_label(method.extract_descriptor(extractor), scheme, index)
        return time.perf_counter() - start_time

    first_fold_mask = scheme.assignments == scheme.scored_folds[0]
    indices = np.flatnonzero(first_fold_mask)[:_TIMED_GRAIN_COUNT].tolist()
    time_prediction(indices[0])  # Loads the model.
    return float(np.median([time_prediction(index) for index in indices]))


def _predict_perturbed_labels(
    dataset: Dataset, schemes: Sequence[FoldScheme], methods: Sequence[EvaluatedMethod]
) -> IntArray:
    """Return class indices of shape (grain, perturbation, method, scheme)."""

    def predict_grain(index: int) -> IntArray:
        labels = np.full((len(PERTURBATIONS), len(methods), len(schemes)), NO_LABEL)
        grain = dataset.grains[index]
        stack = grain.read_volume()
        for name, labels_by_method in zip(PERTURBATIONS, labels, strict=True):
            # The methods' parameters differ only in descriptor type, so they share an extractor.
            perturbed = apply_perturbation(stack, name, grain.id)
            extractor = DescriptorExtractor(perturbed, methods[0].parameters)
            for method, labels_by_scheme in zip(methods, labels_by_method, strict=True):
                descriptor = method.extract_descriptor(extractor)
                for position, scheme in enumerate(schemes):
                    if scheme.scored_mask[index]:
                        labels_by_scheme[position] = method.predict_label(descriptor, scheme, index)
        return labels

    def predict_batch(indices: Sequence[int]) -> IntArray:
        return np.stack([predict_grain(index) for index in indices])

    batches = map_batches(predict_batch, range(len(dataset.grains)), "Robustness", batch_size=2)
    return np.concatenate(list(batches))


def _list_notes(dataset: Dataset, schemes: Sequence[FoldScheme]) -> list[str]:
    notes = [
        *dataset.notes,
        "With random folds, training and scored grains may come from the same slide, so those "
        "scores are probably too high.",
    ]
    if not dataset.has_slides:
        notes.append("Not every grain has a slide, so there are no folds by slide.")
    for scheme in schemes:
        unscored = sorted({dataset.classes[label] for label in dataset.labels[~scheme.scored_mask]})
        if unscored:
            notes.append(
                f"Too few slides or grains for folds {scheme.name}: {', '.join(unscored)}."
            )
    return notes
