"""Load any backbone as a Keras model with one output for each stage."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import keras

from pollenlab.errors import PollenlabError
from pollenlab_trainers.backbones.catalog import Backbone
from pollenlab_trainers.backbones.convnets import load_convnet
from pollenlab_trainers.backbones.dinov2 import load_dinov2
from pollenlab_trainers.backbones.weights import BackboneWeights, describe_accepted_weights

_MAX_REASON_LENGTH = 200


def load_network(
    backbone: Backbone,
    weights: BackboneWeights,
    size: int,
    *,
    raw_pixels: bool = True,
    corners: bool = True,
) -> keras.Model:
    """Return a functional model without nested models, which can be split at any of its outputs.

    Args:
        backbone: An entry of `BACKBONES`.
        weights: The result of `find_weights`. `keras.utils.set_random_seed` seeds random weights.
        size: The input size, in pixels.
        raw_pixels: Whether the model takes RGB from 0 to 255 and normalises it for its weights.
        corners: Whether a transformer processes the patches outside the inscribed circle.
            Convolutional networks always do.

    Raises:
        PollenlabError: The backbone does not accept `size`, or the weights cannot be loaded.
    """
    load_model = partial(load_dinov2, corners=corners) if backbone.is_transformer else load_convnet
    try:
        backbone.validate_input(size)
    except ValueError as error:
        raise PollenlabError(f"{error}.", parameter="size") from error
    with translate_loading_errors(backbone, weights):
        return load_model(backbone.name, weights.path, size, raw_pixels)


@contextmanager
def translate_loading_errors(backbone: Backbone, weights: BackboneWeights) -> Iterator[None]:
    """Raise any error of the block as a `PollenlabError` that names the file of `weights`."""
    try:
        yield
    except Exception as error:  # Keras, h5py and safetensors share no narrower class.
        if weights.path is None:
            raise
        reason = str(error).strip().partition("\n")[0][:_MAX_REASON_LENGTH]
        hint = f"Set weights to {describe_accepted_weights(backbone)}."
        if weights.path.parent.name == "snapshots":  # The Hub's cache, whose files are links.
            hint = f"Delete {weights.path.parents[1]} to download the weights again."
        raise PollenlabError(
            f"{weights.path} could not be loaded as {backbone.name} "
            f"({type(error).__name__}: {reason}). {hint}",
            parameter="weights",
        ) from error
