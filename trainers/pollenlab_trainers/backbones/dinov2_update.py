"""Read, write and apply a low-rank update of the dense layers of DINOv2."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from pollenlab.array_types import FloatArray
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.dinov2_checkpoint import (
    BlockWeights,
    Checkpoint,
    LayerWeights,
    read_published_checkpoint,
)
from pollenlab_trainers.backbones.update_provenance import (
    METADATA_KEY,
    UpdateProvenance,
    find_update,
)

type Factors = tuple[FloatArray, FloatArray]
"""Shapes (output, rank) and (rank, input). Each row of their product scales with its row norm."""


def read_checkpoint(name: str, weights_path: Path | None, size: int) -> Checkpoint:
    """Call `read_published_checkpoint`, and add the update of the backbone `name`, if any."""
    backbone = BACKBONES[name]
    checkpoint = read_published_checkpoint(backbone.base_name or name, weights_path, size)
    update_path = find_update(backbone, weights_path)
    return _apply_update(checkpoint, update_path) if update_path else checkpoint


def compute_row_norms(layer: LayerWeights) -> FloatArray:
    """Return the scale of each output's update. Folded gains make rows differ a thousandfold."""
    return np.asarray(np.linalg.norm(layer.kernel, axis=1))


def write_update(factors: Sequence[Factors], provenance: UpdateProvenance, path: Path) -> None:
    """Write an update.

    Args:
        factors: Those of each dense layer, in the order of the blocks and of `BlockWeights`.
        provenance: What it was trained on.
        path: The output file.
    """
    tensors = {
        f"{index}.{name}": np.ascontiguousarray(factor, np.float16)
        for index, pair in enumerate(factors)
        for name, factor in zip(("up", "down"), pair, strict=True)
    }
    save_file(tensors, path, {METADATA_KEY: provenance.model_dump_json()})


def _apply_update(checkpoint: Checkpoint, path: Path) -> Checkpoint:
    """Return `checkpoint` with the update in the file `path` added to its kernels."""
    tensors = load_file(path)
    layer_indices = itertools.count()

    def update_layer(layer: LayerWeights) -> LayerWeights:
        index = next(layer_indices)
        product = np.matmul(tensors[f"{index}.up"], tensors[f"{index}.down"], dtype=np.float32)
        return layer._replace(kernel=layer.kernel + compute_row_norms(layer)[:, None] * product)

    blocks = [BlockWeights(*map(update_layer, block)) for block in checkpoint.blocks]
    return replace(checkpoint, blocks=blocks)
