"""Resolve a recipe's settings to a built-in backbone or to the user's encoder."""

import hashlib
from dataclasses import replace
from pathlib import Path

from pollenlab_trainers.backbones.catalog import BACKBONES, Backbone
from pollenlab_trainers.backbones.update_provenance import has_matching_update
from pollenlab_trainers.backbones.weights import DIGEST_LENGTH, BackboneWeights, find_weights
from pollenlab_trainers.encoders.files import find_encoder_files
from pollenlab_trainers.encoders.input_format import find_input_format
from pollenlab_trainers.encoders.settings import EncoderSettings

# Increment when a change to `build_encoder_graph` alters what a graph computes.
_GRAPH_REVISION = 1
_SIZE_SETTINGS = ("size", "colour_size")


def select_backbone[S: EncoderSettings](settings: S) -> tuple[S, Backbone, BackboneWeights]:
    """Return the settings to train with, and the arguments for `load_frozen_networks`.

    For an encoder, the returned settings have its input size. An update would damage other weights
    than those it was trained from, so with those the base backbone is selected.

    Raises:
        PollenlabError: The network's files cannot be found, downloaded or read.
    """
    backbone = BACKBONES[settings.backbone]
    if not settings.encoder:
        weights = find_weights(backbone, settings.weights)
        if backbone.base_name and not has_matching_update(backbone, weights):
            backbone = BACKBONES[backbone.base_name]
        return settings.model_copy(update={"backbone": backbone.name}), backbone, weights

    import openvino

    from pollenlab_trainers.encoders.graph import build_encoder_graph
    from pollenlab_trainers.encoders.reader import read_encoder

    files = find_encoder_files(settings.encoder)
    model = read_encoder(files)
    shape = [
        axis.get_length() if axis.is_static else None
        for axis in model.network.input().partial_shape
    ]
    input_format = find_input_format(
        shape, model.has_input_scaling, files.config_directory, settings
    )

    def write_graph(size: int, graph_path: Path) -> None:
        graph = build_encoder_graph(model.network, input_format, settings.encoder_output, size)
        openvino.save_model(graph, graph_path, compress_to_fp16=False)

    identity = model.digest, input_format, settings.encoder_output, _GRAPH_REVISION
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:DIGEST_LENGTH]
    weights = BackboneWeights(files.model_path, digest, write_graph, (input_format.describe(),))
    size = max(input_format.height, input_format.width)
    sizes = {name: size for name in _SIZE_SETTINGS if name in type(settings).model_fields}
    backbone = replace(backbone, name=f"encoder {digest[:6]}", abbreviation="o", base_name=None)
    return settings.model_copy(update=sizes), backbone, weights
