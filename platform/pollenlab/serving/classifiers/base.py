"""The interface that every kind of classifier implements."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.serving.open_set import OUTLIER_SCORE


@dataclass(frozen=True)
class ClassifierOutput:
    """The result of classifying a batch, with one row for each grain.

    Attributes:
        probabilities: Shape (grain, class).
        inlier_scores: Higher for a grain that is closer to the training distribution. Each kind
            of classifier has its own scale.
        embeddings: Shape (grain, feature).
        domain_confidence: From 1 for a preparation like the training data's to 0, or None if the
            classifier does not estimate it.
        soft_probabilities: For a hard vote, whose losing classes have no `probabilities`: the
            members' mean, which ranks them.
    """

    probabilities: FloatArray
    inlier_scores: FloatArray
    embeddings: FloatArray
    domain_confidence: FloatArray | None = None
    soft_probabilities: FloatArray | None = None

    @classmethod
    def from_batches(cls, batches: Sequence[ClassifierOutput]) -> Self:
        """Concatenate outputs of one classifier."""
        confidences = [
            batch.domain_confidence for batch in batches if batch.domain_confidence is not None
        ]
        return cls(
            np.concatenate([batch.probabilities for batch in batches]),
            np.concatenate([batch.inlier_scores for batch in batches]),
            np.concatenate([batch.embeddings for batch in batches]),
            np.concatenate(confidences) if confidences else None,
        )

    def select_rows(self, rows: IntArray) -> ClassifierOutput:
        """Return a copy of the rows with the indices `rows`."""
        return ClassifierOutput(
            self.probabilities[rows],
            self.inlier_scores[rows],
            self.embeddings[rows],
            None if self.domain_confidence is None else self.domain_confidence[rows],
        )


ViewClassifier = Callable[[int, IntArray], ClassifierOutput]
"""Takes a view index and grain indices, and returns a base classifier's output for them."""


class Classifier[Input](Protocol):
    """Maps grains to probabilities, inlier scores and embeddings, and stores itself as data.

    A subclass sets `kind` and implements `classify`, `save` and `load`. The other members have
    defaults. `Input` is a PIL image or a `Volume`.

    Attributes:
        kind: The name under which the type is registered and its models are stored.
        has_training_data: False if it only combines its members, so that its model stores no
            training index or embeddings.
    """

    kind: ClassVar[str]
    has_training_data: ClassVar[bool] = True

    @abstractmethod
    def classify(self, images: Sequence[Input], /) -> ClassifierOutput:
        """Classify a non-empty batch. It must be thread-safe, and treat each row independently."""

    @abstractmethod
    def save(self, directory: Path) -> None:
        """Write data files directly into the existing `directory`. Members are not included."""

    @classmethod
    @abstractmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the files that `save` wrote. `members` are those that the model's metadata lists."""

    def classify_without_embeddings(self, images: Sequence[Input], /) -> ClassifierOutput:
        """Return the probabilities and rejections of `classify`, possibly with less work.

        The caller must not use the embeddings, nor more of an inlier score than which side of the
        threshold it is on. Default: `classify`.
        """
        return self.classify(images)

    def compute_margins(self, inlier_scores: FloatArray, unknown_threshold: float) -> FloatArray:
        """Rescale `inlier_scores` so that unknown grains are below 0 and typical ones near 1.

        The default is a step function, because the scale of the scores is not calibrated.
        """
        return np.where(inlier_scores < unknown_threshold, OUTLIER_SCORE, 1.0)

    def to_continuous(self) -> Classifier[Input]:
        """Return a variant whose probabilities vary continuously with the input. Default: self."""
        return self

    def get_member_vote(self) -> Callable[[FloatArray], FloatArray] | None:
        """Return the function that gives its probabilities from those of its members alone.

        The function maps the shape (member, grain, class) to (grain, class). Default: None.
        """
        return None

    def list_debris_embeddings(self) -> list[FloatArray]:
        """Return the embeddings of the simulated debris that it rejects. Default: none."""
        return []

    def get_adapter(self) -> Adapter | None:
        """Return the adapter, if this classifier adapts its only member. Default: None."""
        return None


class Adapter(Protocol):
    """What a further adaptation needs from an adapted classifier."""

    @property
    def color_statistics(self) -> FloatArray:
        """The colour statistics of the grains that it was adapted to, of shape (grain, 6)."""

    def classify_views(self, classify_view: ViewClassifier, grain_count: int) -> ClassifierOutput:
        """Classify `grain_count` grains from the base classifier's outputs for their views."""

    def list_pollen_embeddings(self) -> list[FloatArray]:
        """Return the embeddings of the grains that its debris is contrasted with."""


@dataclass(frozen=True)
class MemberClassifier:
    """An ensemble's member, or an adapted model's base.

    Attributes:
        classifier: The member's classifier.
        unknown_threshold: The inlier score below which the member rejects a grain.
    """

    classifier: Classifier[Any]
    unknown_threshold: float

    def to_continuous(self) -> Self:
        """Return the member with `Classifier.to_continuous` applied."""
        return replace(self, classifier=self.classifier.to_continuous())
