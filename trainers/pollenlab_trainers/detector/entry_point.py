"""The trainer that the platform finds in the entry-point group `pollenlab.detectors`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pollenlab.detectors import BoxedField
from pollenlab.segmentation import GrainDetector
from pollenlab_trainers.detector.fine_tuning import DEFAULT_STEP_COUNT, fine_tune_detector
from pollenlab_trainers.detector.scene import AnnotatedField


def train_detector(
    fields: Sequence[BoxedField],
    base_detector: GrainDetector,
    step_count: int | None,
    output_directory: Path,
) -> None:
    """Fine-tune `base_detector` on `fields`, and save the result to `output_directory`."""
    annotated_fields = [
        AnnotatedField(
            pixels=np.asarray(field.read_image()),
            boxes=field.grain_boxes.astype(np.float32),
            negative_boxes=field.debris_boxes.astype(np.float32),
            is_complete=field.is_complete,
        )
        for field in fields
    ]
    fine_tune_detector(
        annotated_fields, output_directory, base_detector, step_count or DEFAULT_STEP_COUNT
    )
