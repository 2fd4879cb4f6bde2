"""Simulate another microscope and camera: colour, contrast, field stop, blur, noise and JPEG."""

import cv2
import numpy as np
from numpy.random import Generator

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab_trainers.detector.artifacts import (
    blur_image,
    draw_noise,
    draw_scale_bar,
    sample_log_uniform,
)
from pollenlab_trainers.detector.scene import SCENE_SIZE, Scene

_NOISE = np.random.default_rng(0).standard_normal((2 * SCENE_SIZE, 2 * SCENE_SIZE, 3), np.float32)


def change_colors(rng: Generator, scene: Scene) -> None:
    """Change the hue, contrast and background colour, or turn the scene into a dark field."""
    background = np.array(cv2.mean(scene.image, (scene.view > 0.5).astype(np.uint8))[:3])
    matrix = np.eye(3)
    if rng.random() < 0.3:
        matrix = matrix[rng.permutation(3)]
    saturation = 0 if rng.random() < 0.08 else sample_log_uniform(rng, 0.5, 1.5)
    matrix = saturation * matrix + (1 - saturation) / 3
    new_background = matrix @ background * np.exp(rng.normal(0, 0.1 if saturation else 0, 3))
    new_background *= rng.uniform(0.55, 1.05) / max(new_background.max(), 0.8)
    matrix *= sample_log_uniform(rng, 0.6, 1.7)
    if background.mean() > 0.55 and rng.random() < 0.18:
        matrix = -matrix
        new_background = rng.uniform(0.02, 0.5) * rng.uniform(0.4, 1, 3)
    transform = np.column_stack([matrix, new_background - matrix @ background])
    scene.image = np.asarray(cv2.transform(scene.image, transform), np.float32)


def add_field_stop(rng: Generator, scene: Scene) -> None:
    """Hide what lies beyond a round field stop or a straight image border."""
    axis = np.arange(SCENE_SIZE, dtype=np.float32)
    if rng.random() < 0.35:
        limits = rng.uniform(0.6, 1.1, 2) * SCENE_SIZE
        scene.view *= (axis < limits[0]) & (axis[:, None] < limits[1])
        return
    radius, angle = sample_log_uniform(rng, 100, 900), rng.uniform(0, 2 * np.pi)
    distance = max(0, radius - rng.uniform(20, 120))
    x, y = (SCENE_SIZE / 2 + distance * np.array([np.cos(angle), np.sin(angle)])).tolist()
    depth = radius - np.hypot(axis - x, axis[:, None] - y)
    scene.view *= np.clip(0.5 + depth / sample_log_uniform(rng, 1, 12), 0, 1)


def photograph_scene(rng: Generator, scene: Scene) -> PixelArray:
    """Return the scene as 8-bit RGB, with uneven light, defocus, noise and compression."""
    light = scene.view[..., None] * (
        1 + sample_log_uniform(rng, 0.005, 0.08) * draw_noise(rng, SCENE_SIZE, 2)
    )
    image: FloatArray = scene.image * light
    if rng.random() < 0.3:
        image += (1 - scene.view[..., None]) * rng.uniform(0, 0.12)
    if rng.random() < 0.06:
        draw_scale_bar(rng, image)
    if rng.random() < 0.25:
        image = blur_image(image, rng.uniform(0.4, 1.1))
    elif rng.random() < 0.15:
        image += (image - blur_image(image, 1.2)) * rng.uniform(0.3, 1.2)
    if rng.random() < 0.6:
        row, column = rng.integers(SCENE_SIZE, size=2)
        noise = _NOISE[row : row + SCENE_SIZE, column : column + SCENE_SIZE]
        image += noise * sample_log_uniform(rng, 0.002, 0.025)
    pixels = cv2.convertScaleAbs(np.maximum(image, 0), alpha=255)
    if rng.random() < 0.25:
        options = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))]
        return np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, options)[1], cv2.IMREAD_COLOR))
    return np.asarray(pixels, np.uint8)
