"""A loaded model: its metadata, its classifier and its record of the training grains."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from pollenlab.array_types import BoolArray, FloatArray, PixelArray
from pollenlab.data import Dataset, DuplicateIndex
from pollenlab.io import ValueRange
from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput
from pollenlab.serving.embedding_store import EmbeddingStore
from pollenlab.serving.gpu.close_calls import find_close_calls, replace_rows
from pollenlab.serving.noise import is_noise
from pollenlab.serving.open_set import OUTLIER_SCORE
from pollenlab.serving.openvino_runtime import force_cpu, is_gpu_selected
from pollenlab.serving.prediction_sets import SetCalibration
from pollenlab.serving.reference_images import ReferenceImages
from pollenlab.serving.size_prior import SizePrior
from pollenlab.serving.training_index import TrainingSetIndex
from pollenlab.serving.training_ranges import TrainingRanges
from pollenlab.text import casefold_name


@dataclass(frozen=True, kw_only=True)
class ModelMetadata:
    """The metadata that every kind of model stores. The aliases are the stored keys.

    Attributes:
        classes: The class names, in the order of the probability columns.
        recipe: The name of the recipe that trained the model.
        run_id: The MLflow run that logged it.
        dataset_version: The content hash of its training data.
        unknown_threshold: A grain with a lower inlier score is unknown.
        is_refitted: Whether it was refitted on all grains, test grains included, after scoring.
        is_simulated: Whether its training images were simulated.
        has_probabilities: False for hard voting, which gives the losing classes no probability.
        member_uris: The artifact URIs of an ensemble's members, or of an adapted model's base.
            In an export they are relative paths.
        dimensions: 2 for single images, 3 for stacks.
    """

    classes: tuple[str, ...]
    recipe: str
    run_id: str
    dataset_version: str
    unknown_threshold: Annotated[float, Field(alias="unknown_below")]
    is_refitted: Annotated[bool, Field(alias="refitted")]
    is_simulated: Annotated[bool, Field(alias="simulated")]
    has_probabilities: Annotated[bool, Field(alias="ranked")] = True
    member_uris: Annotated[tuple[str, ...], Field(alias="members")] = ()
    dimensions: int = 2


@dataclass(frozen=True, kw_only=True)
class Model:
    """A model that `load_model` has read. Its auxiliary files are read on first use.

    Attributes:
        metadata: Its classes, threshold and origin.
        classifier: Computes probabilities, inlier scores and embeddings.
        directory: The directory with its files.
        version: Its registry version, or None for an export or a member.
        members: An ensemble's members, or an adapted model's base.
        set_calibration: The rule for its prediction sets, if it has one.
    """

    metadata: ModelMetadata
    classifier: Classifier[Any]
    directory: Path
    version: int | None
    members: tuple[Model, ...]
    set_calibration: SetCalibration | None = None

    def classify(
        self,
        images: Sequence[Any],
        scales: Sequence[float | None] = (),
        *,
        needs_embeddings: bool = True,
    ) -> ClassifierOutput:
        """Classify a batch, reject pure noise, and apply the size prior to grains with a scale.

        If a GPU is in use, close calls are classified again on the CPU.

        Args:
            images: PIL images, or volumes if `metadata.dimensions` is 3.
            scales: The micrometres per pixel of each image, or None where it is unknown.
            needs_embeddings: False selects `Classifier.classify_without_embeddings`.
        """
        if not is_gpu_selected():
            return self._classify_batch(images, scales, needs_embeddings)
        # Without embeddings, an inlier score would not show how close its grain is to rejection.
        output = self._classify_batch(images, scales, needs_embeddings=True)
        rows = find_close_calls(output, self.compute_margins(output.inlier_scores))
        if not len(rows):
            return output
        close_images = [images[row] for row in rows]
        close_scales = [scales[row] for row in rows] if len(scales) else ()
        with force_cpu():
            cpu_output = self._classify_batch(close_images, close_scales, needs_embeddings)
        return replace_rows(output, rows, cpu_output)

    def _classify_batch(
        self, images: Sequence[Any], scales: Sequence[float | None], needs_embeddings: bool
    ) -> ClassifierOutput:
        if needs_embeddings:
            output = self.classifier.classify(images)
        else:
            output = self.classifier.classify_without_embeddings(images)
        if self.metadata.dimensions == 2:
            noise_mask = [is_noise(image) for image in images]
            inlier_scores = np.where(noise_mask, self._noise_score, output.inlier_scores)
            output = replace(output, inlier_scores=inlier_scores)
        if any(scales) and self.has_size_prior:
            return self._size_prior.reweight_output(output, self.metadata.classes, images, scales)
        return output

    def compute_margins(self, inlier_scores: FloatArray) -> FloatArray:
        """Rescale `inlier_scores` so that unknown grains are below 0 and typical ones near 1."""
        return self.classifier.compute_margins(inlier_scores, self.metadata.unknown_threshold)

    def find_training_grains(self, dataset: Dataset) -> BoolArray:
        """Return a mask of the grains in `dataset` that are training grains or their duplicates."""
        return self.match_training_grains(
            [grain.id for grain in dataset.grains], dataset.thumbnails
        )

    def match_training_grains(self, ids: Sequence[str], thumbnails: PixelArray) -> BoolArray:
        """Return a mask of the grains whose id or thumbnail matches a training grain's."""
        training_ids, duplicate_index = self._grain_lookup
        is_training_grain = np.array([grain_id in training_ids for grain_id in ids])
        if duplicate_index:
            is_training_grain[[row for row, _ in duplicate_index.find_matches(thumbnails)]] = True
        return is_training_grain

    def list_shared_slides(self, dataset: Dataset) -> list[str]:
        """Return the sorted names of the slides in `dataset` that supplied training grains."""
        training_slides = set(self.load_training_index().slides.tolist())
        names = {grain.group_name for grain in dataset.grains}
        return sorted(name for name in names if name and casefold_name(name) in training_slides)

    def has_all_thumbnails(self) -> bool:
        """Return False after an export without images, when only identical pixels are matched."""
        return all(index.thumbnails.any() for index in self._load_training_indices())

    @property
    def has_size_prior(self) -> bool:
        """Whether the training data had scales, so that grain size affects predictions."""
        return bool(self._size_prior.log_diameters)

    def read_value_ranges(self) -> tuple[ValueRange, ...]:
        """Return the ranges by which training files of over 8 bits were scaled."""
        return TrainingRanges.load(self._primary_directory).ranges

    def references(self) -> Mapping[str, Sequence[bytes]]:
        """Return a few JPEG images of training grains for each taxon."""
        return ReferenceImages.load(self._primary_directory).images_by_taxon

    def load_training_index(self) -> TrainingSetIndex:
        """Return the training grains of the model and of all its members."""
        return reduce(operator.add, self._load_training_indices())

    def load_embedding_store(self) -> EmbeddingStore:
        """Return the embeddings of the training grains: for an adapter, of the added grains."""
        if self.classifier.has_training_data:
            return EmbeddingStore.load(self.directory)
        return EmbeddingStore.from_members(
            [member.load_embedding_store() for member in self.members]
        )

    @property
    def _primary_directory(self) -> Path:
        """A model with members uses the auxiliary files of the first one."""
        return self.members[0]._primary_directory if self.members else self.directory

    @property
    def _noise_score(self) -> float:
        """An inlier score that is unknown on the scale of any kind of classifier."""
        return OUTLIER_SCORE + min(0.0, self.metadata.unknown_threshold)

    @cached_property
    def _size_prior(self) -> SizePrior:
        return SizePrior.load(self._primary_directory)

    @cached_property
    def _grain_lookup(self) -> tuple[set[str], DuplicateIndex | None]:
        index = self.load_training_index()
        thumbnails = index.thumbnails[index.thumbnails.any(axis=(1, 2))]
        return set(index.ids.tolist()), DuplicateIndex(thumbnails) if len(thumbnails) else None

    def _load_training_indices(self) -> list[TrainingSetIndex]:
        indices = [index for member in self.members for index in member._load_training_indices()]
        if self.classifier.has_training_data:
            return [TrainingSetIndex.load(self.directory), *indices]
        return indices
