"""Score a model on labelled data from outside its run."""

from dataclasses import dataclass

import numpy as np

from pollenlab.data import DIMENSION_NAMES, Dataset
from pollenlab.errors import PollenlabError
from pollenlab.evaluation.metrics import Scores, compute_scores
from pollenlab.io import SkippedFile
from pollenlab.serving import Model, classify_dataset
from pollenlab.text import casefold_name, format_names


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A model's scores on a labelled dataset.

    Attributes:
        n: The number of grains.
        accuracy: Top-1 accuracy over all `n`. A class that the model lacks counts as incorrect.
        macro_f1: The unweighted mean F1 score of the classes that occur.
        trained_on: The number of grains that are training grains or their duplicates.
        unknown: The number of grains that the model rejected as unknown.
        untaught_classes: The dataset's classes that the model lacks.
        scores: The per-class scores and the confusion matrix.
        notes: Caveats about the data.
        skipped: The files that could not be read.
        version: The model's registry version, or None for an export.
        simulated: Whether the model was trained on simulated images.
    """

    n: int
    accuracy: float
    macro_f1: float
    trained_on: int
    unknown: int
    untaught_classes: list[str]
    scores: Scores
    notes: list[str]
    skipped: list[SkippedFile]
    version: int | None
    simulated: bool


def evaluate_model(model: Model, dataset: Dataset) -> Evaluation:
    """Classify every grain of `dataset`, and score the result. Class names match in any case.

    Raises:
        PollenlabError: The model takes the other kind of input, or has none of the classes.
    """
    metadata = model.metadata
    if dataset.dimensions != metadata.dimensions:
        raise PollenlabError(
            f"The model takes {DIMENSION_NAMES[metadata.dimensions]}, but {dataset.source} holds "
            f"{DIMENSION_NAMES[dataset.dimensions]}. Use a model that was trained on those.",
            parameter="model",
        )
    known_keys = set(map(casefold_name, metadata.classes))
    unseen_classes = [name for name in dataset.classes if casefold_name(name) not in known_keys]
    if len(unseen_classes) == len(dataset.classes):
        raise PollenlabError(
            f"The model has none of the classes in {dataset.source} "
            f"({format_names(unseen_classes)}). Its classes are {format_names(metadata.classes)}. "
            "Rename the classes, or use another model.",
            parameter="model",
        )
    classes = [*metadata.classes, *unseen_classes]
    class_indices = {casefold_name(name): index for index, name in enumerate(classes)}
    labels = np.array([class_indices[casefold_name(grain.label)] for grain in dataset.grains])
    probabilities = np.zeros((len(labels), len(classes)), np.float32)
    unknown_count = 0
    for row, (prediction, row_probabilities) in enumerate(classify_dataset(model, dataset)):
        unknown_count += prediction.unknown
        probabilities[row, : len(metadata.classes)] = row_probabilities
    scores = compute_scores(
        classes, labels, probabilities, dataset.group_indices, metadata.has_probabilities
    )
    return Evaluation(
        n=scores.n,
        accuracy=scores.accuracy,
        macro_f1=scores.macro["f1"],
        trained_on=int(model.find_training_grains(dataset).sum()),
        unknown=unknown_count,
        untaught_classes=unseen_classes,
        scores=scores,
        notes=list(dataset.notes),
        skipped=list(dataset.skipped),
        version=model.version,
        simulated=metadata.is_simulated,
    )
