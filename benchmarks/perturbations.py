"""Simulated changes of preparation and optics, independent of the platform's perturbations."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def _to_image(pixels):
    return Image.fromarray(np.clip(pixels + 0.5, 0, 255).astype(np.uint8))


def _rescale_image(image, factor):
    return image.resize([round(size * factor) for size in image.size], Image.Resampling.BICUBIC)


def _add_haze(image, blur, haze_fraction, background_color):
    return (
        np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) * (1 - haze_fraction)
        + haze_fraction * background_color
    )


def simulate_restaining(image, random):
    """Apply a random stain and background, up to 20% swelling, specks, blur, haze and noise."""
    gray = np.asarray(_rescale_image(image, random.uniform(1, 1.2)).convert("L")) / 255
    stain_color, background_color = random.uniform(20, 140, 3), random.uniform(200, 255, 3)
    image = _to_image(
        stain_color
        + (background_color - stain_color) * gray[..., None] ** random.uniform(0.75, 1.3)
    )
    for _ in range(random.integers(2, 9)):
        center = (random.uniform(0, 1, 2) * image.size).tolist()
        ImageDraw.Draw(image).circle(
            center, random.uniform(1, 4), fill=tuple(map(int, stain_color))
        )
    pixels = _add_haze(
        image, random.uniform(0.5, 1.5), random.uniform(0.05, 0.25), background_color
    )
    return _to_image(pixels + random.normal(0, 2, pixels.shape))


def simulate_mild_change(image, random):
    """Apply warmer illumination, up to 8% swelling and slight haze. The stain is unchanged."""
    swollen = _rescale_image(image, random.uniform(1, 1.08))
    pixels = _add_haze(swollen, random.uniform(0.3, 1), random.uniform(0.03, 0.12), 230)
    illumination = np.array([random.uniform(1.03, 1.1), 1, random.uniform(0.85, 0.95)])
    return _to_image(pixels * illumination * random.uniform(0.92, 1.08))


def simulate_loose_crop(image, random):
    """Pad each edge by 15% to 45%, with the edge pixels or their median colour plus noise."""
    pixels = np.asarray(image)
    padding = (random.uniform(0.15, 0.45, (2, 2)) * np.array(pixels.shape[:2])[:, None]).astype(int)
    padded = np.pad(pixels, [*padding, (0, 0)], mode="edge")
    if random.random() < 1 / 3:
        return Image.fromarray(padded)
    border_pixels = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    canvas = _to_image(
        np.median(border_pixels, axis=0) + random.normal(0, random.uniform(0, 3), padded.shape)
    )
    canvas.paste(image, (int(padding[1, 0]), int(padding[0, 0])))
    return canvas


CONDITIONS = {
    "same preparation": None,
    "re-stained": simulate_restaining,
    "mild change": simulate_mild_change,
    "half magnification": lambda image, random: _rescale_image(image, 0.5),
    "twice magnification": lambda image, random: _rescale_image(image, 2),
    "loose crop": simulate_loose_crop,
}


def read_perturbed_image(path, condition, seed):
    """Return the image at `path` under `condition` as JPEG bytes, or the unchanged file."""
    if (perturb := CONDITIONS[condition]) is None:
        return path.read_bytes()
    stream = io.BytesIO()
    image = perturb(Image.open(path).convert("RGB"), np.random.default_rng(seed))
    image.save(stream, "JPEG", quality=92)
    return stream.getvalue()
