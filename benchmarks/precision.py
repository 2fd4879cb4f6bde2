"""Measure how often the served graph and Keras in float32 give the same label to unseen grains.

python benchmarks/precision.py DATA [--workspace DIR]

The default recipe is trained with `int8=false` on three quarters of each taxon. Without
bfloat16, it is simulated: weights and intermediate results are rounded to eight significant bits.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np
import openvino
from openvino import opset13 as ops

import pollenlab
from honey import CONDITIONS, write_manifest
from perturbations import read_perturbed_image
from pollenlab.io.image import read_image
from pollenlab.serving.classifiers.base import ClassifierOutput
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.graph_cache import GraphSpec
from pollenlab_trainers.backbones.openvino_export import build_feature_network
from pollenlab_trainers.backbones.weights import find_weights

BATCH_SIZE = 16


def build_keras_network(branch):
    """Return a function that computes the features of `branch` in Keras."""
    backbone, preprocessor = BACKBONES["dinov2-small"], branch.preprocessor
    if preprocessor.kind == "grey":
        spec = GraphSpec(preprocessor.size, backbone.gray_stages, "whole")
    else:
        spec = GraphSpec(preprocessor.size, backbone.color_stages, "round")
    network = build_feature_network(backbone, find_weights(backbone, "hub"), spec)
    return lambda pixels: network.predict_on_batch(np.stack(pixels))


def make_openvino_builder(precision, is_simulated=False):
    """Return a function that compiles a branch's stored graph with `precision`."""

    def build_network(branch):
        graph = openvino.Core().read_model(branch.network.graph_path)
        if is_simulated:
            round_to_bfloat16(graph)
        compiled = openvino.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": precision})
        return lambda pixels: compiled(np.stack(pixels))[0].copy()

    return build_network


def round_to_bfloat16(graph):
    """Round both operands and the result of each product, and the result of each sum."""
    for node in graph.get_ordered_ops():
        node_type = node.get_type_name()
        if node_type in ("MatMul", "Convolution", "Add") and node.get_element_type().is_real():
            operands = [] if node_type == "Add" else node.inputs()
            for port in [*operands, *node.output(0).get_target_inputs()]:
                port.replace_source_output(round_tensor(port.get_source_output()).output(0))


def round_tensor(tensor):
    """Round by Veltkamp's splitting. The clamp keeps the compiler from fusing its steps."""
    scaled = ops.clamp(ops.multiply(tensor, np.float32(2**16 + 1)), -3e38, 3e38)
    return ops.subtract(scaled, ops.subtract(scaled, tensor))


def classify_conditions(model, build_network, images_by_condition):
    """Return the output for each condition, with each branch's network from `build_network`."""
    classifier = model.classifier
    gray_branch, color_branch = (
        replace(branch, network=build_network(branch))
        for branch in (classifier.gray_branch, classifier.color_branch)
    )
    classify = replace(classifier, gray_branch=gray_branch, color_branch=color_branch).classify
    return {
        condition: ClassifierOutput.from_batches(
            [classify(batch) for batch in batched(images, BATCH_SIZE, strict=False)]
        )
        for condition, images in images_by_condition.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--workspace", type=Path, help="keep cached features here between calls")
    arguments = parser.parse_args()
    files = sorted(arguments.data.resolve().glob("*/*"))
    train_rows = [(file, file.parent.name) for number, file in enumerate(files) if number % 4]
    images_by_condition = {
        condition: [
            read_image(read_perturbed_image(file, condition, [n]))
            for n, file in enumerate(files[::4])
        ]
        for condition in CONDITIONS
    }
    has_bfloat16 = "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    builders = {"float32": make_openvino_builder("f32")}
    builders |= (
        {"bfloat16": make_openvino_builder("bf16")}
        if has_bfloat16
        else {"simulated bfloat16": make_openvino_builder("f32", is_simulated=True)}
    )
    with tempfile.TemporaryDirectory() as temp_directory:
        lab = pollenlab.Lab(arguments.workspace or Path(temp_directory, "mlruns"), "precision")
        manifest_path = write_manifest(Path(temp_directory, "train.csv"), train_rows)
        model = lab.model(
            lab.train(manifest_path, settings={"int8": False, "backbone": "dinov2-small"}).version
        )
        expected_outputs, unknown_threshold = (
            classify_conditions(model, build_keras_network, images_by_condition),
            model.metadata.unknown_threshold,
        )
        for name, build_network in builders.items():
            for condition, actual in classify_conditions(
                model, build_network, images_by_condition
            ).items():
                expected = expected_outputs[condition]
                is_same_label = actual.probabilities.argmax(
                    axis=1
                ) == expected.probabilities.argmax(axis=1)
                is_classified = expected.inlier_scores >= unknown_threshold
                results = {
                    "grains": len(is_same_label),
                    "other label": int((~is_same_label).sum()),
                    "of those, not unknown": int((~is_same_label & is_classified).sum()),
                    "other unknown flag": int(
                        ((actual.inlier_scores >= unknown_threshold) != is_classified).sum()
                    ),
                    "largest change of a probability": round(
                        float(np.abs(actual.probabilities - expected.probabilities).max()), 4
                    ),
                }
                print(f"{name}, {condition}:", json.dumps(results), flush=True)


if __name__ == "__main__":
    main()
