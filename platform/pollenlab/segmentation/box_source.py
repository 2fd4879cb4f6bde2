"""Where the boxes of a segmentation come from: a detector, or the output of another tool."""

import hashlib
from dataclasses import dataclass
from typing import Self

from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile
from pollenlab.segmentation.box_import import ImportedBoxes
from pollenlab.segmentation.grain_detector import (
    GRAPH_FILE_NAME,
    GrainDetector,
    load_pretrained_detector,
)
from pollenlab.segmentation.results import BoxProvider

_CHECKSUM_LENGTH = 8


@dataclass(frozen=True)
class BoxSource:
    """A detector or imported boxes, with the name that samples and reports record.

    Attributes:
        name: Such as "version 3 (9c1d22e0)", with a checksum of the weights or of the boxes.
        detector: Finds the grains, unless `imported_boxes` is set.
        imported_boxes: Replaces the detection.
    """

    name: str
    detector: GrainDetector
    imported_boxes: ImportedBoxes | None = None

    @classmethod
    def from_detector(cls, detector: GrainDetector, title: str) -> Self:
        """Name `detector` by `title` and its checksum.

        Raises:
            PollenlabError: If its weights cannot be read.
        """
        weights_file = (detector.directory / GRAPH_FILE_NAME).with_suffix(".bin")
        try:
            checksum = hashlib.sha256(weights_file.read_bytes()).hexdigest()
        except OSError as error:
            raise PollenlabError(
                f"The detector's weights cannot be read: {weights_file}.", parameter="detector"
            ) from error
        return cls(f"{title} ({checksum[:_CHECKSUM_LENGTH]})", detector)

    @classmethod
    def from_built_in_detector(cls) -> Self:
        """Use the detector that ships with the package."""
        return cls.from_detector(load_pretrained_detector(), "built-in")

    @classmethod
    def from_imported_boxes(cls, boxes: ImportedBoxes) -> Self:
        """Use `boxes` in place of a detector."""
        name = f"boxes from {boxes.box_file.resolve().name} ({boxes.checksum[:_CHECKSUM_LENGTH]})"
        return cls(name, load_pretrained_detector(), boxes)

    @property
    def skipped(self) -> list[SkippedFile]:
        """The imported annotations that were left out."""
        return self.imported_boxes.skipped if self.imported_boxes else []

    @property
    def box_provider(self) -> BoxProvider | None:
        """The argument `imported_boxes` of `segment_fields`."""
        return self.imported_boxes.get_objects if self.imported_boxes else None
