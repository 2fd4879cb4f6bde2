"""Classify, evaluate and segment images."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pollenlab.lab.context import (
    ImageInputs,
    LabContext,
    ModelReference,
    PathLike,
    expand_path,
    list_image_inputs,
)
from pollenlab.lab.stored_calibration import add_set_calibration
from pollenlab.serving import PredictionResult, collect_image_sources, predict_images

if TYPE_CHECKING:
    from pollenlab.evaluation import Evaluation
    from pollenlab.segmentation import SegmentationExport

_MISSING_THUMBNAILS_NOTE = (
    "The model was exported without images, so edited copies of its training grains are not "
    "counted as trained on."
)


class InferenceService:
    """Operations that apply a model or the grain detector. They store nothing in the workspace."""

    def __init__(self, context: LabContext) -> None:
        self._context = context

    def predict_images(
        self,
        images: ImageInputs,
        model: ModelReference = "champion",
        *,
        um_per_px: float | None = None,
    ) -> PredictionResult:
        """Classify images or stacks of single grains. See `Lab.predict`."""
        volume_options = self._context.get_volume_options()
        sources, skipped = collect_image_sources(
            list_image_inputs(images), group_planes=True, volume_options=volume_options
        )
        loaded_model = add_set_calibration(self._context, self._context.load_model(model))
        return predict_images(loaded_model, sources, skipped, volume_options, um_per_px)

    def evaluate_model(self, data: PathLike, model: ModelReference = "champion") -> Evaluation:
        """Score a model on a labelled dataset. See `Lab.evaluate`."""
        from pollenlab.evaluation import evaluate_model

        loaded_model = self._context.load_model(model)
        dataset = self._context.load_grain_dataset(data, loaded_model.read_value_ranges())
        evaluation = evaluate_model(loaded_model, dataset)
        if loaded_model.has_all_thumbnails():
            return evaluation
        return replace(evaluation, notes=[*evaluation.notes, _MISSING_THUMBNAILS_NOTE])

    def segment_fields(
        self,
        fields: ImageInputs,
        output_directory: PathLike,
        um_per_px: float | None = None,
        boxes: PathLike | None = None,
        *,
        detector: ModelReference = "champion",
        use_boxes: PathLike | None = None,
    ) -> SegmentationExport:
        """Detect the grains in whole fields, and write their crops. See `Lab.segment`."""
        from pollenlab.lab.detector_service import DetectorService
        from pollenlab.segmentation import write_crops

        sources, skipped = collect_image_sources(
            list_image_inputs(fields),
            group_planes=False,
            volume_options=self._context.get_volume_options(),
        )
        box_source = DetectorService(self._context).load_box_source(detector, use_boxes, sources)
        boxes_path = expand_path(boxes) if boxes else None
        return write_crops(
            sources, skipped, expand_path(output_directory), um_per_px, boxes_path, box_source
        )
