"""Check and time the GPU paths on this machine, with any Keras backend.

    python benchmarks/gpu.py MODE DATA [--recipe NAME] [--set KEY=VALUE]...

check       Compare the `cretan` recipe's augmentation on the device with imgaug.
throughput  Training images a second, without the first epoch, which compiles.
pipeline    Images a CPU second from the input pipeline alone.
train       Run the recipe to its test scores.
compare     Train the recipe, then classify its test grains on the GPU and on the CPU.
detect      Find the grains in a mosaic of DATA on the GPU and on the CPU.
"""

import argparse
import json
import logging
import pkgutil
import statistics
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path

import numpy as np
from PIL import Image

from pollenlab.data.loader import load_dataset
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.recipes import TrainingContext
from pollenlab.segmentation.grain_detector import load_pretrained_detector
from pollenlab.serving import openvino_runtime
from pollenlab.serving.classifiers.base import ClassifierOutput
from pollenlab.serving.gpu.close_calls import find_close_calls
from pollenlab.serving.gpu.selection import InferenceDevice, find_inference_device
from pollenlab.system import map_batches
from pollenlab_trainers.fit.decoded_images import convert_to_pixels, load_decoded_images
from pollenlab_trainers.recipes import RECIPES

COMPARED_GRAIN_COUNT = 400
MOSAIC_CELL_SIZE, MOSAIC_COLUMN_COUNT = 128, 8
PIPELINE_IMAGE_COUNT = 256
TIMED_EPOCH_COUNT = 3


class TimingCompleteError(Exception):
    """Stops a run before its export."""


@contextmanager
def build_recipe(dataset, recipe, values, report=lambda *_: None):
    """Train `recipe` in a temporary directory. `report` is called after each epoch."""
    with tempfile.TemporaryDirectory() as name:
        directory, split = Path(name), split_dataset(dataset, SplitAssignments())
        context = TrainingContext(
            recipe_name=recipe.name,
            split=split,
            cache_directory=directory,
            temp_directory=directory,
            checkpoint_directory=directory,
            report=report,
        )
        yield recipe.build_model(context, recipe.parse_settings(values))


def create_design(recipe, values):
    module = pkgutil.resolve_name(recipe.builder.partition(":")[0])
    return module.create_design(recipe.parse_settings(values))


def run_on_both_devices(function):
    """Return the result of `function` through JAX and through OpenVINO, and their durations.

    Without a GPU, JAX runs on the CPU, which checks the same code.
    """
    results, seconds = [], {}
    for name, is_gpu in (("jax", True), ("openvino", False)):
        openvino_runtime.find_inference_device = partial(InferenceDevice, is_gpu, "")
        for call_name in ("first", "second"):
            start_time = time.perf_counter()
            result = function()
            seconds[f"{name}_{call_name}"] = round(time.perf_counter() - start_time, 2)
        results.append(result)
    return *results, seconds


def check_augmentation(dataset, recipe, values):
    """Return the largest mean difference from imgaug over 32 grains, in standard deviations."""
    import keras

    fixed_settings = {"blur": "0.3,0.3", "contrast": "1.25,1.25", "brightness": "0.8,0.8"}
    fixed_settings |= {"rotation": "37,37", "shift_x": "0.1,0.1", "shift_y": "-0.2,-0.2"}
    probability_names = ("blur_chance", "contrast_chance", "brightness_chance", "flip_horizontal")
    fixed_settings |= dict.fromkeys(probability_names, 1) | {"flip_vertical": 0}
    design = create_design(recipe, values | fixed_settings)
    preprocessor, augmentation = design.view, design.batch_augmentation
    random = np.random.default_rng(0)
    grains = [
        preprocessor.prepare_grain(grain.read_image())
        for grain in random.choice(dataset.grains, 32)
    ]
    images = np.stack([convert_to_pixels(grain, preprocessor) for grain in grains])
    parameters = np.stack(
        [augmentation.sample_parameters(np.array(g.size), random) for g in grains]
    )
    actual = augmentation.transform_batch(*map(keras.ops.convert_to_tensor, (images, parameters)))
    expected = np.stack([design.augment(grain, random) for grain in grains])
    differences = np.abs(keras.ops.convert_to_numpy(actual) - expected).mean(axis=(1, 2, 3))
    return {"max_mean_difference": float(differences.max())}


def measure_throughput(dataset, recipe, values):
    """Return the median training images per second, without the first epoch."""
    rates = []

    def record_epoch(epoch, metrics, score):
        if epoch > 1:
            rates.append(metrics["epoch_images_per_second"])
        if len(rates) == TIMED_EPOCH_COUNT:
            raise TimingCompleteError

    values = {"weights": "none", "patience": TIMED_EPOCH_COUNT + 1} | values
    with suppress(TimingCompleteError), build_recipe(dataset, recipe, values, record_epoch):
        pass
    from pollenlab_trainers.fit.device import find_device

    return {"images_per_second": round(statistics.median(rates)), "device": str(find_device())}


def measure_pipeline(dataset, recipe, values):
    """Return the images per CPU second of each stage that precedes the network."""
    import keras

    from pollenlab_trainers.fit.batch_augmentation import AugmentationLayer
    from pollenlab_trainers.fit.datasets import ImageSampleLoader, TrainingDataset

    design, batch_size = create_design(recipe, values), recipe.parse_settings(values).batch_size
    indices = np.linspace(0, len(dataset.grains) - 1, PIPELINE_IMAGE_COUNT).astype(int)
    grains, labels = [dataset.grains[index] for index in indices], dataset.labels[indices]

    def measure_epoch(load_sample, consume_batch=lambda inputs: None):
        data = TrainingDataset(load_sample, np.arange(len(grains)), labels, batch_size)
        consume_batch(data[0][0])  # Compiles.
        start_time = time.process_time()
        for step in range(len(data)):
            consume_batch(data[step][0])
        return round(len(data) * batch_size / (time.process_time() - start_time))

    with tempfile.TemporaryDirectory() as name:
        start_time = time.process_time()
        images = load_decoded_images(grains, design.view, Path(name))
        rates = {"decoding_once": round(len(grains) / (time.process_time() - start_time))}
        rates["per_image"] = measure_epoch(ImageSampleLoader(grains, design.view, design.augment))
        for stage, is_resident in (("resident", True), ("streamed", False)):
            layer = AugmentationLayer(images, design.batch_augmentation, is_resident=is_resident)
            rates[stage] = measure_epoch(layer.get_sample)
        shape = (design.view.size, design.view.size, 3)
        model = layer.prepend_to(keras.Sequential([keras.Input(shape), keras.layers.Identity()]))
        rates["streamed_and_augmented"] = measure_epoch(layer.get_sample, model.predict_on_batch)
    return {"images_per_cpu_second": rates}


def train_to_completion(dataset, recipe, values):
    """Train and export the recipe, and return its metrics and durations."""
    with build_recipe(dataset, recipe, values) as trained:
        return summarize_training(trained)


def summarize_training(trained):
    metrics = trained.predictions.compute_metrics()
    return {
        "training_device": trained.metadata.get("device"),
        "best_epoch": trained.metadata.get("best_epoch"),
        "test_grain_count": len(trained.predictions.select("test", "clean")),
        "metrics": {name: round(value, 4) for name, value in metrics.items() if "accuracy" in name},
        "seconds_by_step": {
            name: round(value) for name, value in trained.durations_seconds.items()
        },
    }


def compare_predictions(dataset, recipe, values):
    """Train the recipe, and return how far its test predictions differ between the devices."""
    if "refit" in recipe.settings.model_fields:  # A refit would leave no close call among them.
        values = values | {"refit": False}
    with build_recipe(dataset, recipe, values) as trained:
        files = trained.predictions.select("test", "clean").rows["file"][:COMPARED_GRAIN_COUNT]
        images = [Image.open(file).convert("RGB") for file in files]

        def classify_images():
            outputs = map_batches(trained.classifier.classify, images, "Classifying")
            return ClassifierOutput.from_batches(list(outputs))

        gpu_output, cpu_output, seconds = run_on_both_devices(classify_images)
    actual, expected = gpu_output.probabilities, cpu_output.probabilities
    is_different = actual.argmax(axis=1) != expected.argmax(axis=1)
    margins = trained.classifier.compute_margins(
        gpu_output.inlier_scores, trained.unknown_threshold
    )
    close_calls = find_close_calls(gpu_output, margins)  # A stored model repeats these on the CPU.
    return summarize_training(trained) | {
        "compared_grain_count": len(images),
        "different_label_count": int(is_different.sum()),
        "close_call_count": len(close_calls),
        "served_different_label_count": int(np.delete(is_different, close_calls).sum()),
        "max_probability_difference": float(np.abs(actual - expected).max()),
        "classification_seconds": seconds,
    }


def compare_detections(dataset, recipe, values):
    """Return how far the detector's grains differ between the devices."""
    mosaic = Image.new("RGB", (MOSAIC_CELL_SIZE * MOSAIC_COLUMN_COUNT,) * 2)
    grains = np.random.default_rng(0).choice(dataset.grains, MOSAIC_COLUMN_COUNT**2)
    for index, grain in enumerate(grains):
        corner = tuple(MOSAIC_CELL_SIZE * value for value in divmod(index, MOSAIC_COLUMN_COUNT))
        mosaic.paste(grain.read_image().resize((MOSAIC_CELL_SIZE,) * 2), corner)
    detector = load_pretrained_detector()
    actual, expected, seconds = run_on_both_devices(partial(detector.detect_grains, mosaic))
    distances = np.abs(actual.boxes[:, None] - expected.boxes).max(axis=2)
    return {
        "grain_counts": [len(actual.boxes), len(expected.boxes)],
        "max_box_difference": float(distances.min(axis=1).max()),
        "detection_seconds": seconds,
    }


def main():
    modes = {
        "check": check_augmentation,
        "throughput": measure_throughput,
        "pipeline": measure_pipeline,
        "train": train_to_completion,
        "compare": compare_predictions,
        "detect": compare_detections,
    }
    recipes = {recipe.name: recipe for recipe in RECIPES}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=modes)
    parser.add_argument("data", type=Path)
    parser.add_argument("--recipe", choices=recipes, default="cretan")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pollenlab").setLevel(logging.INFO)
    # A graph that falls back to the CPU logs a warning, and would be compared with itself.
    warnings = BufferingHandler(capacity=100)
    logging.getLogger(openvino_runtime.__name__).addHandler(warnings)
    values, start_time = dict(pair.split("=", 1) for pair in arguments.set), time.perf_counter()
    result = modes[arguments.mode](load_dataset(arguments.data), recipes[arguments.recipe], values)
    result["inference_device"] = find_inference_device().reason
    result["fallbacks"] = [record.getMessage() for record in warnings.buffer]
    print(json.dumps({**values, **result, "seconds": round(time.perf_counter() - start_time)}))


if __name__ == "__main__":
    main()
