"""Annotated fields, and the square training scenes that are sampled from them."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab_trainers.detector.artifacts import sample_log_uniform

SCENE_SIZE = 224
_MAX_ZOOM = 2.5
_FULL_WINDOW_PROBABILITY = 0.7
UNIT_CIRCLE = np.stack(
    [np.cos(np.arange(32) * np.pi / 16), np.sin(np.arange(32) * np.pi / 16)], axis=1
).astype(np.float32)


def _create_empty_boxes() -> FloatArray:
    return np.zeros((0, 4), np.float32)


@dataclass(frozen=True, eq=False)
class AnnotatedField:
    """An image with boxes, each array of shape (n, 4): left, top, right and bottom in pixels.

    Attributes:
        pixels: RGB values of shape (height, width, 3).
        boxes: Grains.
        negative_boxes: Objects that are known not to be one grain, such as debris or a clump.
        ignore_boxes: Regions that count neither as grains nor as background.
        is_complete: Whether everything outside `boxes` and `ignore_boxes` is background.
    """

    pixels: PixelArray
    boxes: FloatArray
    negative_boxes: FloatArray = field(default_factory=_create_empty_boxes)
    ignore_boxes: FloatArray = field(default_factory=_create_empty_boxes)
    is_complete: bool = True


@dataclass(eq=False)
class Scene:
    """A training image under construction. Outlines are (n, 2) arrays of x and y.

    Attributes:
        image: RGB values from 0 to 1, of shape (SCENE_SIZE, SCENE_SIZE, 3).
        view: Shape (SCENE_SIZE, SCENE_SIZE): 1 where the slide is visible, otherwise 0.
        grains: The whole outline of each grain, including any part that is out of view.
        ignored: Outlines of regions without a label.
        negatives: Outlines of objects that are known not to be one grain.
        bubbles: Outlines of pasted air bubbles.
        is_complete: Whether everything else is background.
    """

    image: FloatArray
    view: FloatArray
    grains: list[FloatArray] = field(default_factory=list)
    ignored: list[FloatArray] = field(default_factory=list)
    negatives: list[FloatArray] = field(default_factory=list)
    bubbles: list[FloatArray] = field(default_factory=list)
    is_complete: bool = True


def sample_window(rng: Generator, source: AnnotatedField, size_range: tuple[float, float]) -> Scene:
    """Cut a randomly zoomed, flipped and transposed window out of `source`.

    Args:
        rng: The source of randomness.
        source: The field.
        size_range: The range of the size, in scene pixels, of a randomly chosen grain.
    """
    height, width = source.pixels.shape[:2]
    anchors = np.concatenate([source.boxes, source.negative_boxes])
    center = rng.uniform((0, 0), (width, height))
    zoom = sample_log_uniform(rng, 0.25, 1)
    if len(anchors):
        anchor = anchors[int(rng.integers(len(anchors)))]
        anchor_size = max(float((anchor[2:] - anchor[:2]).max()), 8)
        high = min(size_range[1], _MAX_ZOOM * anchor_size)
        zoom = sample_log_uniform(rng, min(size_range[0], high), high) / anchor_size
        if rng.random() < _FULL_WINDOW_PROBABILITY:
            zoom = max(zoom, min(SCENE_SIZE / min(width, height), high / anchor_size))
        if not source.is_complete or rng.random() < 0.75:
            offset = rng.uniform(-0.45, 0.45, 2) * SCENE_SIZE / zoom
            center = (anchor[:2] + anchor[2:]) / 2 + offset
    return _cut_window(rng, source, center, zoom)


def sample_overview(rng: Generator, source: AnnotatedField) -> Scene:
    """Return all of `source` as it appears at a coarse pyramid level, where it is no grain."""
    zoom = sample_log_uniform(rng, 64, SCENE_SIZE) / max(source.pixels.shape)
    return _cut_window(rng, source, np.zeros(2), zoom)


def _cut_window(rng: Generator, source: AnnotatedField, center: FloatArray, zoom: float) -> Scene:
    height, width = source.pixels.shape[:2]
    extent = np.maximum(SCENE_SIZE / zoom * np.exp(rng.uniform(-0.08, 0.08, 2)), 1)
    start = np.clip(center - extent / 2, 0, np.maximum((width, height) - extent, 0)).astype(int)
    stop = np.minimum(start + np.ceil(extent), (width, height)).astype(int)
    output_size = np.clip(np.round((stop - start) * SCENE_SIZE / extent), 1, SCENE_SIZE).astype(int)
    window = _resize(source.pixels[start[1] : stop[1], start[0] : stop[0]], output_size.tolist())
    image = np.zeros((SCENE_SIZE, SCENE_SIZE, 3), np.float32)
    view = np.zeros((SCENE_SIZE, SCENE_SIZE), np.float32)
    image[: output_size[1], : output_size[0]] = window / np.float32(255)
    view[: output_size[1], : output_size[0]] = 1

    def convert_boxes(boxes: FloatArray) -> list[FloatArray]:
        boxes = boxes[((boxes[:, 2:] > start) & (boxes[:, :2] < stop)).all(axis=1)]
        centers, radii = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
        outlines = centers[:, None] + radii[:, None] * UNIT_CIRCLE
        return list(((outlines - start) * output_size / (stop - start)).astype(np.float32))

    scene = Scene(
        image=image,
        view=view,
        grains=convert_boxes(_extend_cut_boxes(source.boxes, width, height)),
        ignored=convert_boxes(source.ignore_boxes),
        negatives=convert_boxes(source.negative_boxes),
        is_complete=source.is_complete,
    )
    _flip_scene(rng, scene)
    return scene


def _resize(pixels: PixelArray, size: list[int]) -> PixelArray:
    # Halving has a fast path in OpenCV; area interpolation by other factors is slow.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def _extend_cut_boxes(boxes: FloatArray, width: int, height: int) -> FloatArray:
    """Extend each box that touches the image border to the circle that it is a segment of."""
    extended = boxes.copy()
    sizes = np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
    for axis, limit in enumerate((width, height)):
        depth, chord = sizes[:, axis], sizes[:, 1 - axis]
        diameter = np.where(depth < chord / 2, chord**2 / (4 * depth) + depth, chord)
        missing = np.clip(diameter, depth, np.maximum(depth, 1.5 * chord)) - depth
        extended[:, axis] -= np.where(boxes[:, axis] <= 1, missing, 0)
        extended[:, axis + 2] += np.where(boxes[:, axis + 2] >= limit - 1, missing, 0)
    return extended


def _flip_scene(rng: Generator, scene: Scene) -> None:
    outlines = [*scene.grains, *scene.ignored, *scene.negatives]
    for axis in (0, 1):
        if rng.random() < 0.5:
            scene.image = np.asarray(cv2.flip(scene.image, 1 - axis))
            scene.view = np.asarray(cv2.flip(scene.view, 1 - axis))
            for outline in outlines:
                outline[:, axis] = SCENE_SIZE - outline[:, axis]
    if rng.random() < 0.5:
        scene.image = np.asarray(cv2.transpose(scene.image))
        scene.view = np.asarray(cv2.transpose(scene.view))
        for outline in outlines:
            outline[:] = outline[:, ::-1].copy()
