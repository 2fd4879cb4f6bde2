"""The value ranges of a model's training files that have over 8 bits and state no bit depth."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from pollenlab.data import Dataset
from pollenlab.io import ValueRange, ValueRanges

VALUE_RANGES_FILE_NAME = "value-ranges.json"


@dataclass(frozen=True)
class TrainingRanges:
    """A model part that lets a single dark file be scaled as it would have been in training."""

    ranges: tuple[ValueRange, ...] = ()

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> Self:
        """Return the ranges that all grains of `dataset` were read with."""
        scaling = dataset.grains[0].volume_options.scaling
        return cls(scaling.ranges if isinstance(scaling, ValueRanges) else ())

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Return the ranges of the model in `directory`: none if it has no such file."""
        path = directory / VALUE_RANGES_FILE_NAME
        records = json.loads(path.read_bytes()) if path.exists() else []
        return cls(tuple(ValueRange(**record) for record in records))

    def save(self, directory: Path) -> None:
        """Write the ranges, if there are any, to the model in `directory`."""
        if self.ranges:
            records = [asdict(value_range) for value_range in self.ranges]
            (directory / VALUE_RANGES_FILE_NAME).write_text(json.dumps(records), encoding="utf-8")
