"""Calibrate a fitted network and compute its predictions, through the graph that is served."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.data import Grain, Split
from pollenlab.evaluation import Predictions, fit_temperature, perturb_image
from pollenlab.serving import FALSE_REJECT_RATE, NeuralClassifier
from pollenlab.system import map_batches


@dataclass(frozen=True)
class CalibratedNetwork:
    """The result of `calibrate_network`.

    Attributes:
        classifier: The classifier with its fitted temperature.
        unknown_threshold: The inlier score below which a grain is unknown.
        predictions: The validation and test grains, unmodified and perturbed.
    """

    classifier: NeuralClassifier
    unknown_threshold: float
    predictions: Predictions


def calibrate_network(classifier: NeuralClassifier, split: Split) -> CalibratedNetwork:
    """Predict all held-out grains, and calibrate on the validation grains among them."""

    def compute_logits(batch: Sequence[Grain]) -> FloatArray:
        images = [grain.read_image() for grain in batch]
        perturbed = [
            perturb_image(image, grain.id) for image, grain in zip(images, batch, strict=True)
        ]
        logits = classifier.run_network(images + perturbed)[:, : classifier.class_count]
        return logits.reshape(2, len(batch), -1)

    holdout_mask = split.subsets != "train"
    grains = [split.dataset.grains[index] for index in np.flatnonzero(holdout_mask)]
    batches = list(map_batches(compute_logits, grains, "Scoring", batch_size=4))
    clean_logits, perturbed_logits = np.concatenate(batches, axis=1)

    is_validation = split.subsets[holdout_mask] == "val"
    labels = split.dataset.labels[holdout_mask][is_validation]
    temperature = fit_temperature(clean_logits[is_validation], labels)
    calibrated = replace(classifier, temperature=temperature)
    clean_output = calibrated.decode_outputs(clean_logits)
    predictions = Predictions.from_split(
        split,
        {
            "clean": (holdout_mask, clean_output.probabilities),
            "stress": (holdout_mask, calibrated.decode_outputs(perturbed_logits).probabilities),
        },
    )
    threshold = float(np.quantile(clean_output.inlier_scores[is_validation], FALSE_REJECT_RATE))
    return CalibratedNetwork(calibrated, threshold, predictions)
