"""Repeat a GPU's close calls on the CPU, so that both devices give the same labels.

The devices round differently. In an int8 graph the last bit of a float can change an activation by
a whole step, so that the features differ by 1 to 3%, however precise each operation is.
"""

from dataclasses import fields, replace

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.serving.classifiers.base import ClassifierOutput

# Between JAX and OpenVINO, the ratio of two probabilities was seen to change by a factor of up to
# 2.7, and a margin by up to 0.19, with medians of 1.15 and 0.015.
_MAX_DECISIVE_PROBABILITY_RATIO = 0.2
_MIN_DECISIVE_MARGIN = 0.2


def find_close_calls(output: ClassifierOutput, margins: FloatArray) -> IntArray:
    """Return the rows of `output` whose label or rejection may depend on the device.

    Args:
        output: The output for a batch.
        margins: Its inlier scores, from `Model.compute_margins`.
    """
    probabilities = output.soft_probabilities
    if probabilities is None:
        probabilities = output.probabilities
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    has_close_label = second > _MAX_DECISIVE_PROBABILITY_RATIO * first
    return np.flatnonzero(has_close_label | (np.abs(margins) < _MIN_DECISIVE_MARGIN))


def replace_rows(
    output: ClassifierOutput, rows: IntArray, replacement: ClassifierOutput
) -> ClassifierOutput:
    """Return a copy of `output` in which the indices `rows` have the rows of `replacement`."""
    arrays = {}
    for name in (field.name for field in fields(output)):
        if (array := getattr(output, name)) is not None:
            arrays[name] = array.copy()
            arrays[name][rows] = getattr(replacement, name)
    return replace(output, **arrays)
