"""Measure how overlapping photographs are counted, on real fields and simulated retakes of them.

    python benchmarks/overlap.py DATA_DIRECTORY [retakes] [planes] [distinct]

`retakes` and `distinct` use the annotated boxes, so that they measure registration and not the
detector. `planes` uses the detector.
"""

import argparse
import csv
import io
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from pollenlab.array_types import FloatArray
from pollenlab.segmentation.decoding import DetectedBoxes
from pollenlab.segmentation.pipeline import segment_fields
from pollenlab.segmentation.results import Segmentation

_BOXED_SETS = ("ntnu", "alexander", "maize")
_BOX_ERROR = 0.02  # of the box's size, added to each side of a simulated retake's boxes


@dataclass(frozen=True)
class Photograph:
    """An encoded image, with its objects and the indices of the grains whose centre it shows."""

    content: bytes
    objects: DetectedBoxes
    grain_indices: frozenset[int] = frozenset()


def read_boxes(directory: Path) -> dict[Path, FloatArray]:
    """Return the corners of the annotated boxes of each field."""
    boxes = defaultdict(list)
    paths = {path.name: path for path in directory.rglob("*.jpg")}
    with (directory / "boxes.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            x, y, w, h = (float(row[key]) for key in "xywh")
            boxes[paths[Path(row["file"]).name]].append((x, y, x + w, y + h))
    return {path: np.array(boxes[path]) for path in sorted(boxes)}


def clip_boxes(boxes: FloatArray, size: tuple[int, int]) -> tuple[DetectedBoxes, list[int]]:
    """Return what a detector would see of `boxes`, and the indices of those centred in view."""
    centers, radii = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    depths = np.minimum((np.minimum(centers, size - centers) / radii).min(axis=1), 1)
    objects = DetectedBoxes(np.clip(boxes, 0, size * 2), np.ones(len(boxes)), depths)
    return objects.select(depths > -0.5), np.flatnonzero(depths >= 0).tolist()


def simulate_retake(
    image: Image.Image,
    boxes: FloatArray,
    rng: np.random.Generator,
    *,
    center: complex,
    size: tuple[int, int],
    angle: float = 0,
    blur: float = 0,
) -> Photograph:
    """Photograph the part of `image` round `center` again, with new noise and exposure."""
    rotation = np.exp(1j * angle)
    origin = center - rotation * complex(*size) / 2
    matrix = rotation.real, -rotation.imag, origin.real, rotation.imag, rotation.real, origin.imag
    view = image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    pixels = np.asarray(view.filter(ImageFilter.GaussianBlur(blur))) * rng.uniform(0.8, 1.1)
    pixels += rng.normal(0, 2, (*size[::-1], 1))
    content = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(content, "JPEG", quality=90)
    centers = ((boxes[:, :2] + boxes[:, 2:]) @ (0.5, 0.5j) - origin) / rotation
    extents = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    offsets = np.array([-0.5, -0.5, 0.5, 0.5]) + rng.normal(0, _BOX_ERROR, extents.shape)
    moved = np.column_stack([centers.real, centers.imag] * 2) + extents * offsets
    objects, indices = clip_boxes(moved, size)
    return Photograph(content.getvalue(), objects, frozenset(indices))


def simulate_series(
    image: Image.Image, boxes: FloatArray, rng: np.random.Generator
) -> Iterator[tuple[str, list[Photograph]]]:
    """Yield the name and the photographs of each kind of overlap."""
    width, height = image.size
    middle, side = complex(width, height) / 2, int(min(image.size) * 0.7)
    blur = float(np.median(boxes[:, 2] - boxes[:, 0])) / 30

    def retake(center: complex, size: tuple[int, int], **options: float) -> Photograph:
        return simulate_retake(image, boxes, rng, center=center, size=size, **options)

    yield "9 shifts of 11 px", [retake(middle + 11 * n, (width - 90, height)) for n in range(-4, 5)]
    angles = rng.uniform(0, 2 * np.pi, 3)
    yield "3 rotations", [retake(middle, (side, side), angle=angle) for angle in angles]
    yield (
        "rotated and blurred",
        [retake(middle, (side, side), angle=angles[n], blur=n * blur) for n in (0, 1)],
    )
    for overlap in (0.3, 0.2, 0.1):
        w, h = (int(length / (3 - 2 * overlap)) for length in image.size)
        steps = [complex(x * w, y * h) * (1 - overlap) for x in (-1, 0, 1) for y in (-1, 0, 1)]
        yield f"3 x 3 tiles, {overlap:.0%} overlap", [retake(middle + s, (w, h)) for s in steps]


def segment_photographs(photographs: dict[str, Photograph]) -> list[Segmentation]:
    """Segment `photographs` with their given objects."""
    results = segment_fields(
        [(name, photograph.content) for name, photograph in photographs.items()],
        imported_boxes=lambda files, _: photographs[files[0]].objects,
    )
    return [result for result in results if isinstance(result, Segmentation)]


def measure_retakes(data: Path, field_count: int) -> None:
    """Count simulated retakes, in random order, of the fields that have most grains."""
    rng = np.random.default_rng(0)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for name in _BOXED_SETS:
        fields = read_boxes(data / "boxed-fields" / name)
        for path in sorted(fields, key=lambda path: -len(fields[path]))[:field_count]:
            for kind, series in simulate_series(Image.open(path), fields[path], rng):
                results = segment_photographs(
                    {str(index): series[index] for index in rng.permutation(len(series))}
                )
                expected = len(frozenset().union(*(item.grain_indices for item in series)))
                error = sum(len(result.grains) for result in results) - expected
                totals[kind].update(
                    grains=expected,
                    detections=sum(len(item.grain_indices) for item in series),
                    extra=max(0, error),
                    lost=max(0, -error),
                )
    for kind, counts in totals.items():
        print(f"{kind}: {dict(counts)}")


def measure_planes(data: Path, field_count: int) -> None:
    """Shuffle real focal planes, and compare the groups with those that the file names state."""
    planes = defaultdict(list)
    for path in sorted((data / "reference-fields").rglob("*.jpg")):
        if match := re.fullmatch(r"(.+X\d+)[A-Z]_(\d+)", path.stem):
            # A slide that was photographed twice has two distant runs of serial numbers.
            planes[match[1], round(int(match[2]) / 100)].append(path)
    groups = [paths for paths in planes.values() if len(paths) == 3]
    groups = random.Random(0).sample(groups, min(len(groups), 10 * field_count))
    group_indices = {path.name: index for index, paths in enumerate(groups) for path in paths}
    sources = [(path.name, path) for paths in zip(*groups, strict=True) for path in paths]
    results = [item for item in segment_fields(sources) if isinstance(item, Segmentation)]
    neighbors = {result.name: set(result.overlaps) for result in results}
    unmerged = [
        paths[0].name
        for paths in groups
        if len(names := [path.name for path in paths if path.name in neighbors]) > 1
        and not all(neighbors[name] & set(names) for name in names)
    ]
    wrong = [
        (name, other)
        for name, others in neighbors.items()
        for other in others
        if name < other and group_indices[name] != group_indices[other]
    ]
    print(f"{len(groups)} fields of 3 planes. Not merged: {unmerged}. Merged across: {wrong}")


def measure_distinct(data: Path, names: Sequence[str] = _BOXED_SETS) -> None:
    """List every overlap that is found among the fields of each boxed set."""
    for name in names:
        photographs = {}
        for path, boxes in read_boxes(data / "boxed-fields" / name).items():
            objects, _ = clip_boxes(boxes, Image.open(path).size)
            photographs[path.name] = Photograph(path.read_bytes(), objects)
        start = time.process_time()
        results = segment_photographs(photographs)
        seconds = (time.process_time() - start) / len(photographs)
        dust_count = sum(d.debris_reason == "sensor dust" for r in results for d in r.debris)
        print(
            f"{name}: {len(photographs)} files, {len(results)} fields, {dust_count} grains taken "
            f"for dust, {seconds:.2f} CPU seconds a file without detection"
        )
        for result in results:
            if result.overlaps or result.plane_count > 1:
                print(" ", result.name, result.overlaps, len(result.repeated_grains))


def main() -> None:
    """Run the parts that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["retakes", "planes", "distinct"])
    parser.add_argument("--fields", type=int, default=2, help="Fields of each set to retake.")
    args = parser.parse_args()
    if "retakes" in args.parts:
        measure_retakes(args.data, args.fields)
    if "planes" in args.parts:
        measure_planes(args.data, args.fields)
    if "distinct" in args.parts:
        measure_distinct(args.data)


if __name__ == "__main__":
    main()
