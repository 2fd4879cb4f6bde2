"""Embeddings of a model's training grains, which let it be adapted without the original images."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.serving.classifiers.ensemble import concatenate_embeddings

EMBEDDINGS_FILE_NAME = "memory.npz"
MAX_EMBEDDING_COUNT = 4400

_FLOAT16_LIMIT = 6e4


@dataclass(frozen=True)
class EmbeddingStore:
    """One row for each view of a grain. The original view precedes the augmented ones.

    Attributes:
        ids: The grain id of each row.
        labels: The class name of each row.
        embeddings: Shape (row, feature).
    """

    ids: NDArray[np.str_]
    labels: NDArray[np.str_]
    embeddings: FloatArray

    @classmethod
    def from_views(cls, ids: Sequence[str], labels: Sequence[str], embeddings: FloatArray) -> Self:
        """Build a store from `embeddings` of shape (view, grain, feature)."""
        view_count = len(embeddings)
        return cls(
            np.tile(ids, view_count), np.tile(labels, view_count), np.concatenate(embeddings)
        )

    @classmethod
    def from_members(cls, members: Sequence[Self]) -> Self:
        """Build an ensemble's store from the grains that all `members` have."""
        ids = reduce(np.intersect1d, [member.ids for member in members], members[0].ids)
        member_rows = [
            np.intersect1d(ids, member.ids, return_indices=True)[2] for member in members
        ]
        embeddings = [
            member.embeddings[rows] for member, rows in zip(members, member_rows, strict=True)
        ]
        return cls(ids, members[0].labels[member_rows[0]], concatenate_embeddings(embeddings))

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the store of the model in `directory`."""
        with np.load(directory / EMBEDDINGS_FILE_NAME) as arrays:
            return cls(arrays["ids"], arrays["labels"], arrays["embeddings"].astype(np.float32))

    def save(self, directory: Path) -> None:
        """Write the store to the model in `directory`, with float16 embeddings."""
        embeddings = self.embeddings.clip(-_FLOAT16_LIMIT, _FLOAT16_LIMIT).astype(np.float16)
        path = directory / EMBEDDINGS_FILE_NAME
        np.savez(path, ids=self.ids, labels=self.labels, embeddings=embeddings)

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            np.concatenate([self.ids, other.ids]),
            np.concatenate([self.labels, other.labels]),
            np.concatenate([self.embeddings, other.embeddings]),
        )

    def select_rows(self, rows: BoolArray | IntArray) -> Self:
        """Return the rows that a mask or an index array selects."""
        return type(self)(self.ids[rows], self.labels[rows], self.embeddings[rows])

    def subsample_rows(self, max_count: int = MAX_EMBEDDING_COUNT) -> Self:
        """Return at most `max_count` rows. Large classes and augmented views lose rows first."""
        order = np.argsort(compute_rank_in_class(self.labels), kind="stable")
        return self.select_rows(np.sort(order[:max_count]))


def compute_rank_in_class(labels: NDArray[np.generic]) -> IntArray:
    """Return 0 for the first row of each class, 1 for its second row, and so on."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), np.int64)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks
