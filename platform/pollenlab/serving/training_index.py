"""The grains and slides that a model was trained on, for detecting data leakage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import PixelArray
from pollenlab.text import casefold_name

TRAINING_INDEX_FILE_NAME = "taught.npz"


@dataclass(frozen=True)
class TrainingSetIndex:
    """A model's training grains.

    Attributes:
        ids: The pixel hash of each grain.
        thumbnails: Shape (grain, height, width). All zero after an export without images.
        slides: The casefolded names of the slides and samples that the grains came from.
    """

    ids: NDArray[np.str_]
    thumbnails: PixelArray
    slides: NDArray[np.str_]

    @classmethod
    def from_grains(
        cls, ids: Sequence[str], thumbnails: PixelArray, slides: Iterable[str | None]
    ) -> Self:
        """Build the index from each grain's id, thumbnail and slide name, if it has one."""
        slide_keys = sorted({casefold_name(slide) for slide in slides if slide})
        return cls(np.array(ids), thumbnails, np.array(slide_keys, str))

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the index of the model in `directory`."""
        with np.load(directory / TRAINING_INDEX_FILE_NAME) as arrays:
            return cls(arrays["ids"], arrays["thumbnails"], arrays["slides"])

    def save(self, directory: Path) -> None:
        """Write the index to the model in `directory`."""
        path = directory / TRAINING_INDEX_FILE_NAME
        np.savez_compressed(path, ids=self.ids, thumbnails=self.thumbnails, slides=self.slides)

    def to_redacted(self, include_images: bool) -> TrainingSetIndex:
        """Return a copy without slide names and, unless `include_images`, with blank thumbnails."""
        thumbnails = self.thumbnails if include_images else np.zeros_like(self.thumbnails)
        return TrainingSetIndex(self.ids, thumbnails, np.zeros(0, str))

    def __add__(self, other: TrainingSetIndex) -> TrainingSetIndex:
        ids, rows = np.unique(np.append(self.ids, other.ids), return_index=True)
        thumbnails = np.concatenate([self.thumbnails, other.thumbnails])[rows]
        return TrainingSetIndex(ids, thumbnails, np.union1d(self.slides, other.slides))
