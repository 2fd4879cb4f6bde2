"""Occlusion sensitivity: blur one patch at a time, and measure the loss of confidence.

It needs only `classify`, so it works for every kind of model. Patches are blurred and not filled,
because the edges of a filled patch would change how the grain is cropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from plotly.colors import hex_to_rgb, sequential
from scipy import ndimage

from pollenlab.array_types import FloatArray
from pollenlab.data import ImageOrVolume, Volume, convert_to_image
from pollenlab.serving import MAX_WORKING_SIZE, Model, find_grain_bounds, map_inference_batches

# Patches along each axis. A stack takes several times as long to classify as an image.
_GRID_SIZE_BY_DIMENSIONS = {2: 6, 3: 4}
_PROBABILITY_FLOOR = 1e-30
_OVERLAY_OPACITY = 0.55


@dataclass(frozen=True, eq=False)
class OcclusionMap:
    """The regions of a grain on which a prediction depends.

    Attributes:
        predicted_label: The class that is explained.
        confidence: The probability of `predicted_label`.
        saliency: For each pixel, the loss in log-odds of `predicted_label` when it is blurred.
        image: The grain, at the size of `saliency`.
        has_seen_grain: Whether the model was fitted on the grain.
    """

    predicted_label: str
    confidence: float
    saliency: FloatArray
    image: Image.Image
    has_seen_grain: bool = False

    def render_overlay(self) -> Image.Image:
        """Return a heat map over the grey image. Brighter means a greater loss."""
        intensities = self.saliency.clip(0) / max(float(self.saliency.max()), 1e-6)
        colormap = np.array([hex_to_rgb(color) for color in sequential.Inferno])
        positions = np.linspace(0, 1, len(colormap))
        channels = [np.interp(intensities, positions, channel) for channel in colormap.T]
        heat_map = Image.fromarray(np.stack(channels, axis=-1).astype(np.uint8))
        return Image.blend(self.image.convert("L").convert("RGB"), heat_map, _OVERLAY_OPACITY)


def compute_occlusion_map(
    model: Model, source: ImageOrVolume, label: str | None = None
) -> OcclusionMap:
    """Compute the map for one grain. A volume is blurred in all of its planes at once.

    `label` is the class to explain. The default is the one that `model` predicts.
    """
    probabilities = model.classifier.classify([source]).probabilities[0]
    classes = model.metadata.classes
    class_index = classes.index(label) if label else int(probabilities.argmax())
    if not isinstance(source, Volume) and max(source.size) > MAX_WORKING_SIZE:
        source = source.copy()
        source.thumbnail((MAX_WORKING_SIZE, MAX_WORKING_SIZE))
    image, classifier = convert_to_image(source), model.classifier.to_continuous()
    masks, radius = _make_patch_masks(image, _GRID_SIZE_BY_DIMENSIONS[model.metadata.dimensions])
    pixels = np.asarray(source.voxels if isinstance(source, Volume) else source, np.float32)
    spatial_axes = (1, 2) if isinstance(source, Volume) else (0, 1)
    high_pass = pixels - ndimage.gaussian_filter(pixels, radius / 2, axes=spatial_axes)

    def blur_patch(mask: FloatArray) -> ImageOrVolume:
        if isinstance(source, Volume):
            return Volume((pixels - mask * high_pass).astype(np.uint8), source.spacing)
        return Image.fromarray((pixels - mask[..., None] * high_pass).astype(np.uint8))

    def classify_batch(batch: Sequence[FloatArray]) -> list[FloatArray]:
        return list(classifier.classify([blur_patch(mask) for mask in batch]).probabilities)

    # The first mask is empty, and gives the baseline.
    outputs = map_inference_batches(model, classify_batch, [np.zeros_like(masks[0]), *masks])
    log_odds = _compute_log_odds(np.array(list(outputs), np.float64), class_index)
    weights = np.stack(masks)
    losses = np.tensordot(log_odds[0] - log_odds[1:], weights, 1)
    saliency = losses / np.maximum(1, weights.sum(axis=0))
    return OcclusionMap(classes[class_index], float(probabilities[class_index]), saliency, image)


def _compute_log_odds(probabilities: FloatArray, class_index: int) -> FloatArray:
    selected = probabilities[:, class_index] + _PROBABILITY_FLOOR
    remainder = np.delete(probabilities, class_index, 1).sum(axis=1) + _PROBABILITY_FLOOR
    return np.asarray(np.log(selected) - np.log(remainder))


def _make_patch_masks(image: Image.Image, grid_size: int) -> tuple[list[FloatArray], float]:
    """Return soft, overlapping discs that cover the grain, and their radius in pixels."""
    left, top, right, bottom = find_grain_bounds(image)
    centers = (np.arange(grid_size) + 0.5) / grid_size
    radius = max(right - left, bottom - top) / grid_size
    y, x = np.ogrid[: image.height, : image.width]
    distance_maps = (
        np.hypot(x - left - center_x * (right - left), y - top - center_y * (bottom - top))
        for center_y in centers
        for center_x in centers
    )
    masks = [np.clip(2 - 1.5 * distances / radius, 0, 1) for distances in distance_maps]
    return [mask.astype(np.float32) for mask in masks], radius
