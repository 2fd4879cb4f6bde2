"""Read and classify grains in small batches. Every command that labels grains uses this module."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from pollenlab.array_types import FloatArray
from pollenlab.data import (
    DEFAULT_VOLUME_OPTIONS,
    Dataset,
    Grain,
    ImageKind,
    ImageOrVolume,
    ScaleLookup,
    VolumeOptions,
    check_scale,
    detect_image_kind,
    find_value_ranges,
    hash_pixels,
    make_no_readable_image_error,
    read_image_or_volume,
    select_field_kinds,
)
from pollenlab.errors import UnreadableImageError
from pollenlab.io import SkippedFile, encode_csv
from pollenlab.serving.model import Model
from pollenlab.system import map_batches

PREDICTION_COLUMNS = ("file", "label", "confidence", "unknown")
CANDIDATE_COLUMNS = (
    *("label_2", "confidence_2", "label_3", "confidence_3"),
    *("prediction_set", "coverage"),
)
SET_SEPARATOR = "|"

_WHOLE_FIELD_REASON = "a whole field, not a single grain; segment it into crops first"
_NO_SETS_NOTE = (
    "This model has no prediction sets: it has too few held-out predictions with probabilities to "
    "calibrate them."
)
_BATCH_SIZE_BY_DIMENSIONS = {2: 8, 3: 2}
_CANDIDATE_COUNT = 3
_CSV_DECIMALS = 4

ImageSource = tuple[str, Path | bytes]
"""An image's display name, and its path or file content."""
ScaledImage = tuple[str, ImageOrVolume, float | None]
"""A grain's display name, its image or volume, and its micrometres per pixel if known."""


@dataclass(frozen=True)
class Candidate:
    """A class and its probability."""

    label: str
    confidence: float


@dataclass(frozen=True)
class GrainPrediction:
    """The prediction for one grain.

    Attributes:
        file: The path or name of the input.
        label: The most probable class, even if `unknown` is true.
        confidence: The probability of `label`.
        unknown: Whether the grain was rejected as belonging to no known class.
        grain: The hash of the pixels, which is equal for duplicates of one image.
        candidates: `label`, then the two most probable other classes.
        prediction_set: The classes that cannot be excluded, in the same order. None if the model
            has no calibration.
    """

    file: str
    label: str
    confidence: float
    unknown: bool
    grain: str
    candidates: list[Candidate]
    prediction_set: list[str] | None


@dataclass(frozen=True)
class PredictionResult:
    """The predictions for a set of images.

    Attributes:
        calls: One prediction for each readable grain, in input order.
        skipped: The other inputs, each with the reason.
        version: The model's registry version, or None for an export.
        simulated: Whether the model was trained on simulated images.
        coverage: The fraction of prediction sets that contain the true class, or None without sets.
        coverage_note: For which grains `coverage` holds, or why there are no sets.
    """

    calls: list[GrainPrediction]
    skipped: list[SkippedFile]
    version: int | None
    simulated: bool
    coverage: float | None = None
    coverage_note: str = _NO_SETS_NOTE

    def csv(self, *, candidates: bool = False) -> bytes:
        """Return a UTF-8 table of `PREDICTION_COLUMNS`. `candidates` adds `CANDIDATE_COLUMNS`."""
        columns = (*PREDICTION_COLUMNS, *CANDIDATE_COLUMNS) if candidates else PREDICTION_COLUMNS
        rows = (
            [round(cell, _CSV_DECIMALS) if isinstance(cell, float) else cell for cell in row]
            for row in self.list_rows(candidates=candidates)
        )
        return encode_csv(columns, rows, add_bom=False)

    def list_rows(self, *, candidates: bool = False) -> list[list[object]]:
        """Return the unrounded rows of `csv`. A missing value is None."""
        rows = []
        for prediction in self.calls:
            row: list[object] = [getattr(prediction, column) for column in PREDICTION_COLUMNS]
            if candidates:
                for candidate in prediction.candidates[1:]:
                    row += [candidate.label, candidate.confidence]
                row += [None, None] * (_CANDIDATE_COUNT - len(prediction.candidates))
                row += [SET_SEPARATOR.join(prediction.prediction_set or ()) or None, self.coverage]
            rows.append(row)
        return rows


def predict_images(
    model: Model,
    sources: Sequence[ImageSource],
    skipped: Sequence[SkippedFile] = (),
    volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS,
    um_per_px: float | None = None,
) -> PredictionResult:
    """Predict a label for each source. Unreadable files and whole fields are reported as skipped.

    Args:
        model: The model to apply.
        sources: One image or stack for each grain.
        skipped: Files that were skipped earlier, to append to the result.
        volume_options: The axes and voxel size of stacks.
        um_per_px: The scale of all sources. It overrides tables and metadata.

    Raises:
        PollenlabError: No source is a readable grain, or a scale is invalid.
    """

    def classify_batch(batch: Sequence[ScaledImage]) -> list[tuple[GrainPrediction, ImageKind]]:
        predictions = [prediction for prediction, _ in classify_images(model, batch)]
        kinds = [detect_image_kind(image) for _, image, _ in batch]
        return list(zip(predictions, kinds, strict=True))

    classified: list[tuple[GrainPrediction, ImageKind]] = []
    failures: list[SkippedFile] = []
    for outcome in classify_sources(model, sources, classify_batch, volume_options, um_per_px):
        if isinstance(outcome, SkippedFile):
            failures.append(outcome)
        else:
            classified.append(outcome)
    field_kinds = select_field_kinds([kind for _, kind in classified])
    predictions = []
    for prediction, kind in classified:
        if kind in field_kinds:
            failures.append(SkippedFile(prediction.file, _WHOLE_FIELD_REASON))
        else:
            predictions.append(prediction)
    if not predictions:
        raise make_no_readable_image_error(failures)
    result = PredictionResult(
        predictions, [*failures, *skipped], model.version, model.metadata.is_simulated
    )
    if calibration := model.set_calibration:
        note = calibration.describe_validity()
        return replace(result, coverage=calibration.coverage, coverage_note=note)
    return result


def classify_sources[Result](
    model: Model,
    sources: Sequence[ImageSource],
    classify: Callable[[Sequence[ScaledImage]], Sequence[Result]],
    volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS,
    um_per_px: float | None = None,
) -> Iterator[Result | SkippedFile]:
    """Read each source with its scale, and yield its result or why it is unreadable, in order.

    Args:
        model: Determines the batch size, and whether images or stacks are read.
        sources: One image or stack for each grain.
        classify: Returns one result for each image of a batch, which may be empty.
        volume_options: The axes and voxel size of stacks.
        um_per_px: The scale of all sources. It overrides tables and metadata.

    Raises:
        PollenlabError: `um_per_px`, or a scale in a table, is invalid.
    """
    check_scale(um_per_px)
    scaling = find_value_ranges((content for _, content in sources), model.read_value_ranges())
    volume_options = replace(volume_options, scaling=scaling)
    scale_lookup = ScaleLookup()

    def read_source(name: str, content: Path | bytes) -> ScaledImage | SkippedFile:
        try:
            image = read_image_or_volume(content, volume_options, model.metadata.dimensions)
        except UnreadableImageError as error:
            return SkippedFile(name, str(error))
        if um_per_px or model.metadata.dimensions == 3:
            return name, image, um_per_px
        return name, image, scale_lookup.find_scale(content)

    def classify_batch(batch: Sequence[ImageSource]) -> list[Result | SkippedFile]:
        outcomes = [read_source(*source) for source in batch]
        results = iter(classify([item for item in outcomes if not isinstance(item, SkippedFile)]))
        return [item if isinstance(item, SkippedFile) else next(results) for item in outcomes]

    return map_inference_batches(model, classify_batch, sources)


def find_grain_scales(dataset: Dataset) -> list[float | None]:
    """Return each grain's scale: that of `dataset`, or else what `classify_sources` would find."""
    if dataset.dimensions == 3:
        return [None for _ in dataset.grains]
    scale_lookup = ScaleLookup()
    return [grain.um_per_px or scale_lookup.find_scale(grain.path) for grain in dataset.grains]


def classify_dataset(
    model: Model, dataset: Dataset
) -> Iterator[tuple[GrainPrediction, FloatArray]]:
    """Yield the prediction and the class probabilities of each grain of `dataset`, in order."""

    def classify_batch(
        batch: Sequence[tuple[Grain, float | None]],
    ) -> list[tuple[GrainPrediction, FloatArray]]:
        images = [(str(grain.path), grain.read_image_or_volume(), scale) for grain, scale in batch]
        return classify_images(model, images)

    scaled_grains = list(zip(dataset.grains, find_grain_scales(dataset), strict=True))
    return map_inference_batches(model, classify_batch, scaled_grains)


def classify_images(
    model: Model, scaled_images: Sequence[ScaledImage]
) -> list[tuple[GrainPrediction, FloatArray]]:
    """Return the prediction and the class probabilities of each image, with the size prior."""
    if not scaled_images:
        return []
    names, images, scales = zip(*scaled_images, strict=True)
    output = model.classify(images, scales, needs_embeddings=False)
    is_unknown = output.inlier_scores < model.metadata.unknown_threshold
    soft_probabilities = output.soft_probabilities
    if soft_probabilities is None:
        soft_probabilities = output.probabilities
    results = []
    for row, probabilities in enumerate(output.probabilities):
        candidates, prediction_set = _rank_classes(model, probabilities, soft_probabilities[row])
        prediction = GrainPrediction(
            file=names[row],
            label=model.metadata.classes[probabilities.argmax()],
            confidence=float(probabilities.max()),
            unknown=bool(is_unknown[row]),
            grain=hash_pixels(images[row]),
            candidates=candidates,
            prediction_set=prediction_set,
        )
        results.append((prediction, probabilities))
    return results


def _rank_classes(
    model: Model, probabilities: FloatArray, soft_probabilities: FloatArray
) -> tuple[list[Candidate], list[str] | None]:
    """Return one grain's candidates and its prediction set. Both start with its label."""
    classes, top_index = model.metadata.classes, int(probabilities.argmax())
    other_indices = [i for i in np.argsort(-soft_probabilities, stable=True) if i != top_index]
    candidates = [Candidate(classes[top_index], float(probabilities[top_index]))]
    candidates += [
        Candidate(classes[index], float(soft_probabilities[index]))
        for index in other_indices[: _CANDIDATE_COUNT - 1]
    ]
    if model.set_calibration is None:
        return candidates, None
    is_in_set = model.set_calibration.select_classes(soft_probabilities)
    return candidates, [classes[top_index], *(classes[i] for i in other_indices if is_in_set[i])]


def map_inference_batches[Item, Result](
    model: Model, function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> Iterator[Result]:
    """Apply `function` in threads to batches sized for `model`, and yield each result in order."""
    batch_size = _BATCH_SIZE_BY_DIMENSIONS[model.metadata.dimensions]
    # Idle BLAS threads busy-wait, which would take the cores from the network.
    with threadpool_limits(1, "blas"):
        for results in map_batches(function, items, "Labelling", batch_size):
            yield from results
