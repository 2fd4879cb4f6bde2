"""Read the public data sets that train the shipped detector, and split them by a fixed rule.

The detector's model card names each source. A data directory holds:

- `boxed-fields/LABORATORY/`: fields, `boxes.csv` with `file,x,y,w,h`, and optionally `ignore.csv`.
- `reference-fields/TAXON/`, `fields/stained/`, `fields/rice/`: fields of one taxon, without boxes.
- `pollen73s/TAXON/`, `new-zealand/TAXON/`, `three-labs/LABORATORY/TAXON/`: crops.
"""

import csv
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab_trainers.detector.scene import AnnotatedField
from pollenlab_trainers.detector.simulated_grains import draw_simulated_grains
from pollenlab_trainers.detector.sprites import Sprite, cut_debris, cut_grains
from pollenlab_trainers.detector.synthesis import SpriteLibrary

type Split = Literal["train", "validation", "test"]

LABORATORIES = ("ntnu", "alexander", "maize")
_MAX_SPRITES_PER_TAXON = 24
_MAX_SPRITES_PER_LARGE_TAXON = 60


def get_split(index: int) -> Split:
    """Return the split of the file at `index` in sorted order: 70% train, 10% validation."""
    if index % 5 == 0:
        return "test"
    return "validation" if index % 10 == 3 else "train"


def read_pixels(path: Path) -> PixelArray:
    """Return the RGB values of an image."""
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def read_boxed_fields(data_directory: Path, laboratory: str, split: Split) -> list[AnnotatedField]:
    """Return one split of a laboratory's hand-labelled fields."""
    directory = data_directory / "boxed-fields" / laboratory
    boxes, ignore_boxes = (_read_boxes(directory / name) for name in ("boxes.csv", "ignore.csv"))
    return [
        AnnotatedField(read_pixels(path), boxes[path.name], ignore_boxes=ignore_boxes[path.name])
        for path in list_files(directory, split)
    ]


def list_reference_fields(data_directory: Path, *, is_held_out: bool) -> list[Path]:
    """Return unboxed reference fields. All focal planes of a field are in one subset."""
    paths = []
    for path in sorted(data_directory.glob("reference-fields/*/*.jpg")):
        field_name = path.stem.rpartition("_")[0][:-1]
        if (zlib.crc32(field_name.encode()) % 4 == 0) == is_held_out:
            paths.append(path)
    return paths


def list_unboxed_fields(data_directory: Path) -> dict[str, list[Path]]:
    """Return the fields to model-label, by source."""
    return {
        "reference-fields": list_reference_fields(data_directory, is_held_out=False),
        "fields/stained": sorted(data_directory.glob("fields/stained/*.jpg")),
        "fields/rice": sorted(data_directory.glob("fields/rice/*.jpg")),
    }


def build_sprite_library(data_directory: Path) -> SpriteLibrary:
    """Cut out the grains and debris of the crop data sets, and add simulated grains.

    `three-labs/oslo` is left out, because its crops come from the NTNU test fields too.
    """
    taxa: list[list[Sprite]] = []
    for pattern, is_dark_field, limit in (
        ("pollen73s/*/", False, _MAX_SPRITES_PER_TAXON),
        ("new-zealand/*/", True, _MAX_SPRITES_PER_TAXON // 2),
        ("three-labs/quebec/*/", True, _MAX_SPRITES_PER_LARGE_TAXON),
        ("three-labs/catania/[ac]*/", False, 2 * _MAX_SPRITES_PER_LARGE_TAXON),
    ):
        groups = [
            cut_grains(map(read_pixels, list_files(directory, "train")[:limit]), is_dark_field)
            for directory in sorted(data_directory.glob(pattern))
        ]
        if is_dark_field:
            # Pairs of dark-field taxa share an entry, so that bright field prevails.
            groups = [a + b for a, b in zip(groups[::2], groups[1::2], strict=False)]
        taxa += groups
    taxa += draw_simulated_grains()
    debris_files = list_files(data_directory / "three-labs/catania/debris", "train")
    debris = [cut_debris(read_pixels(path)) for path in debris_files]
    return SpriteLibrary([sprites for sprites in taxa if sprites], debris)


def list_files(directory: Path, split: Split) -> list[Path]:
    """Return the images of one split in `directory`."""
    paths = sorted(path for path in directory.iterdir() if path.suffix != ".csv")
    return [path for index, path in enumerate(paths) if get_split(index) == split]


def _read_boxes(path: Path) -> defaultdict[str, FloatArray]:
    boxes: defaultdict[str, FloatArray] = defaultdict(lambda: np.zeros((0, 4), np.float32))
    if path.exists():
        for row in csv.DictReader(path.read_text("utf-8").splitlines()):
            x, y, width, height = (float(row[column]) for column in "xywh")
            box = np.array([[x, y, x + width, y + height]], np.float32)
            boxes[row["file"]] = np.concatenate([boxes[row["file"]], box])
    return boxes
