"""Measure a grain detector on real fields that it was not trained on.

    python benchmarks/detector.py accuracy DATA [--detector DIRECTORY] [--split validation]
    python benchmarks/detector.py fine-tune DATA --detector DIRECTORY --laboratory alexander
    python benchmarks/detector.py spectrum DATA
    python benchmarks/detector.py speed DATA

DATA has the layout that `pollenlab_trainers.detector.sources` describes.
"""

import argparse
import csv
import json
import tempfile
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image

import pollenlab
from pollenlab.segmentation.crops import GrainCropper
from pollenlab.segmentation.grain_detector import PRETRAINED_DIRECTORY, GrainDetector
from pollenlab.segmentation.metrics import compute_detector_score, match_boxes
from pollenlab.segmentation.pipeline import segment_fields
from pollenlab_trainers.detector.sources import LABORATORIES, list_files, read_boxed_fields

FINE_TUNING_FIELD_COUNT = 10
MAX_TRAINING_GRAINS_PER_TAXON = 100


def score_detector(detector, fields):
    """Score every visible grain, since the annotators also boxed those beyond the edge rule."""
    matches = []
    for field in fields:
        objects = detector.detect(Image.fromarray(field.pixels))
        matches.append(match_boxes(objects.boxes, objects.scores, field.boxes, field.ignore_boxes))
    score = compute_detector_score(matches, detector.settings.grain_threshold)
    return {name: round(value, 3) for name, value in asdict(score).items()}


def measure_accuracy(detector, arguments):
    results = {
        name: score_detector(detector, read_boxed_fields(arguments.data, name, arguments.split))
        for name in LABORATORIES
    }
    sources = [(path.name, path) for path in sorted(arguments.data.glob("fields/debris-rich/*"))]
    fields = segment_fields(sources, detector=detector)
    return results | {"grains in debris-rich": [len(field.grains) for field in fields]}


def measure_fine_tuning(detector, arguments):
    """Fine-tune on evenly spread training fields, then score every laboratory."""
    from pollenlab_trainers.detector.fine_tuning import fine_tune_detector

    fields = read_boxed_fields(arguments.data, arguments.laboratory, "train")
    fields = fields[:: len(fields) // FINE_TUNING_FIELD_COUNT][:FINE_TUNING_FIELD_COUNT]
    with tempfile.TemporaryDirectory() as directory:
        start, cpu_start = time.perf_counter(), time.process_time()
        tuned = fine_tune_detector(fields, Path(directory), detector)
        return {
            "boxes": sum(len(field.boxes) for field in fields),
            "seconds": round(time.perf_counter() - start),
            "CPU seconds": round(time.process_time() - cpu_start),
            **measure_accuracy(tuned, arguments),
        }


def measure_spectrum(detector, arguments):
    """Compare the shares in NTNU fields, detected and classified, with those of their labels."""
    directory = arguments.data / "boxed-fields" / "ntnu"
    rows = list(csv.DictReader((directory / "boxes.csv").read_text("utf-8").splitlines()))
    paths = list_files(directory, arguments.split)
    names = {path.name for path in paths}
    expected = Counter(row["label"] for row in rows if row["file"] in names)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        write_training_crops(directory, rows, root / "reference")
        (root / "sample").mkdir()
        for path in paths:
            [field] = segment_fields([(path.name, path)], detector=detector)
            for index, grain in enumerate(field.grains):
                grain.crop.save(root / "sample" / f"{path.stem}_{index}.png")
        lab = pollenlab.Lab(root / "mlruns", "spectrum")
        version = lab.train(root / "reference").version
        counts = Counter(call.label for call in lab.predict(root / "sample", version).calls)
    named_count = sum(counts[taxon] for taxon in expected)
    gaps = [counts[taxon] / named_count - expected[taxon] / expected.total() for taxon in expected]
    return {"labelled": expected, "counted": counts, "largest gap": round(max(map(abs, gaps)), 3)}


def write_training_crops(directory, rows, output_directory):
    names = {path.name for path in list_files(directory, "train")}
    for taxon in {row["label"] for row in rows}:
        (output_directory / taxon).mkdir(parents=True)
        taxon_rows = [row for row in rows if row["label"] == taxon and row["file"] in names]
        step = len(taxon_rows) // MAX_TRAINING_GRAINS_PER_TAXON + 1
        for index, row in enumerate(taxon_rows[::step]):
            x, y, width, height = (int(row[column]) for column in "xywh")
            box = np.array([x, y, x + width, y + height])
            cropper = GrainCropper(Image.open(directory / row["file"]).convert("RGB"), box[None])
            cropper.crop(box).save(output_directory / taxon / f"{index}.png")


def measure_speed(detector, arguments):
    """Return the least CPU time of three runs, from the file to the crops, for large fields."""
    results = {}
    for pattern in ("sediment/*", "debris-rich/*", "rice/*"):
        for path in sorted((arguments.data / "fields").glob(pattern)):
            seconds = []
            for _ in range(3):
                start = time.process_time()
                [field] = segment_fields([(path.name, path)], detector=detector)
                seconds.append(time.process_time() - start)
            results[f"{path.parent.name}/{path.name}"] = {
                "megapixels": round(field.size[0] * field.size[1] / 1e6, 1),
                "grains": len(field.grains),
                "CPU seconds": round(min(seconds), 2),
            }
    return results


MEASUREMENTS = {
    "accuracy": measure_accuracy,
    "fine-tune": measure_fine_tuning,
    "spectrum": measure_spectrum,
    "speed": measure_speed,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=MEASUREMENTS)
    parser.add_argument("data", type=Path)
    parser.add_argument("--detector", type=Path, default=PRETRAINED_DIRECTORY)
    parser.add_argument("--split", choices=("test", "validation"), default="test")
    parser.add_argument("--laboratory", choices=LABORATORIES, default="alexander")
    arguments = parser.parse_args()
    detector = GrainDetector.load(arguments.detector)
    for name, value in MEASUREMENTS[arguments.measurement](detector, arguments).items():
        print(f"{name}: {json.dumps(value)}")


if __name__ == "__main__":
    main()
