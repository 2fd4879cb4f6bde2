"""Find the model file of a user's encoder, on disk or on the Hugging Face Hub."""

import re
from dataclasses import dataclass
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io import list_directory, resolve_user_path
from pollenlab.text import format_names
from pollenlab_trainers.backbones.weights import download_repository

KERAS_DIRECTORY_FILE_NAMES = ("config.json", "model.weights.h5")
"""The files of an unzipped `.keras` archive, as Keras saves it to the Hub."""

_SUFFIXES = (".onnx", ".keras")
_PREFERRED_FILE_NAMES = ("vision_model.onnx", "model.onnx")
_ONNX_DIRECTORY_NAME = "onnx"
_HUB_REFERENCE = re.compile(
    r"(?P<prefix>hf:(//)?|https://huggingface\.co/)?(?P<repository>\w[\w.-]*/\w[\w.-]*)/?"
)
_HUB_PATTERNS = ("*config.json", "metadata.json", "model.weights.h5", "*.keras", "*.onnx*")
# Repositories of ONNX models hold up to ten quantised copies of each.
_IGNORED_HUB_PATTERNS = tuple(
    f"*{word}*" for word in ("fp16", "int8", "quantized", "_q4", "bnb4", "text_model", "decoder")
)


@dataclass(frozen=True)
class EncoderFiles:
    """The location of an encoder.

    Attributes:
        model_path: An `.onnx` or `.keras` file, or the directory of an unzipped `.keras` file.
        config_directory: The directory that may have its `preprocessor_config.json`.
    """

    model_path: Path
    config_directory: Path

    @property
    def is_onnx(self) -> bool:
        """Whether the model is in ONNX format, and not in Keras's."""
        return self.model_path.suffix.lower() == ".onnx" and self.model_path.is_file()


def find_encoder_files(source: str) -> EncoderFiles:
    """Locate the encoder that the setting `encoder` names, and download it on first use.

    Raises:
        PollenlabError: `source` is missing, or has no model or several.
    """
    if repository := _parse_repository(source):
        try:
            path = download_repository(repository, _HUB_PATTERNS, _IGNORED_HUB_PATTERNS)
        except PollenlabError as error:
            message = f"The encoder {source} is not a path on this machine, and {error}"
            raise PollenlabError(message, parameter="encoder") from error
    else:
        path = resolve_user_path(source)
        # A file in the Hub's cache is a link to one without a suffix, so the link is kept.
        if (link := Path(source).expanduser().absolute()).resolve() == path:
            path = link
    if all((path / name).is_file() for name in KERAS_DIRECTORY_FILE_NAMES):
        return EncoderFiles(path, path)
    if path.is_dir():
        path = _select_model_file(path, source)
    elif path.suffix.lower() not in _SUFFIXES:
        raise PollenlabError(
            f"The encoder {source} is not an .onnx or .keras file. Export it in one of those "
            "formats.",
            parameter="encoder",
        )
    is_nested = path.parent.name == _ONNX_DIRECTORY_NAME and not any(path.parent.glob("*.json"))
    return EncoderFiles(path, path.parent.parent if is_nested else path.parent)


def _parse_repository(source: str) -> str | None:
    """Return the Hub repository that `source` names, or None if it is a path."""
    if not (match := _HUB_REFERENCE.fullmatch(source.strip())):
        return None
    if match["prefix"]:
        return match["repository"]
    path = Path(match["repository"])
    try:
        resolve_user_path(path.parent)
    except PollenlabError:
        return None if path.suffix.lower() in _SUFFIXES else match["repository"]
    return None


def _select_model_file(directory: Path, source: str) -> Path:
    paths = [
        path
        for parent in (directory, directory / _ONNX_DIRECTORY_NAME)
        if parent.is_dir()
        for path in list_directory(parent)
        if path.suffix.lower() in _SUFFIXES and path.is_file()
    ]
    preferred = [path for name in _PREFERRED_FILE_NAMES for path in paths if path.name == name]
    if preferred or len(paths) == 1:
        return (preferred or paths)[0]
    if paths:
        raise PollenlabError(
            f"{directory} has several models: {format_names([path.name for path in paths])}. "
            "Set encoder to the path of one.",
            parameter="encoder",
        )
    raise PollenlabError(
        f"The encoder {source} has no .onnx or .keras file. PyTorch and safetensors weights must "
        "be exported to ONNX first.",
        parameter="encoder",
    )
