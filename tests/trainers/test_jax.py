"""The code that runs on a GPU, here on JAX's CPU device: stored graphs, and fine-tuning."""

import json
import os
import subprocess
import sys

import keras
import numpy as np
import pytest

from helpers.releases import FLOAT32_ENVIRONMENT
from pollenlab.segmentation.grain_detector import GRAPH_FILE_NAME, PRETRAINED_DIRECTORY
from pollenlab.serving import openvino_runtime
from pollenlab.serving.gpu.selection import InferenceDevice
from pollenlab_trainers.backbones.openvino_export import write_graph
from pollenlab_trainers.backbones.pooling import pool_stage

DETECTOR_GRAPH = PRETRAINED_DIRECTORY / GRAPH_FILE_NAME

COMPARISON_SCRIPT = """
import json, pathlib, sys
import numpy as np
from pollenlab.serving import openvino_runtime
from pollenlab.serving.gpu.graph import Graph
from pollenlab.serving.gpu.selection import InferenceDevice

openvino_runtime.find_inference_device = lambda: InferenceDevice(True, "")
results = []
for path in map(pathlib.Path, sys.argv[1:]):
    shape = [size or 64 for size in Graph.load(path).input_shape[1:]]
    inputs = list(np.random.default_rng(0).uniform(0, 255, (17, *shape)).astype("float32"))
    network = openvino_runtime.OpenVinoNetwork(path)
    expected = openvino_runtime.OpenVinoNetwork(path, allow_gpu=False)(inputs)
    error = np.linalg.norm(network(inputs) - expected) / np.linalg.norm(expected)
    results.append([network.allow_gpu, float(error)])
print(json.dumps(results))
"""
TRAINING_SCRIPT = """
import json, pathlib, sys
sys.path.insert(0, sys.argv[2])  # Its `tensorflow.py` hides TensorFlow.
import keras
from pollenlab.data import SplitAssignments, load_dataset, split_dataset
from pollenlab.recipes import TrainingContext
from pollenlab_trainers.finetune.settings import FINETUNE_RECIPE
from pollenlab_trainers.fit import transfer

def load_first_stages(*arguments, load_network=transfer.load_network, **options):
    network = load_network(*arguments, **options)
    return keras.Model(network.input, network.outputs[:2])

transfer.load_network = load_first_stages  # All twelve are slow to compile.
transfer.find_device = lambda precision: transfer.TrainingDevice(1, "mixed_bfloat16", "", 2**30)
data, directory = map(pathlib.Path, sys.argv[1:])
split, scores = split_dataset(load_dataset(data), SplitAssignments()), []
context = TrainingContext(
    "finetune", split, *[directory] * 3, lambda epoch, metrics, score: scores.append(score)
)
settings = {"size": 28, "epochs": 1, "batch_size": 16, "trained_stages": 1}
trained = FINETUNE_RECIPE.build_model(context, FINETUNE_RECIPE.parse_settings(settings))
trained.classifier.network.copy_graph(directory / "served.xml")
device_accuracy = scores[int(trained.metadata["best_epoch"])]
served_accuracy = trained.predictions.compute_metrics()["val_accuracy"]
print(json.dumps([trained.metadata["device"], device_accuracy, served_accuracy]))
"""


def run_with_jax(script, *arguments):
    """Run `script` in a process from which JAX is not hidden, and parse its output."""
    paths = os.pathsep.join(path for path in sys.path if not path.endswith("without_jax"))
    environment = os.environ | FLOAT32_ENVIRONMENT | {"KERAS_BACKEND": "jax", "PYTHONPATH": paths}
    command = [sys.executable, "-c", script, *arguments]
    return json.loads(subprocess.check_output(command, env=environment))


def write_tensorflow_graph(graph_path):
    """TensorFlow's converter chooses other operations than Keras's OpenVINO backend."""
    keras.utils.set_random_seed(0)
    pixels = keras.Input((15, 15, 3))
    maps = keras.layers.Conv2D(8, 3, 2, "same", activation="gelu")(pixels / 255)
    maps = keras.layers.DepthwiseConv2D(3, padding="same", activation="hard_silu")(maps)
    maps = keras.layers.MaxPooling2D(3, 1)(keras.layers.ZeroPadding2D()(maps))
    maps = keras.layers.AveragePooling2D(3, 2, "same")(maps)
    write_graph(keras.Model(pixels, keras.ops.softmax(pool_stage(maps))), graph_path)
    return graph_path


@pytest.fixture(scope="module")
def jax_training(reference, tmp_path_factory):
    """The served graph, the device, and the validation accuracy on the device and as served."""
    directory = tmp_path_factory.mktemp("jax")
    (directory / "tensorflow.py").write_text("raise ModuleNotFoundError('tensorflow')")
    return directory / "served.xml", *run_with_jax(TRAINING_SCRIPT, reference, directory)


def test_stored_graphs_give_the_same_outputs_in_jax_and_openvino(trained, jax_training, tmp_path):
    graph_paths = [
        DETECTOR_GRAPH,
        next(trained.workspace.rglob("colour.xml")),
        jax_training[0],
        write_tensorflow_graph(tmp_path / "network.xml"),
    ]
    ran_in_jax, errors = zip(*run_with_jax(COMPARISON_SCRIPT, *graph_paths), strict=True)
    assert ran_in_jax == (True,) * len(graph_paths)
    for path, error in zip(graph_paths, errors, strict=True):
        # In an int8 graph, the last bit of a float can change how an activation is rounded.
        assert error < (0.03 if "FakeQuantize" in path.read_text("utf-8") else 1e-4)


def test_graph_that_fails_on_the_gpu_runs_on_the_cpu_with_one_warning(monkeypatch, caplog):
    inputs = [np.ones((32, 32, 3), np.float32)]
    expected = openvino_runtime.OpenVinoNetwork(DETECTOR_GRAPH, allow_gpu=False)(inputs)
    # JAX is hidden from this process, so its import fails.
    monkeypatch.setattr(
        openvino_runtime, "find_inference_device", lambda: InferenceDevice(True, "")
    )
    network = openvino_runtime.OpenVinoNetwork(DETECTOR_GRAPH)
    network(inputs)
    np.testing.assert_array_equal(network(inputs), expected)
    assert caplog.text.count("detector.xml runs on the CPU instead") == 1


def test_finetune_trains_in_mixed_precision_and_exports_without_tensorflow(jax_training):
    _, device, device_accuracy, served_accuracy = jax_training
    assert device == "1 GPU, jax, mixed_bfloat16, XLA"
    assert served_accuracy > 0.6
    assert served_accuracy == pytest.approx(device_accuracy, abs=0.12)
