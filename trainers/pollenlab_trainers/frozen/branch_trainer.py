"""Fit a branch's head on one subset of the grains at a time, and keep its held-out outputs."""

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.data import Split
from pollenlab.serving import Branch, HeadOutput, KernelHead
from pollenlab.training import fit_kernel_head
from pollenlab_trainers.frozen.features import FeatureRequest
from pollenlab_trainers.frozen.projection import CHUNK_ROW_COUNT, BranchEmbeddings


class BranchTrainer:
    """Trains the grey, colour or stack branch.

    Args:
        split: The dataset's split.
        request: Any of the branch's requests, for its preprocessor and network.
        embeddings: The branch's embeddings of the dataset.
        ridge: The regularisation strength of the head.

    Attributes:
        embeddings: As given.
        view_outputs: For each view, a row for each grain, from the latest fit that held it out.
        perturbed_output: The same for the perturbed grains.
    """

    def __init__(
        self, split: Split, request: FeatureRequest, embeddings: BranchEmbeddings, ridge: float
    ) -> None:
        self._request, self._ridge = request, ridge
        self._labels, self._class_count = split.dataset.labels, len(split.dataset.classes)
        self._perturbation_mask = split.perturbation_mask
        self.embeddings = embeddings
        self.view_outputs = [self._allocate_output(len(view)) for view in embeddings.views]
        self.perturbed_output = self._allocate_output(len(embeddings.perturbed))

    def fit(self, train_mask: BoolArray, holdout_mask: BoolArray) -> Branch:
        """Fit a head on `train_mask`, and record its outputs for the grains in `holdout_mask`."""
        views, labels = self.embeddings.views, self._labels[train_mask]
        head = fit_kernel_head(
            views[:, train_mask], labels, self._class_count, self._ridge, self.embeddings.debris
        )
        for output, view in zip(self.view_outputs, views, strict=True):
            _predict_into(output, head, view, holdout_mask)
        perturbed_holdout_mask = holdout_mask[self._perturbation_mask]
        _predict_into(
            self.perturbed_output, head, self.embeddings.perturbed, perturbed_holdout_mask
        )
        request = self._request
        return Branch(request.preprocessor, request.network, self.embeddings.projection, head)

    def _allocate_output(self, row_count: int) -> HeadOutput:
        scores = np.zeros((row_count, self._class_count), np.float32)
        column = np.zeros(row_count, np.float32)
        return HeadOutput(scores, column, scores.copy(), column.copy(), column.copy())


def _predict_into(
    output: HeadOutput, head: KernelHead, embeddings: FloatArray, mask: BoolArray
) -> None:
    indices = np.flatnonzero(mask)
    for start in range(0, len(indices), CHUNK_ROW_COUNT):
        rows = indices[start : start + CHUNK_ROW_COUNT]
        chunk_output = head(embeddings[rows])
        output.scores[rows] = chunk_output.scores
        output.neighbor_distances[rows] = chunk_output.neighbor_distances
        output.class_distances[rows] = chunk_output.class_distances
        output.debris_scores[rows] = chunk_output.debris_scores
        output.similarities[rows] = chunk_output.similarities
