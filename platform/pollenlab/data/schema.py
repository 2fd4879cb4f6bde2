"""Schemas of the JSON documents that store a dataset's split and a run's view of its dataset."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from pollenlab.data.split import Split
from pollenlab.io import SkippedFile
from pollenlab.text import casefold_name


class SplitDocument(BaseModel):
    """The split of one dataset version, stored as the project artifact `datasets/*.json`.

    Attributes:
        subsets_by_grain_id: As in `SplitAssignments`.
        subsets_by_group_key: As in `SplitAssignments`.
        notes: The notes of the split when it was created.
        divided_slide_keys: The `casefold_name` of each slide that is split by field or by grain.
    """

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    subsets_by_grain_id: dict[str, str] = Field(alias="grains")
    subsets_by_group_key: dict[str, str] = Field(alias="slides")
    notes: tuple[str, ...]
    divided_slide_keys: frozenset[str] = Field(frozenset(), alias="divided_slides")

    @classmethod
    def from_split(cls, split: Split) -> Self:
        """Return the document that stores `split`."""
        assignments = split.to_assignments()
        return cls(
            subsets_by_grain_id=dict(assignments.subsets_by_grain_id),
            subsets_by_group_key=dict(assignments.subsets_by_group_key),
            notes=split.notes,
            divided_slide_keys=frozenset(
                casefold_name(grain.slide)
                for grain in split.dataset.grains
                if grain.slide and grain.is_slide_divided
            ),
        )


class RunDatasetDocument(BaseModel):
    """The notes on a run's dataset, stored as the run artifact `dataset.json`.

    Attributes:
        notes: Limitations of the dataset and of the scores.
        skipped_files: The files that the run excluded.
    """

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    notes: tuple[str, ...]
    skipped_files: tuple[SkippedFile, ...] = Field((), alias="skipped")
