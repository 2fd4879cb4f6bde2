"""Plug-in recipes that store a `network` model of a few kB, in place of a fine-tuned backbone."""

from typing import Literal

import numpy as np
import openvino
from openvino import opset13 as ops
from scipy.special import softmax

from pollenlab.evaluation.predictions import Predictions
from pollenlab.evaluation.stress import under_stress
from pollenlab.recipes import Recipe, Settings, Trained
from pollenlab.serving.fitted import NetworkClassifier
from pollenlab.serving.network import Network
from pollenlab.serving.views import Canvas, View
from pollenlab_trainers.recipes import CretanSettings

INPUT_SIZE = 32
FILTER_COUNT = 24
SHORT_NAMES = {"xception": "x", "inception-resnet-v2": "ir", "inception-v3": "i", "resnet50": "r"}


class TinySettings(Settings):
    view: Literal["colour", "canvas"] = "colour"


def write_graph(path, filters, head):
    """Write one random convolution and a linear head. The output is logits, then the embedding."""
    pixels = ops.parameter([-1, INPUT_SIZE, INPUT_SIZE, 3], np.float32)
    channels_first = ops.transpose(pixels, np.array([0, 3, 1, 2]))
    maps = ops.convolution(channels_first, filters, [1, 1], [0, 0], [0, 0], [1, 1])
    embedding = ops.reduce_mean(ops.relu(maps), np.array([2, 3]))
    output = ops.concat([ops.matmul(embedding, head, False, False), embedding], 1)
    openvino.save_model(openvino.Model([output], [pixels]), path, compress_to_fp16=False)
    return Network(path)


def build_network(job, settings):
    """Fit the head by ridge regression on the training grains."""
    split, grains = job.split, job.split.dataset.grains
    class_count = len(split.dataset.classes)
    is_colour = getattr(settings, "view", "canvas") == "colour"
    view = View("colour", INPUT_SIZE) if is_colour else Canvas(INPUT_SIZE)
    filters = np.random.default_rng(settings.seed).normal(size=(FILTER_COUNT, 3, 3, 3))
    filters -= filters.mean(axis=(2, 3), keepdims=True)
    filters = (filters / (30 if is_colour else 1)).astype(np.float32)

    def create_classifier(name, head):
        network = write_graph(job.scratch / f"{name}.xml", filters, head.astype(np.float32))
        return NetworkClassifier(view, network, class_count, temperature=0.25)

    images = [grain.picture() for grain in grains]
    untrained = create_classifier("untrained", np.zeros((FILTER_COUNT, class_count)))
    training_mask = np.asarray(split.sides == "train")
    features = untrained.classify(images).embedding[training_mask]
    targets = np.eye(class_count)[split.dataset.labels[training_mask]]
    gram = features.T @ features + 0.01 * np.eye(FILTER_COUNT)
    classifier = create_classifier("trained", np.linalg.solve(gram, features.T @ targets))

    def predict_probabilities(inputs):
        return softmax(classifier.outputs(inputs)[:, :class_count] / 0.25, axis=1)

    stressed = [under_stress(image, grain.id) for image, grain in zip(images, grains, strict=True)]
    held_out, held_out_stressed = ~training_mask, ~training_mask & split.stressed
    predictions = Predictions.of(
        split,
        {
            "clean": (held_out, predict_probabilities(images)[held_out]),
            "stress": (held_out_stressed, predict_probabilities(stressed)[held_out_stressed]),
        },
    )
    short_name = SHORT_NAMES.get(getattr(settings, "backbone", ""), "t")
    unknown_below = float(np.quantile(classifier.classify(images).familiarity, 0.25))
    return Trained(
        classifier, predictions, unknown_below, training_mask, job.recipe, short_name, False
    )


RECIPES = (Recipe("tiny", "One random convolution.", TinySettings, f"{__name__}:build_network"),)
CRETAN_RECIPES = (Recipe("cretan", "As tiny.", CretanSettings, f"{__name__}:build_network"),)
