"""Calibrate a model's prediction sets on its held-out predictions."""

import numpy as np

from pollenlab.evaluation.predictions import Predictions
from pollenlab.serving import SetCalibration


def calibrate_sets(predictions: Predictions) -> SetCalibration | None:
    """Fit a calibration on the unperturbed validation rows. Test rows are not used.

    Returns:
        None if there are too few rows, or if they have only the winner's probability.
    """
    if not predictions.has_probabilities:
        return None
    table = predictions.select("val", "clean")
    table = table.select_rows(table.labels >= 0)
    probabilities = table.probabilities[np.arange(len(table)), table.labels]
    return SetCalibration.fit(probabilities, table.has_slides)
