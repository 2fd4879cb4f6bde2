"""Cut an object out of its field as in a reference collection: alone, on the background."""

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.segmentation.boxes import compute_centers, compute_extents, compute_intersections

_MARGIN = 0.1  # of the longer side
_MIN_MARGIN_PIXELS = 4
_MASK_SIZE = 32
_SAMPLE_GRID_SIZE = 64
# Distances from an object's centre, in half sizes of its box.
_GRAIN_RADIUS, _HALO_RADIUS, _BLEND_WIDTH = 0.92, 1.2, 0.12
# Relative to the brightness of the background.
_MAX_LOCAL_DEVIATION, _MAX_STOP_BRIGHTNESS = 0.3, 0.6
_MIN_LOCAL_SAMPLE_COUNT = 12


class GrainCropper:
    """Crop the objects of one image, and cover what does not belong to each."""

    def __init__(self, image: Image.Image, grain_boxes: IntArray) -> None:
        """`grain_boxes`, of shape (n, 4), are the neighbours that a crop must not show."""
        self._image = image
        self._grain_boxes = grain_boxes.astype(float)
        self._background_color = _estimate_background_color(image, self._grain_boxes)

    def crop(self, box: IntArray, *, is_cut: bool = False) -> Image.Image:
        """Return the object in `box` with a margin.

        Neighbours, and what lies beyond the image, take the colour of the background. If `is_cut`,
        so does a field stop.
        """
        margin = max(_MIN_MARGIN_PIXELS, round(_MARGIN * (box[2:] - box[:2]).max()))
        window = box + margin * np.array([-1, -1, 1, 1])
        crop = self._image.crop(window.tolist())
        is_neighbor = compute_intersections(window.astype(float), self._grain_boxes) > 0
        neighbors = self._grain_boxes[is_neighbor]
        neighbors = neighbors[(neighbors != box).any(axis=1)]
        visible = np.clip(window, 0, self._image.size * 2)
        if not len(neighbors) and not is_cut and (visible == window).all():
            return crop

        steps = (np.arange(_MASK_SIZE) + 0.5) / _MASK_SIZE
        x, y = window[0] + steps * crop.width, window[1] + steps * crop.height
        [grain_radii] = _compute_radii(box[None].astype(float), x, y)
        neighbor_radii = _compute_radii(neighbors, x, y).min(axis=0, initial=np.inf)
        # Between two touching grains, a pixel goes to the one that it lies deeper in.
        depth = np.minimum(grain_radii, _HALO_RADIUS) - neighbor_radii
        cover = np.clip(0.5 + depth / _BLEND_WIDTH, 0, 1)
        cover *= np.clip((grain_radii - _GRAIN_RADIUS) / _BLEND_WIDTH + 0.5, 0, 1)
        colors = np.asarray(crop.resize((_MASK_SIZE, _MASK_SIZE), Image.Resampling.NEAREST))
        if is_cut:
            is_dark = colors.mean(axis=2) < _MAX_STOP_BRIGHTNESS * self._background_color.mean()
            cover[is_dark & (grain_radii > 1)] = 1
        fill = self._get_local_color(colors[(grain_radii > 1.1) & (neighbor_radii > 1.1)])
        mask = Image.fromarray((cover * 255).astype(np.uint8))
        crop.paste(fill, mask=mask.resize(crop.size, Image.Resampling.BILINEAR))
        inside = (visible - np.tile(window[:2], 2)).tolist()
        result = Image.new("RGB", crop.size, fill)
        result.paste(crop.crop(inside), inside[:2])
        return result

    def _get_local_color(self, samples: IntArray) -> tuple[int, ...]:
        """Return the median of the RGB `samples` that show the slide, since light is uneven."""
        deviations = np.abs(samples - self._background_color).max(axis=1)
        samples = samples[deviations <= _MAX_LOCAL_DEVIATION * self._background_color.max()]
        is_enough = len(samples) >= _MIN_LOCAL_SAMPLE_COUNT
        color = np.median(samples, axis=0) if is_enough else self._background_color
        return tuple(round(value) for value in color.tolist())


def _compute_radii(boxes: FloatArray, x: FloatArray, y: FloatArray) -> FloatArray:
    """Return the distances, in half sizes, of a grid from each box's centre: (box, y, x)."""
    centers, half_extents = compute_centers(boxes), np.maximum(compute_extents(boxes), 1) / 2
    across = (x - centers[:, :1]) / half_extents[:, :1]
    down = (y - centers[:, 1:]) / half_extents[:, 1:]
    return np.asarray(np.sqrt(across[:, None] ** 2 + down[..., None] ** 2))


def _estimate_background_color(image: Image.Image, boxes: FloatArray) -> FloatArray:
    """Return the median colour between the grains in the central half, inside any field stop."""
    size = _SAMPLE_GRID_SIZE
    center = (image.width / 4, image.height / 4, image.width * 3 / 4, image.height * 3 / 4)
    colors = np.asarray(image.resize((size, size), Image.Resampling.NEAREST, center))
    cells = (boxes / (image.size * 2) * 2 - 0.5) * size
    is_background = np.ones((size, size), bool)
    for left, top, right, bottom in np.clip(cells.round(), 0, size).astype(int).tolist():
        is_background[top:bottom, left:right] = False
    samples = colors[is_background] if is_background.any() else colors.reshape(-1, 3)
    return np.asarray(np.median(samples, axis=0))
