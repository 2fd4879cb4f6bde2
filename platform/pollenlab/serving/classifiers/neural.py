"""A classifier that is one fine-tuned network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from PIL import Image
from pydantic import Field
from scipy.special import softmax

from pollenlab.array_types import FloatArray
from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput, MemberClassifier
from pollenlab.serving.openvino_runtime import OpenVinoNetwork
from pollenlab.serving.preprocessing.image import ImagePreprocessor, LetterboxPreprocessor
from pollenlab.serving.schema import ModelDocument

_CONFIG_FILE_NAME = "network.json"
_GRAPH_FILE_NAME = "network.xml"


class _NeuralConfig(ModelDocument):
    preprocessor: ImagePreprocessor | LetterboxPreprocessor = Field(
        alias="view", discriminator="kind"
    )
    class_count: int = Field(alias="classes")
    temperature: float


@dataclass(frozen=True)
class NeuralClassifier(Classifier[Image.Image]):
    """A network with temperature scaling.

    Attributes:
        preprocessor: Makes the network's input.
        network: Outputs a logit for each class, followed by the embedding.
        class_count: The number of logits.
        temperature: The divisor of the logits.
    """

    kind: ClassVar[str] = "network"

    preprocessor: ImagePreprocessor | LetterboxPreprocessor
    network: OpenVinoNetwork
    class_count: int
    temperature: float = 1.0

    def classify(self, images: Sequence[Image.Image], /) -> ClassifierOutput:
        """Classify a batch of crops."""
        return self.decode_outputs(self.run_network(images))

    def run_network(self, images: Sequence[Image.Image]) -> FloatArray:
        """Return the raw outputs, of shape (grain, class + feature)."""
        grains = map(self.preprocessor.prepare_grain, images)
        return self.network([self.preprocessor.transform(grain) for grain in grains])

    def decode_outputs(self, outputs: FloatArray) -> ClassifierOutput:
        """Decode raw `outputs`. The inlier score is the top logit minus the mean logit."""
        logits = outputs[:, : self.class_count] / self.temperature
        inlier_scores = logits.max(axis=1) - logits.mean(axis=1)
        embeddings = outputs[:, self.class_count :]
        return ClassifierOutput(softmax(logits, axis=1), inlier_scores, embeddings)

    def save(self, directory: Path) -> None:
        """Write the graph and `network.json`."""
        self.network.copy_graph(directory / _GRAPH_FILE_NAME)
        config = _NeuralConfig(
            preprocessor=self.preprocessor,
            class_count=self.class_count,
            temperature=self.temperature,
        )
        config.save(directory / _CONFIG_FILE_NAME)

    @classmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the classifier from the model in `directory`."""
        config = _NeuralConfig.load(directory / _CONFIG_FILE_NAME)
        network = OpenVinoNetwork(directory / _GRAPH_FILE_NAME)
        return cls(config.preprocessor, network, config.class_count, config.temperature)
