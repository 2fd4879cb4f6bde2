"""Read a user's encoder as an OpenVINO model. No code that is stored in it runs."""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openvino

from pollenlab.errors import PollenlabError
from pollenlab_trainers.backbones.graph_cache import ensure_graph, run_converter
from pollenlab_trainers.backbones.weights import hash_file
from pollenlab_trainers.encoders.files import KERAS_DIRECTORY_FILE_NAMES, EncoderFiles

_KERAS_CONFIG_FILE_NAME = "config.json"
_KERAS_SCALING_LAYERS = (b'"Rescaling"', b'"Normalization"')


@dataclass(frozen=True)
class EncoderModel:
    """An encoder as its author saved it.

    Attributes:
        network: The `openvino.Model`.
        digest: A hash of its structure and of all its weights.
        has_input_scaling: Whether it takes pixels from 0 to 255, and normalises them itself.
    """

    network: Any
    digest: str
    has_input_scaling: bool


def read_encoder(files: EncoderFiles) -> EncoderModel:
    """Read the model of `files`. A Keras model is converted on first use.

    Raises:
        PollenlabError: The model is damaged or unsupported, or does not have a single input.
    """
    path = files.model_path
    if files.is_onnx:
        network, has_input_scaling = _read_network(path), False
        content_hash = hashlib.sha256(hash_file(path).encode())
        # Weights may be in external files of any name.
        for operation in network.get_ordered_ops():
            if operation.get_type_name() == "Constant":
                content_hash.update(operation.data.tobytes())
        digest = content_hash.hexdigest()
    else:
        config = _read_keras_config(path)
        has_input_scaling = any(name in config for name in _KERAS_SCALING_LAYERS)
        paths = [path / name for name in KERAS_DIRECTORY_FILE_NAMES] if path.is_dir() else [path]
        digest = hashlib.sha256("".join(map(hash_file, paths)).encode()).hexdigest()

        def convert_model(graph_path: Path) -> None:
            request = {"model_path": str(path), "graph_path": str(graph_path)}
            # Keras's OpenVINO backend lacks operations that a user's model may have.
            run_converter(request, f"The encoder {path}", backend="tensorflow")

        network = _read_network(ensure_graph(f"keras-{digest[:32]}", convert_model))
    if len(network.inputs) != 1:
        names = ", ".join(port.get_any_name() for port in network.inputs)
        raise PollenlabError(
            f"The encoder {path} has the inputs {names}. It must have one, for an image.",
            parameter="encoder",
        )
    is_integer = network.input().element_type.is_integral()
    return EncoderModel(network, digest, has_input_scaling or is_integer)


def format_openvino_error(error: RuntimeError) -> str:
    """Return the last line of `error`. The others are locations in OpenVINO's source."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return lines[-1].rstrip(".") if lines else type(error).__name__


def _read_network(path: Path) -> Any:
    core = openvino.Core()
    core.set_property({"ENABLE_MMAP": False})
    try:
        return core.read_model(path)
    except (RuntimeError, openvino.frontend.OpConversionFailure) as error:
        raise PollenlabError(
            f"The encoder {path} is damaged, or OpenVINO does not support it "
            f"({format_openvino_error(error)}).",
            parameter="encoder",
        ) from error


def _read_keras_config(path: Path) -> bytes:
    if path.is_dir():
        return (path / _KERAS_CONFIG_FILE_NAME).read_bytes()
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read(_KERAS_CONFIG_FILE_NAME)
    except (zipfile.BadZipFile, KeyError) as error:
        raise PollenlabError(
            f"The encoder {path} is not a Keras 3 archive. Save it with Keras 3's model.save.",
            parameter="encoder",
        ) from error
