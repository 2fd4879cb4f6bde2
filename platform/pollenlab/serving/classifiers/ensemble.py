"""Voting ensembles. Inference and scoring from stored predictions use the same `Vote`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from pollenlab.array_types import FloatArray
from pollenlab.data import ImageOrVolume
from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput, MemberClassifier
from pollenlab.serving.open_set import normalize_rows
from pollenlab.serving.schema import ModelDocument

ENSEMBLE_UNKNOWN_THRESHOLD = 0.5
"""An ensemble rejects a grain if members with more than half of the weight reject it."""

_CONFIG_FILE_NAME = "vote.json"


class _VoteConfig(ModelDocument):
    weights: tuple[float, ...]
    is_hard: bool = Field(alias="hard")


@dataclass(frozen=True)
class Vote:
    """A rule for combining the probabilities of an ensemble's members.

    A soft vote is their weighted mean. A hard vote selects the class that the most weight ranks
    first, and breaks a tie by the mean probability. That mean is the winner's confidence, and the
    other classes get zero.
    """

    weights: tuple[float, ...]
    is_hard: bool = False

    def __call__(self, probabilities: FloatArray) -> FloatArray:
        """Combine `probabilities` of shape (member, grain, class) to the shape (grain, class)."""
        weights = np.array(self.weights, np.float32)
        mean = np.asarray(np.tensordot(weights / weights.sum(), probabilities, 1))
        if not self.is_hard:
            return mean
        rows, votes = np.arange(len(mean)), np.zeros_like(mean)
        for weight, top_classes in zip(weights, probabilities.argmax(axis=2), strict=True):
            votes[rows, top_classes] += weight
        winners = np.where(votes == votes.max(axis=1, keepdims=True), mean, -1).argmax(axis=1)
        return np.where(np.arange(mean.shape[1]) == winners[:, None], mean, 0)


def concatenate_embeddings(member_embeddings: Sequence[FloatArray]) -> FloatArray:
    """Normalise each member's embeddings to unit length, and concatenate their features."""
    return np.concatenate(list(map(normalize_rows, member_embeddings)), axis=1)


@dataclass(frozen=True)
class EnsembleClassifier(Classifier[ImageOrVolume]):
    """Combines `members`, which have the same classes, by `vote`."""

    kind: ClassVar[str] = "ensemble"
    has_training_data: ClassVar[bool] = False

    vote: Vote
    members: Sequence[MemberClassifier] = ()

    def classify(self, images: Sequence[ImageOrVolume], /) -> ClassifierOutput:
        """Classify a batch. The inlier score is the weighted fraction of accepting members."""
        outputs = [member.classifier.classify(images) for member in self.members]
        is_accepted = [
            output.inlier_scores >= member.unknown_threshold
            for output, member in zip(outputs, self.members, strict=True)
        ]
        confidences = [
            output.domain_confidence for output in outputs if output.domain_confidence is not None
        ]
        probabilities = np.stack([output.probabilities for output in outputs])
        return ClassifierOutput(
            self.vote(probabilities),
            np.average(is_accepted, axis=0, weights=self.vote.weights),
            concatenate_embeddings([output.embeddings for output in outputs]),
            np.mean(confidences, axis=0) if confidences else None,
            Vote(self.vote.weights)(probabilities) if self.vote.is_hard else None,
        )

    def to_continuous(self) -> Self:
        """Return a soft vote of continuous members, because a hard vote is piecewise constant."""
        members = [member.to_continuous() for member in self.members]
        return replace(self, vote=Vote(self.vote.weights), members=members)

    def list_debris_embeddings(self) -> list[FloatArray]:
        """Return the pieces that every member has. All members list them in the same order."""
        lists = [member.classifier.list_debris_embeddings() for member in self.members]
        if not (count := min(map(len, lists))):
            return []
        return list(concatenate_embeddings([np.array(pieces[:count]) for pieces in lists]))

    def get_member_vote(self) -> Vote:
        """Return the voting rule."""
        return self.vote

    def save(self, directory: Path) -> None:
        """Write `vote.json`."""
        config = _VoteConfig(weights=self.vote.weights, is_hard=self.vote.is_hard)
        config.save(directory / _CONFIG_FILE_NAME, indent=None)

    @classmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the vote from the model in `directory`, and apply it to `members`."""
        config = _VoteConfig.load(directory / _CONFIG_FILE_NAME)
        return cls(Vote(config.weights, config.is_hard), members)
