"""The fixed perturbation behind the transfer score, which simulates another laboratory's slide.

No model is trained or calibrated on it. Training augmentation shares no code with it, but both
vary a grain's shading, because real preparations do.
Scores are comparable only under one `PERTURBATION_VERSION`, so increment that with any change.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from pollenlab.array_types import FloatArray
from pollenlab.data import ImageOrVolume, Volume

PERTURBATION_VERSION = 2

_MAX_IMAGE_SIZE = 320
_SWELLING_RANGE = (1, 1.2)
_HAZE_RANGE = (0.05, 0.3)
_CLEARING_RANGE = (0.5, 1.2)  # The fraction of the grain's shading that is removed.
_SHADING_RADIUS = 0.08  # As a fraction of the image size.
_CLEARED_LEVELS = (40, 240)
_MAX_DARK_FIELD_LEVEL = 64
# The colour of a densely stained wall: fuchsin, safranin, acetolysed, methyl green, gentian, none.
_STAIN_COLORS = np.array(
    [[150, 25, 115], [170, 45, 50], [105, 70, 25], [25, 115, 105], [65, 35, 140], [95, 95, 80]]
)
_DEBRIS_VERTEX_COUNT = 7


def perturb_grain(image: ImageOrVolume, grain_id: str) -> ImageOrVolume:
    """Apply `perturb_stack` to a volume, or `perturb_image` to an image."""
    if isinstance(image, Volume):
        return perturb_stack(image, grain_id)
    return perturb_image(image, grain_id)


def perturb_image(image: Image.Image, grain_id: str) -> Image.Image:
    """Apply swelling, clearing, debris, blur, a stain and haze. The hex `grain_id` is the seed."""
    rng = _create_rng(grain_id)
    scale = min(1, _MAX_IMAGE_SIZE / max(image.size))
    width, height = np.maximum(8, np.array(image.size) * scale * rng.uniform(*_SWELLING_RANGE, 2))
    gray = image.convert("L").resize((round(width), round(height)), Image.Resampling.BICUBIC)
    gray = _clear_contents(gray, rng.uniform(*_CLEARING_RANGE))
    _draw_debris(gray, rng)
    gray = gray.filter(ImageFilter.GaussianBlur(max(gray.size) * rng.uniform(0.002, 0.007)))
    # Beer-Lambert: the stain's transmittance is raised to its uptake, which the grey level gives.
    background = rng.uniform(200, 250, 3)
    stain = _STAIN_COLORS[rng.integers(len(_STAIN_COLORS))] * rng.uniform(0.7, 1.2, 3)
    uptake = np.linspace(1, 0, 256)[:, None] * rng.uniform(1, 1.6)
    haze = rng.uniform(*_HAZE_RANGE)
    lookup_table = background * ((1 - haze) * (stain / 255) ** uptake + haze)
    pixels = lookup_table.astype(np.float32)[np.asarray(gray)]
    pixels += 1.5 * rng.standard_normal((gray.height, gray.width, 1), np.float32)
    return Image.fromarray(np.clip(pixels + 0.5, 0, 255).astype(np.uint8))


def perturb_stack(volume: Volume, grain_id: str) -> Volume:
    """Perturb a grey stack like an image, with gamma for the stain, and drop planes at one end."""
    rng = _create_rng(grain_id)
    plane_count = len(volume.voxels)
    dropped_count = int(rng.integers(plane_count // 10 + 1))
    if rng.random() < 0.5:
        planes = volume.voxels[dropped_count:]
    else:
        planes = volume.voxels[: plane_count - dropped_count]
    swelling = rng.uniform(*_SWELLING_RANGE, 2)
    width, height = (np.array(planes.shape[:0:-1]) * swelling).round().astype(int).tolist()
    debris = Image.new("L", (width, height), 255)
    _draw_debris(debris, rng)
    debris_index = int(rng.integers(len(planes)))
    blur_radius = rng.uniform(0.001, 0.004) * max(width, height)
    gamma_curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.8, 1.4)
    haze = rng.uniform(*_HAZE_RANGE)
    haze_level = gamma_curve[int(planes.mean())]
    lookup_table = ((1 - haze) * gamma_curve + haze * haze_level).astype(np.float32)

    def perturb_plane(index: int) -> FloatArray:
        plane = Image.fromarray(planes[index]).resize((width, height), Image.Resampling.BICUBIC)
        shadow = debris.filter(ImageFilter.BoxBlur(0.01 * width * abs(index - debris_index)))
        pixels = lookup_table[np.asarray(plane.filter(ImageFilter.GaussianBlur(blur_radius)))]
        # The debris absorbs half as much light as in `perturb_image`.
        pixels *= 0.5 + np.asarray(shadow, np.float32) / 510
        return np.asarray(pixels + rng.standard_normal(pixels.shape, np.float32))

    voxels = np.array([perturb_plane(index) for index in range(len(planes))])
    return Volume(np.clip(voxels + 0.5, 0, 255).astype(np.uint8), volume.spacing)


def _create_rng(grain_id: str) -> np.random.Generator:
    return np.random.default_rng([PERTURBATION_VERSION, int(grain_id, 16)])


def _clear_contents(gray: Image.Image, fraction: float) -> Image.Image:
    """Return a bright-field image with the wall's detail, and without `fraction` of the shading.

    Acetolysis empties a grain, and stains differ in whether they enter it. Without this step, the
    score favours features that fail on real slides of another laboratory.
    """
    pixels = np.asarray(gray, np.float32)
    shading = gray.filter(ImageFilter.GaussianBlur(_SHADING_RADIUS * max(gray.size)))
    background = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    is_dark_field = background < min(_MAX_DARK_FIELD_LEVEL, pixels.mean())
    cleared = pixels - fraction * np.asarray(shading, np.float32)
    if is_dark_field:
        cleared = -cleared
    low, high = np.quantile(cleared, [0.005, 0.995])
    darkest, brightest = _CLEARED_LEVELS
    levels = darkest + (brightest - darkest) * (cleared - low) / (high - low + 1e-3)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def _draw_debris(gray: Image.Image, rng: np.random.Generator) -> None:
    draw = ImageDraw.Draw(gray)
    for _ in range(rng.integers(3, 10)):
        angles = np.sort(rng.uniform(0, 2 * np.pi, _DEBRIS_VERTEX_COUNT))
        mean_radius = max(gray.size) * rng.uniform(0.008, 0.03)
        radii = mean_radius * rng.uniform(0.6, 1.2, _DEBRIS_VERTEX_COUNT)
        x, y = rng.uniform(0, 1, 2) * gray.size
        vertices = zip(x + radii * np.cos(angles), y + radii * np.sin(angles), strict=True)
        draw.polygon(list(vertices), fill=int(rng.integers(20, 110)))
