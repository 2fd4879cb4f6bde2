"""Train the frozen recipe: embeddings, cross-validation, calibration, and the final heads."""

import time
from dataclasses import replace

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.data import Split
from pollenlab.evaluation import Condition, Predictions
from pollenlab.recipes import Trained, TrainingContext
from pollenlab.serving import (
    Branch,
    DebrisAwareClassifier,
    FusionParameters,
    HeadOutput,
    HoldoutPlan,
    KernelRidgeClassifier,
)
from pollenlab.system import map_blas_tasks
from pollenlab_trainers.backbones.update_provenance import describe_overlap, describe_weights
from pollenlab_trainers.encoders.selection import select_backbone
from pollenlab_trainers.frozen.branch_trainer import BranchTrainer
from pollenlab_trainers.frozen.calibration import (
    HoldoutOutputs,
    create_initial_fusion,
    fit_cascade,
    fit_fusion,
    fit_gray_thresholds,
    fit_unknown_thresholds,
)
from pollenlab_trainers.frozen.embedding import embed_dataset, plan_branches
from pollenlab_trainers.frozen.settings import FrozenSettings, HeadSettings

# With fewer validation grains, the unknown thresholds come from the folds alone.
_MIN_CALIBRATION_GRAIN_COUNT = 8


def build(job: TrainingContext, settings: HeadSettings) -> Trained:
    """Train a kernel ridge classifier on the features of a frozen backbone.

    Args:
        job: The split, the directories and the progress callback.
        settings: `FrozenSettings` for images, or `StackSettings` for stacks.

    Returns:
        The classifier, with out-of-fold predictions for the grains outside the test set. Unless
        `job.is_validation_only`, the predictions include the test set.

    Raises:
        PollenlabError: The backbone's weights cannot be found or converted.
    """
    split, start_time = job.split, time.perf_counter()
    settings, backbone, weights = select_backbone(settings)
    requests = plan_branches(settings, weights, len(split.subsets))
    trainers = [
        BranchTrainer(
            split,
            branch.views[0],
            embeddings,
            settings.get_ridge(branch.views[0].preprocessor.kind),
        )
        for branch, embeddings in zip(requests, embed_dataset(job, requests, settings), strict=True)
    ]
    features_end_time = time.perf_counter()

    folds, train_mask = split.assign_folds(settings.folds), ~split.test_mask
    validation_mask = train_mask & split.scored_mask
    for step, fold in enumerate(np.unique(folds[train_mask]), start=1):
        branches = _fit_branches(trainers, train_mask & (folds != fold), folds == fold)
        job.report(step, *_score_folds(split, trainers, validation_mask & (folds <= fold)))
    fold_outputs = _collect_outputs(trainers, validation_mask)
    fold_labels = split.dataset.labels[validation_mask]
    fusion = fit_fusion(fold_outputs, fold_labels)
    if isinstance(settings, FrozenSettings):
        fusion = replace(fusion, color_range=settings.colour_range)

    predicted_mask = train_mask
    if not job.is_validation_only:
        branches = _fit_branches(trainers, train_mask, split.test_mask)
        predicted_mask = np.ones_like(train_mask)
        if settings.refit:
            train_mask = np.ones_like(train_mask)
            branches = _fit_branches(trainers, train_mask, ~train_mask)
    # This must precede `_predict_validation_halves`, which overwrites the out-of-fold outputs.
    probabilities = _compute_probabilities(split, trainers, fusion, predicted_mask)
    final_outputs = fold_outputs
    has_enough_grains = (split.subsets == "val").sum() >= _MIN_CALIBRATION_GRAIN_COUNT
    if has_enough_grains and not job.is_validation_only:
        final_outputs = _predict_validation_halves(split, trainers, train_mask)
    holdout_plan = HoldoutPlan(
        labels=split.dataset.labels[train_mask].tolist(),
        folds=folds[train_mask].tolist(),
        ridges=[settings.get_ridge(branch.preprocessor.kind) for branch in branches],
        view_counts=[len(trainer.embeddings.views) for trainer in trainers],
        in_domain_distance=fusion.in_domain_distance,
    )
    fusion = fit_unknown_thresholds(fusion, fold_outputs, final_outputs)
    color_branch = branches[1] if len(branches) > 1 else None
    classifier = KernelRidgeClassifier(branches[0], color_branch, fusion)
    if isinstance(settings, FrozenSettings):
        fusion = fit_gray_thresholds(fusion, fold_outputs.gray[0], final_outputs.gray[0])
        if settings.cascade and color_branch and final_outputs is not fold_outputs:
            fusion = fit_cascade(fusion, fold_outputs, fold_labels, final_outputs.color[0])
        classifier = DebrisAwareClassifier(branches[0], color_branch, fusion)

    views = trainers[0].embeddings.views
    return Trained(
        classifier=classifier,
        predictions=Predictions.from_split(split, probabilities),
        unknown_threshold=0.0,  # The fusion subtracts its own thresholds.
        train_mask=train_mask,
        name=f"{job.recipe_name} {backbone.name}",
        abbreviation=backbone.abbreviation,
        is_pretrained=weights.path is not None,
        embeddings=views,
        notes=weights.notes + describe_overlap(backbone, weights, split.dataset),
        durations_seconds={
            "features": features_end_time - start_time,
            "head": time.perf_counter() - features_end_time,
        },
        metadata={**describe_weights(backbone, weights), "copies": str(len(views) - 1)},
        holdout_plan=holdout_plan,
    )


def _fit_branches(
    trainers: list[BranchTrainer], train_mask: BoolArray, holdout_mask: BoolArray
) -> list[Branch]:
    return map_blas_tasks(lambda trainer: trainer.fit(train_mask, holdout_mask), trainers)


def _collect_outputs(trainers: list[BranchTrainer], mask: BoolArray) -> HoldoutOutputs:
    gray, *color = (
        [_select_rows(output, mask) for output in trainer.view_outputs] for trainer in trainers
    )
    return HoldoutOutputs(gray, color[0] if color else [])


def _predict_validation_halves(
    split: Split, trainers: list[BranchTrainer], train_mask: BoolArray
) -> HoldoutOutputs:
    """Predict each half of the validation groups with heads fitted on the rest of `train_mask`."""
    validation_mask = split.subsets == "val"
    halves = np.unique(split.dataset.group_indices[validation_mask], return_inverse=True)[1] % 2
    for half in np.unique(halves):
        holdout_mask = np.zeros_like(validation_mask)
        holdout_mask[validation_mask] = halves == half
        _fit_branches(trainers, train_mask & ~holdout_mask, holdout_mask)
    return _collect_outputs(trainers, validation_mask)


def _compute_probabilities(
    split: Split, trainers: list[BranchTrainer], fusion: FusionParameters, mask: BoolArray
) -> dict[Condition, tuple[BoolArray, FloatArray]]:
    def fuse_outputs(outputs: list[HeadOutput], row_mask: BoolArray) -> FloatArray:
        gray, *color = (_select_rows(output, row_mask) for output in outputs)
        return fusion.compute_probabilities(gray, color[0] if color else None)

    is_perturbed = split.perturbation_mask
    clean = fuse_outputs([trainer.view_outputs[0] for trainer in trainers], mask)
    perturbed = fuse_outputs([trainer.perturbed_output for trainer in trainers], mask[is_perturbed])
    return {"clean": (mask, clean), "stress": (mask & is_perturbed, perturbed)}


def _score_folds(
    split: Split, trainers: list[BranchTrainer], mask: BoolArray
) -> tuple[dict[str, float], float]:
    """Return the uncalibrated accuracies on `mask`, and their mean for pruning trials."""
    if not mask.any():
        return {}, 0.0
    fusion = create_initial_fusion(trainers[-1].view_outputs[0].neighbor_distances[mask])
    results = _compute_probabilities(split, trainers, fusion, mask)
    metrics = {}
    for condition, (row_mask, probabilities) in results.items():
        if row_mask.any():
            is_correct = probabilities.argmax(axis=1) == split.dataset.labels[row_mask]
            metrics[f"folds_{condition}"] = float(np.mean(is_correct))
    return metrics, float(np.mean(list(metrics.values())))


def _select_rows(output: HeadOutput, mask: BoolArray) -> HeadOutput:
    """Return the rows in double precision, which calibration's numerical gradients need."""
    return HeadOutput(
        scores=output.scores[mask].astype(float),
        neighbor_distances=output.neighbor_distances[mask].astype(float),
        class_distances=output.class_distances[mask].astype(float),
        debris_scores=output.debris_scores[mask].astype(float),
        similarities=output.similarities[mask].astype(float),
    )
