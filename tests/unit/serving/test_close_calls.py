"""A GPU's close calls are repeated on the CPU."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from PIL import Image
from scipy.special import softmax

from pollenlab.serving import openvino_runtime
from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput
from pollenlab.serving.gpu.selection import InferenceDevice
from pollenlab.serving.model import Model, ModelMetadata

GPU_ERROR = 0.05
# The logit of the first class and the inlier score, by image width.
SCORES = {40: (5, 1), 41: (-0.01, 1), 42: (5, -0.01), 43: (-5, -1)}
IMAGES = [Image.linear_gradient("L").resize((width, 40)) for width in SCORES]


@dataclass
class DeviceDependentClassifier(Classifier):
    """Adds `GPU_ERROR` to its scores on a GPU, and records the widths that the CPU classifies."""

    cpu_widths: list[int] = field(default_factory=list)
    save = load = None

    def classify(self, images):
        scores = np.array([SCORES[image.width] for image in images], float)
        if openvino_runtime.is_gpu_selected():
            scores += GPU_ERROR
        else:
            self.cpu_widths += [image.width for image in images]
        return ClassifierOutput(softmax(scores[:, :1] * [1, 0], axis=1), scores[:, 1], scores)

    def compute_margins(self, inlier_scores, unknown_threshold):
        return inlier_scores - unknown_threshold


@pytest.fixture
def model(tmp_path):
    metadata = ModelMetadata(
        classes=("a", "b"),
        recipe="test",
        run_id="",
        dataset_version="",
        unknown_threshold=0,
        is_refitted=False,
        is_simulated=True,
    )
    classifier = DeviceDependentClassifier()
    return Model(
        metadata=metadata, classifier=classifier, directory=tmp_path, version=None, members=()
    )


def select_device(monkeypatch, *, is_gpu):
    device = InferenceDevice(is_gpu, "")
    monkeypatch.setattr(openvino_runtime, "find_inference_device", lambda: device)


@pytest.mark.parametrize("is_gpu", [False, True])
def test_labels_and_rejections_are_independent_of_the_device(model, monkeypatch, is_gpu):
    select_device(monkeypatch, is_gpu=is_gpu)
    output = model.classify(IMAGES, [None] * len(IMAGES))
    assert output.probabilities.argmax(axis=1).tolist() == [0, 1, 0, 1]
    assert (output.inlier_scores < 0).tolist() == [False, False, True, True]


def test_only_close_calls_are_repeated_on_the_cpu(model, monkeypatch):
    select_device(monkeypatch, is_gpu=True)
    model.classify(IMAGES)
    assert model.classifier.cpu_widths == [41, 42]
    assert openvino_runtime.is_gpu_selected()
