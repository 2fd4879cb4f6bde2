"""Generated images, datasets, prediction tables and small recipe settings."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from pollenlab.data.dataset import Dataset, Grain
from pollenlab.demo.synthetic_grains import (
    MORPHOLOGIES,
    SAMPLE_COUNTS,
    STAINS,
    draw_grain,
    save_simulated_image,
)
from pollenlab.evaluation.predictions import Predictions

# Two DINOv2 blocks over 16 patches are enough to tell the simulated classes apart.
SMALL_SETTINGS = {
    "size": 56,
    "stages": "1,2",
    "colour_size": 56,
    "colour_stages": "1,2",
    "copies": 1,
}
WEAK_SETTINGS = SMALL_SETTINGS | {
    "colour": False,
    "copies": 0,
    "components": 2,
    "damping": 0,
    "ridge": 100,
}
SMALL_STACK_SETTINGS = {"size": 84, "stages": "2,4", "copies": 0}


def format_setting_flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


SMALL_FLAGS = format_setting_flags(SMALL_SETTINGS)


def create_image(seed, size=(48, 40)):
    """Return a smooth random image, different for each seed."""
    coarse = np.random.default_rng(seed).integers(0, 256, (10, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def write_images(root, names):
    for seed, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        create_image(seed).save(root / name)
    return root


def write_sample(directory):
    """Write the crops of one sample, as in `SAMPLE_COUNTS`, with a stain unseen in training."""
    rng = np.random.default_rng(2)
    names = [name for name, count in SAMPLE_COUNTS.items() for _ in range(count)]
    for number, name in enumerate(rng.permutation(names), start=1):
        save_simulated_image(
            draw_grain(MORPHOLOGIES[name], STAINS[-1], rng),
            directory / f"simulated_{number}.png",
        )


def create_dataset(rows):
    """Return a dataset without files, from (number, label, slide[, subset]) tuples."""
    grains = tuple(
        Grain(
            Path(f"{number}.png"),
            label,
            slide,
            None,
            *subset,
            id=f"{number * 2654435761 % 2**32:08x}",
            size=(9, 9),
        )
        for number, label, slide, *subset in rows
    )
    thumbnails = [
        np.random.default_rng(row[0]).integers(0, 256, (40, 40), np.uint8) for row in rows
    ]
    return Dataset(Path("data"), grains, np.stack(thumbnails)).deduplicate_grains()


def create_predictions(accuracy, seed, grain_count=300):
    """Return predictions for five classes, each correct with the probability `accuracy`."""
    rng, numbers = np.random.default_rng(seed), np.tile(np.arange(grain_count), 2)
    labels = numbers % 5
    wrong_labels = (labels + rng.integers(1, 5, len(labels))) % 5
    predicted_labels = np.where(rng.random(len(labels)) < accuracy, labels, wrong_labels)
    rows = pd.DataFrame(
        {
            "grain": numbers.astype(str),
            "label": np.array(list("abcde"))[labels],
            "slide": "",
            "group": numbers,
            "side": np.where(numbers < grain_count // 3, "test", "val"),
            "condition": np.repeat(["clean", "stress"], grain_count),
        }
    )
    probabilities = 0.7 * np.eye(5)[predicted_labels] + 0.3 * rng.dirichlet(np.ones(5), len(labels))
    return Predictions(tuple("abcde"), rows, probabilities.astype(np.float32))
