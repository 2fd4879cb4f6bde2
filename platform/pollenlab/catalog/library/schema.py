"""The schemas of a library's `library.json`, and of the cached detections of a slide."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile
from pollenlab.system import write_json

type CropState = Literal["grains", "review", "excluded"]
"""Also the name of the library's subdirectory that holds such crops."""


class _Document(BaseModel, frozen=True):
    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the document at `path`, or raise `PollenlabError` if it is damaged."""
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except ValueError as error:
            raise PollenlabError(f"{path} is damaged. Restore it, or delete it.") from error

    def save(self, path: Path) -> None:
        """Write the document atomically."""
        write_json(path, self.model_dump())


class DetectedGrain(BaseModel, frozen=True):
    """One grain of a reference field.

    Attributes:
        file_name: The name of its crop, which ends with a hash of the pixels.
        source_name: The `FieldFile.name` of the plane that it was cut from.
        source_keys: Content hashes of its field's files, which survive renaming.
        field: The name of its field. Photographs that overlap are one field.
        corners: The left, top, right and bottom of its box, in pixels.
        um_per_px: The scale, if known.
        is_cut: Whether the edge of the field hides a part of it.
        covered_fraction: The part of its box that the boxes of other grains cover.
        sharpness: As in `Detection`.
        score: The detector's confidence.
    """

    file_name: str
    source_name: str
    source_keys: tuple[str, ...]
    field: str
    corners: tuple[int, int, int, int]
    um_per_px: float | None
    is_cut: bool
    covered_fraction: float
    sharpness: float | None
    score: float


class DetectionDocument(_Document, frozen=True):
    """The `grains` of a group of files, and its `skipped` files."""

    grains: list[DetectedGrain]
    skipped: list[SkippedFile]


class LibraryCrop(BaseModel, frozen=True):
    """A crop of a library.

    Attributes:
        grain: Where it was found.
        taxon: The taxon of its slide.
        slide: The name of that slide.
        label: Its class, which is `taxon` unless a person moved it.
        state: Whether it is trained on, awaits a review or is excluded.
        reason: Why it was set aside, or "" if it was not.
        is_present: False once the source no longer has its field. The record is kept, so that a
            decision applies again if the field returns.
    """

    grain: DetectedGrain
    taxon: str
    slide: str
    label: str
    state: CropState = "grains"
    reason: str = ""
    is_present: bool = True


class LibraryDocument(_Document, frozen=True):
    """The library `name`, with the path of its `source` and all its `crops`."""

    name: str
    source: str
    crops: list[LibraryCrop]
