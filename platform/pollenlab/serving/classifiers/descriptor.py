"""A classifier of stacks: a small network on their 3D descriptors."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import Field
from scipy.special import softmax

from pollenlab.array_types import FloatArray
from pollenlab.data import Volume
from pollenlab.descriptors3d import DESCRIPTOR_REVISION, DescriptorParameters
from pollenlab.errors import PollenlabError
from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput, MemberClassifier
from pollenlab.serving.openvino_runtime import OpenVinoNetwork
from pollenlab.serving.schema import ModelDocument

_CONFIG_FILE_NAME = "described.json"
_GRAPH_FILE_NAME = "network.xml"
_CLASS_MEANS_FILE_NAME = "typical.npy"


class _DescriptorConfig(ModelDocument):
    revision: int
    parameters: DescriptorParameters = Field(alias="method")
    temperature: float


def compute_descriptor_similarity(descriptors: FloatArray, class_means: FloatArray) -> FloatArray:
    """Return the similarity, from 0 to 1, of each descriptor to the nearest of `class_means`."""
    distances = [
        np.square(class_means - descriptor).mean(axis=(1, 2, 3)).min() for descriptor in descriptors
    ]
    return np.asarray(1 / (1 + np.sqrt(distances)))


@dataclass(frozen=True, eq=False)
class DescriptorClassifier(Classifier[Volume]):
    """A network on SLKP and OLBP descriptors, with temperature scaling.

    Attributes:
        parameters: How the descriptors are computed.
        network: Outputs a logit for each class, followed by the embedding.
        class_means: The mean descriptor of each class, for the inlier score.
        temperature: The divisor of the logits.
    """

    kind: ClassVar[str] = "described"

    parameters: DescriptorParameters
    network: OpenVinoNetwork
    class_means: FloatArray
    temperature: float = 1.0

    def classify(self, volumes: Sequence[Volume], /) -> ClassifierOutput:
        """Compute the descriptors of `volumes`, and classify them."""
        # Numba is slow to import, and loading a model does not need it.
        from pollenlab.descriptors3d import compute_descriptor

        descriptors = [compute_descriptor(volume, self.parameters) for volume in volumes]
        return self.classify_descriptors(np.stack(descriptors))

    def classify_descriptors(self, descriptors: FloatArray) -> ClassifierOutput:
        """Classify precomputed `descriptors`, which are stacked along the first axis."""
        logits, embeddings = self.run_network(descriptors)
        return ClassifierOutput(
            softmax(logits / self.temperature, axis=1),
            compute_descriptor_similarity(descriptors, self.class_means),
            embeddings,
        )

    def run_network(self, descriptors: FloatArray) -> list[FloatArray]:
        """Return the uncalibrated logits and the embeddings."""
        outputs = self.network(list(descriptors.astype(np.float32)))
        return np.split(outputs, [len(self.class_means)], axis=1)

    def save(self, directory: Path) -> None:
        """Write the graph, the class means and `described.json`."""
        self.network.copy_graph(directory / _GRAPH_FILE_NAME)
        np.save(directory / _CLASS_MEANS_FILE_NAME, self.class_means)
        config = _DescriptorConfig(
            revision=DESCRIPTOR_REVISION, parameters=self.parameters, temperature=self.temperature
        )
        config.save(directory / _CONFIG_FILE_NAME)

    @classmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the classifier from the model in `directory`.

        Raises:
            PollenlabError: The model was trained on another revision of the descriptors.
        """
        # Another revision may have other parameters, so it is checked before the schema.
        revision = json.loads((directory / _CONFIG_FILE_NAME).read_bytes())["revision"]
        if revision != DESCRIPTOR_REVISION:
            raise PollenlabError(
                f"The model in {directory} was trained on descriptor revision {revision}, but "
                f"this release computes revision {DESCRIPTOR_REVISION}. Train it again, or use "
                "the release that trained it.",
                operation="train",
            )
        config = _DescriptorConfig.load(directory / _CONFIG_FILE_NAME)
        network = OpenVinoNetwork(directory / _GRAPH_FILE_NAME)
        class_means = np.load(directory / _CLASS_MEANS_FILE_NAME)
        return cls(config.parameters, network, class_means, config.temperature)
