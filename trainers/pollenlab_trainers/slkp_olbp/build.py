"""Train the slkp-olbp recipe: descriptors, cross-validation, calibration, and the final network."""

import logging
import time
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.errors import PollenlabError
from pollenlab.evaluation import Condition, Predictions, fit_temperature
from pollenlab.recipes import Trained, TrainingContext
from pollenlab.serving import (
    FALSE_REJECT_RATE,
    DescriptorClassifier,
    compute_descriptor_similarity,
)
from pollenlab_trainers.fit.device import find_device
from pollenlab_trainers.slkp_olbp.features import load_descriptors
from pollenlab_trainers.slkp_olbp.network import fit_network
from pollenlab_trainers.slkp_olbp.settings import SlkpOlbpSettings

# One training grain in this many is reserved for early stopping.
_EARLY_STOPPING_STRIDE = 8
_INFERENCE_BATCH_SIZE = 256

_logger = logging.getLogger("pollenlab.trainers")


def build(context: TrainingContext, settings: SlkpOlbpSettings) -> Trained:
    """Train the recipe. See `Recipe.builder`.

    Raises:
        PollenlabError: `settings.folds` is 1, and the split has no validation grains.
    """
    split, start_time = context.split, time.perf_counter()
    if settings.folds == 1 and not (split.subsets == "val").any():
        raise PollenlabError(
            "With folds=1 the recipe needs validation grains, which requires a class with at "
            "least three slides. Add slides, or set folds to 2 or more.",
            parameter="folds",
        )
    trainer = _NetworkTrainer(context, settings)
    features_end_time = time.perf_counter()

    if settings.folds == 1:
        train_mask, validation_mask = split.subsets == "train", split.subsets == "val"
        trainer.fit("validated", train_mask, validation_mask)
        trainer.predict(validation_mask)
    else:
        train_mask = validation_mask = ~split.test_mask
        trainer.cross_validate()
        if not context.is_validation_only:
            trainer.fit("tested", train_mask)
    predicted_mask = validation_mask
    if not context.is_validation_only:
        predicted_mask = validation_mask | split.test_mask
        trainer.predict(split.test_mask)
        if settings.refit:
            train_mask = np.ones_like(train_mask)
            trainer.fit("all", train_mask)

    calibration_mask, logits = validation_mask & split.scored_mask, trainer.logits
    labels = split.dataset.labels[calibration_mask]
    temperature = fit_temperature(logits["clean"][calibration_mask], labels)
    masks: dict[Condition, BoolArray] = {
        "clean": predicted_mask,
        "stress": predicted_mask & split.perturbation_mask,
    }
    probabilities = {
        condition: (mask, softmax(logits[condition][mask] / temperature, axis=1))
        for condition, mask in masks.items()
    }
    inlier_scores = trainer.inlier_scores[calibration_mask]
    return Trained(
        classifier=replace(trainer.classifier, temperature=temperature),
        predictions=Predictions.from_split(split, probabilities),
        unknown_threshold=float(np.quantile(inlier_scores, FALSE_REJECT_RATE)),
        train_mask=train_mask,
        name=f"{context.recipe_name} {settings.features} k={settings.k}",
        abbreviation="wang",
        is_pretrained=False,
        durations_seconds={
            "features": features_end_time - start_time,
            "fit": time.perf_counter() - features_end_time,
        },
        metadata={"device": str(trainer.device)},
    )


class _NetworkTrainer:
    """Fits the networks of one run, and collects their outputs for held-out grains.

    Attributes:
        classifier: The result of the latest `fit`.
        device: Where the networks are trained.
        logits: For each condition, shape (grain, class). `predict` fills the rows.
        inlier_scores: Shape (grain,), filled likewise.
    """

    classifier: DescriptorClassifier

    def __init__(self, context: TrainingContext, settings: SlkpOlbpSettings) -> None:
        self._context, self._settings = context, settings
        self._labels = context.split.dataset.labels
        self._descriptors = load_descriptors(
            context.split,
            settings.descriptor_parameters,
            context.cache_directory,
            augmentation_count=settings.copies,
            seed=settings.seed,
        )
        device = find_device(settings.precision)
        # The batches are too small to gain from several GPUs.
        self.device = replace(device, gpu_count=min(1, device.gpu_count))
        _logger.info("Training on %s. %s", self.device, device.reason)
        shape = len(self._labels), len(context.split.dataset.classes)
        self.logits: dict[Condition, FloatArray] = {
            "clean": np.zeros(shape),
            "stress": np.zeros(shape),
        }
        self.inlier_scores = np.zeros(len(self._labels))

    def cross_validate(self) -> None:
        """Predict every grain outside the test set, and report the accuracy after each fold."""
        split = self._context.split
        folds = split.assign_folds(self._settings.folds)
        scored_mask = np.zeros_like(split.test_mask)
        for step, fold in enumerate(np.unique(folds[~split.test_mask]), start=1):
            self.fit(f"fold-{step}", ~split.test_mask & (folds != fold))
            self.predict(folds == fold)
            scored_mask |= (folds == fold) & split.scored_mask
            predicted_labels = self.logits["clean"][scored_mask].argmax(axis=1)
            is_correct = predicted_labels == self._labels[scored_mask]
            accuracy = float(is_correct.sum() / max(1, len(is_correct)))
            self._context.report(step, {"folds_clean": accuracy}, accuracy)

    def fit(
        self, name: str, train_mask: BoolArray, early_stopping_mask: BoolArray | None = None
    ) -> None:
        """Fit a network. By default, a part of `train_mask` decides early stopping.

        A few unseen slides are unsuitable for that: their loss is often lowest before training.
        """
        context = self._context
        if early_stopping_mask is None:
            early_stopping_mask = _select_early_stopping_grains(self._labels, train_mask)
            # These grains share slides with the training grains, so their scores are not reported.
            context = replace(context, report=lambda step, metrics, score: None)
        _logger.info("Fitting the network (%s)", name)
        self.classifier = fit_network(
            context,
            name,
            self._descriptors.views,
            train_mask=train_mask & ~early_stopping_mask,
            early_stopping_mask=early_stopping_mask if early_stopping_mask.any() else train_mask,
            settings=self._settings,
            device=self.device,
        )

    def predict(self, holdout_mask: BoolArray) -> None:
        """Record the outputs of `classifier` for the grains in `holdout_mask`."""
        indices, classifier = np.flatnonzero(holdout_mask), self.classifier
        for start in range(0, len(indices), _INFERENCE_BATCH_SIZE):
            rows = indices[start : start + _INFERENCE_BATCH_SIZE]
            clean, perturbed = self._descriptors.views[0, rows], self._descriptors.perturbed[rows]
            self.logits["clean"][rows] = classifier.run_network(clean)[0]
            self.logits["stress"][rows] = classifier.run_network(perturbed)[0]
            self.inlier_scores[rows] = compute_descriptor_similarity(clean, classifier.class_means)


def _select_early_stopping_grains(labels: IntArray, train_mask: BoolArray) -> BoolArray:
    """Select a fraction of each class, but never its only grain. Grains are in hash order."""
    mask = np.zeros_like(train_mask)
    for label in np.unique(labels):
        mask[np.flatnonzero(train_mask & (labels == label))[1::_EARLY_STOPPING_STRIDE]] = True
    return mask
