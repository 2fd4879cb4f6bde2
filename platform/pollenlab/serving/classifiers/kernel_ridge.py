"""Kernel ridge regression on a grey and a colour branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from safetensors.numpy import load_file, save

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput, MemberClassifier
from pollenlab.serving.classifiers.fusion import FusionParameters, HeadOutput
from pollenlab.serving.open_set import (
    ClassStatistics,
    compute_class_similarities,
    compute_squared_distances,
    compute_squared_norms,
    normalize_rows,
)
from pollenlab.serving.openvino_runtime import OpenVinoNetwork
from pollenlab.serving.preprocessing.image import ImagePreprocessor
from pollenlab.serving.preprocessing.stack import StackPreprocessor
from pollenlab.serving.schema import ModelDocument

_CONFIG_FILE_NAME = "kernel.json"


class _KernelRidgeConfig(ModelDocument):
    preprocessors: list[
        Annotated[ImagePreprocessor | StackPreprocessor, Field(discriminator="kind")]
    ] = Field(alias="views")
    fusion: FusionParameters = Field(alias="blend")


@dataclass(frozen=True)
class FeatureProjection:
    """Maps network features to principal components and the norm of the residual.

    The residual coordinate places an outlier far from every training grain.

    Attributes:
        mean: The mean of each feature.
        scale: The standard deviation of each feature.
        basis: Shape (feature, component).
        gains: A factor for each component and the residual. They set the kernel width, and shrink
            the directions in which augmented views of one grain differ.
        has_unit_norm: Whether the centred features are scaled to unit length.
    """

    mean: FloatArray
    scale: FloatArray
    basis: FloatArray
    gains: FloatArray
    has_unit_norm: bool = False

    def __call__(self, features: FloatArray) -> FloatArray:
        """Map `features` of shape (grain, feature) to the shape (grain, component + 1)."""
        standardized: FloatArray = (features - self.mean) / self.scale
        if self.has_unit_norm:
            standardized = normalize_rows(standardized)
        components = standardized @ self.basis
        squared_residuals = compute_squared_norms(standardized) - compute_squared_norms(components)
        residuals = np.sqrt(np.maximum(0, squared_residuals))
        return np.asarray(np.column_stack([components, residuals]) * self.gains)


@dataclass(frozen=True)
class KernelHead:
    """Kernel ridge regression on one-hot labels, with an RBF kernel.

    The kernel ignores an embedding's last coordinate, the norm of the residual. That norm is large
    for every grain that the projection was not fitted on, and would make such grains seem alike.

    Attributes:
        support: The training embeddings, of shape (support, feature).
        weights: The dual coefficients, of shape (support, class).
        class_statistics: For the distance to each class.
        is_debris: A mask of the `support` rows that are debris, which is then the last class of
            `weights`. None if there is no debris class.
        support_labels: The class index of each `support` row. Release 0.1.0 stored none.
    """

    support: FloatArray
    weights: FloatArray
    class_statistics: ClassStatistics
    is_debris: BoolArray | None = None
    support_labels: IntArray | None = None

    def __call__(self, embeddings: FloatArray) -> HeadOutput:
        """Score `embeddings` of shape (grain, feature)."""
        width = self._kernel_support.shape[1]
        components = embeddings[:, :width]
        similarities = compute_rbf_kernel(components, self._kernel_support, self._support_norms)
        scores = similarities @ self.weights
        debris_scores: FloatArray = np.zeros(len(embeddings), np.float32)
        if self.is_debris is not None:
            scores, debris_scores = scores[:, :-1], scores[:, -1]
            similarities[:, self.is_debris] = 0
        # Two residuals point in unrelated directions, so both lengthen the distance.
        similarities *= self._residual_factors
        neighbor_distances = -np.log(np.maximum(similarities.max(axis=1), 1e-30))
        neighbor_distances += compute_squared_norms(embeddings[:, width:])
        class_distances = self.class_statistics.compute_class_distances(embeddings)
        cosines: FloatArray = np.zeros(len(embeddings), np.float32)
        if self.support_labels is not None:
            cosines = compute_class_similarities(
                components, scores.argmax(axis=1), self._kernel_support, self.support_labels
            )
        return HeadOutput(scores, neighbor_distances, class_distances, debris_scores, cosines)

    @cached_property
    def _kernel_support(self) -> FloatArray:
        """`support` without the residual's norm, which only a head of 0.1.0 has in its kernel."""
        return self.support if self.support_labels is None else self.support[:, :-1]

    @cached_property
    def _residual_factors(self) -> FloatArray:
        residuals = self.support[:, self._kernel_support.shape[1] :]
        return np.asarray(np.exp(-compute_squared_norms(residuals)))

    @cached_property
    def _support_norms(self) -> FloatArray:
        return compute_squared_norms(self._kernel_support)


def compute_rbf_kernel(
    queries: FloatArray, references: FloatArray, reference_norms: FloatArray | None = None
) -> FloatArray:
    """Return exp(-distance²) in place, with the arguments of `compute_squared_distances`."""
    distances = compute_squared_distances(queries, references, reference_norms)
    return np.asarray(np.exp(np.negative(distances, out=distances), out=distances))


def extract_network_features(
    network: OpenVinoNetwork,
    preprocessor: ImagePreprocessor | StackPreprocessor,
    inputs: Sequence[FloatArray],
) -> FloatArray:
    """Return features of shape (grain, feature) for `inputs` from `preprocessor.transform`."""
    if isinstance(preprocessor, ImagePreprocessor):
        return network(inputs)
    return preprocessor.pool_features(np.stack([network(list(planes)) for planes in inputs]))


@dataclass(frozen=True)
class Branch:
    """The stages from a grain to class scores, for one kind of input: grey, colour or stack."""

    preprocessor: ImagePreprocessor | StackPreprocessor
    network: OpenVinoNetwork
    projection: FeatureProjection
    head: KernelHead

    def compute_embeddings(self, grains: Sequence[Any]) -> FloatArray:
        """Return embeddings of shape (grain, feature) for results of `prepare_grain`."""
        inputs = [self.preprocessor.transform(grain) for grain in grains]
        return self.projection(extract_network_features(self.network, self.preprocessor, inputs))

    def save(self, directory: Path) -> None:
        """Write the graph and the arrays, in files named after the preprocessor's kind."""
        self.network.copy_graph(directory / f"{self.preprocessor.kind}.xml")
        arrays = {
            "mean": self.projection.mean,
            "scale": self.projection.scale,
            "basis": self.projection.basis,
            "gains": self.projection.gains,
            "support": self.head.support,
            "weights": self.head.weights,
            **self.head.class_statistics.to_arrays(),
        }
        tensors: dict[str, NDArray[Any]] = {
            name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()
        }
        if self.projection.has_unit_norm:
            tensors["unit_norm"] = np.ones(1, bool)
        if self.head.is_debris is not None:
            tensors["is_debris"] = self.head.is_debris
        if self.head.support_labels is not None:
            tensors["support_labels"] = self.head.support_labels
        (directory / f"{self.preprocessor.kind}.safetensors").write_bytes(save(tensors))

    @classmethod
    def load(cls, directory: Path, preprocessor: ImagePreprocessor | StackPreprocessor) -> Self:
        """Read the branch of `preprocessor` from the model in `directory`."""
        arrays = load_file(directory / f"{preprocessor.kind}.safetensors")
        mean, scale, basis, gains = (arrays[name] for name in ("mean", "scale", "basis", "gains"))
        statistics = ClassStatistics.from_arrays(arrays)
        return cls(
            preprocessor,
            OpenVinoNetwork(directory / f"{preprocessor.kind}.xml"),
            FeatureProjection(mean, scale, basis, gains, "unit_norm" in arrays),
            KernelHead(
                arrays["support"],
                arrays["weights"],
                statistics,
                arrays.get("is_debris"),
                arrays.get("support_labels"),
            ),
        )


@dataclass(frozen=True)
class KernelRidgeClassifier(Classifier[Any]):
    """Fuses a grey or stack branch, which gives the embedding, with an optional colour branch."""

    kind: ClassVar[str] = "kernel"

    gray_branch: Branch
    color_branch: Branch | None
    fusion: FusionParameters

    def classify(self, images: Sequence[Any], /) -> ClassifierOutput:
        """Classify images, or volumes if the grey branch has a `StackPreprocessor`."""
        grains = [self.gray_branch.preprocessor.prepare_grain(image) for image in images]
        embeddings = self.gray_branch.compute_embeddings(grains)
        color_output = None
        if self.color_branch:
            color_output = self.color_branch.head(self.color_branch.compute_embeddings(grains))
        return self._fuse_branches(embeddings, color_output)

    def compute_margins(self, inlier_scores: FloatArray, unknown_threshold: float) -> FloatArray:
        """Return graded margins, because the inlier scores are already calibrated."""
        return inlier_scores - unknown_threshold

    def save(self, directory: Path) -> None:
        """Write each branch, and `kernel.json`."""
        for branch in self._list_branches():
            branch.save(directory)
        self._create_config().save(directory / _CONFIG_FILE_NAME)

    @classmethod
    def load(cls, directory: Path, members: Sequence[MemberClassifier]) -> Self:
        """Read the classifier from the model in `directory`."""
        config = _KernelRidgeConfig.load(directory / _CONFIG_FILE_NAME)
        branches = [Branch.load(directory, preprocessor) for preprocessor in config.preprocessors]
        return cls(branches[0], branches[1] if len(branches) > 1 else None, config.fusion)

    def _fuse_branches(
        self, gray_embeddings: FloatArray, color: HeadOutput | None
    ) -> ClassifierOutput:
        gray = self.gray_branch.head(gray_embeddings)
        return ClassifierOutput(
            self.fusion.compute_probabilities(gray, color),
            self.fusion.compute_margins(gray, color),
            gray_embeddings,
            None if color is None else self.fusion.compute_domain_weight(color),
        )

    def _list_branches(self) -> list[Branch]:
        return [branch for branch in (self.gray_branch, self.color_branch) if branch]

    def _create_config(self) -> ModelDocument:
        preprocessors = [branch.preprocessor for branch in self._list_branches()]
        return _KernelRidgeConfig(preprocessors=preprocessors, fusion=self.fusion)
