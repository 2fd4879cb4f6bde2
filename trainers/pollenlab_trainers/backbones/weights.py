"""Find a backbone's pretrained weights, at their publisher or in the user's files."""

import contextlib
import functools
import hashlib
import logging
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab_trainers.backbones.catalog import Backbone, KerasWeightsFile

_TENSOR_FILE_NAME = "model.safetensors"
HUB_FILE_NAMES = ("config.json", _TENSOR_FILE_NAME)
DIGEST_LENGTH = 16
# The Hub's HTTP client passes its timeout to epoll, which raises OverflowError above 24 days.
_MAX_TIMEOUT_SECONDS = 86_400

_logger = logging.getLogger("pollenlab.trainers")


@dataclass(frozen=True)
class BackboneWeights:
    """The location and identity of a backbone's weights.

    Attributes:
        path: A directory of Hub files, a Keras weights file, or None for random weights.
        digest: The start of the weights file's SHA-256, or "none".
        write_graph: For a user's encoder: writes its graph for an input size to a path.
        notes: Messages on how the files were interpreted.
    """

    path: Path | None
    digest: str
    write_graph: Callable[[int, Path], None] | None = None
    notes: tuple[str, ...] = ()


def find_weights(backbone: Backbone, source: str) -> BackboneWeights:
    """Locate the weights, and download them on first use.

    Args:
        backbone: An entry of `BACKBONES`.
        source: "hub" for the published weights, "none" for random ones, or the path of a
            directory or a Keras weights file.

    Raises:
        PollenlabError: The download failed, or `source` holds no weights for `backbone`.
    """
    if source == "none":
        return BackboneWeights(None, "none")
    published = backbone.weights_source
    if source != "hub":
        path = Path(source).expanduser().absolute()
    elif isinstance(published, KerasWeightsFile):
        path = _download_from_keras(backbone, published)
    else:
        path = _download_from_hub(backbone, published)
    if not path.exists():
        raise PollenlabError(
            f"The weights {path} do not exist. Set weights to 'hub', to 'none' for random "
            f"weights, or to {describe_accepted_weights(backbone)}.",
            parameter="weights",
        )
    if path.is_file():
        if backbone.is_transformer or path.suffix != ".h5":
            raise PollenlabError(
                f"{backbone.name} cannot load the file {path}. "
                f"Set weights to {describe_accepted_weights(backbone)}.",
                parameter="weights",
            )
    elif isinstance(published, KerasWeightsFile):
        path = _find_keras_file(backbone, published, path)
    elif missing_names := [name for name in HUB_FILE_NAMES if not (path / name).is_file()]:
        raise PollenlabError(
            f"The weights directory {path} lacks {' and '.join(missing_names)}. "
            f"Copy them there from huggingface.co/{published}.",
            parameter="weights",
        )
    digest = hash_file(path / _TENSOR_FILE_NAME if path.is_dir() else path)
    return BackboneWeights(path, digest[:DIGEST_LENGTH])


def describe_accepted_weights(backbone: Backbone) -> str:
    """Return a phrase for error messages that lists the paths that `backbone` can load."""
    published, keras_file = backbone.weights_source, "a Keras .weights.h5 file of this network"
    if isinstance(published, KerasWeightsFile):
        return f"a complete copy of {published.url}, or {keras_file}"
    directory = f"a directory with complete copies of the files of huggingface.co/{published}"
    return directory if backbone.is_transformer else f"{directory}, or {keras_file}"


def find_cached_repository(repository: str) -> Path | None:
    """Return the directory of a Hub repository's files, if they have been downloaded."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(repository, name) for name in HUB_FILE_NAMES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


@functools.cache
def download_repository(
    repository: str, patterns: Sequence[str] = HUB_FILE_NAMES, ignored_patterns: Sequence[str] = ()
) -> Path:
    """Return the directory of a Hub repository's files. Offline, cached files are used.

    Args:
        repository: OWNER/NAME.
        patterns: The files to download, as a tuple of shell patterns.
        ignored_patterns: The exceptions.
    """
    try:
        return _download_snapshot(repository, patterns, ignored_patterns)
    except Exception as error:  # The Hub's client re-raises whatever its transport raises.
        raise PollenlabError(
            f"huggingface.co/{repository} could not be downloaded ({type(error).__name__}). "
            "Check the name and the connection."
        ) from error


def _download_snapshot(
    repository: str, patterns: Sequence[str], ignored_patterns: Sequence[str] = ()
) -> Path:
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    _logger.info("Downloading %s (first use only)", repository)
    return Path(
        snapshot_download(
            repository, allow_patterns=list(patterns), ignore_patterns=list(ignored_patterns)
        )
    )


def hash_file(path: Path, algorithm: str = "sha256") -> str:
    """Return the hexadecimal digest of the weights file at `path`."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, algorithm).hexdigest()
    except OSError as error:
        raise PollenlabError(
            f"The weights {path} cannot be read: {error.strerror}.", parameter="weights"
        ) from error


def _find_keras_file(backbone: Backbone, published: KerasWeightsFile, directory: Path) -> Path:
    file_names = f"{backbone.name}.weights.h5", Path(published.url).name
    for file_name in file_names:
        if (directory / file_name).is_file():
            return directory / file_name
    raise PollenlabError(
        f"The weights directory {directory} lacks {file_names[0]}. "
        f"Add that file, or a copy of {published.url}.",
        parameter="weights",
    )


def _download_from_hub(backbone: Backbone, repository: str) -> Path:
    """Return the repository's directory. Cached files are used without a network request."""
    if directory := find_cached_repository(repository):
        return directory
    try:
        return _download_snapshot(repository, HUB_FILE_NAMES)
    except Exception as error:  # The Hub's client re-raises whatever its transport raises.
        raise PollenlabError(
            f"The weights of {backbone.name} could not be downloaded from "
            f"huggingface.co/{repository} ({type(error).__name__}). Check the connection, or "
            f"set weights to a directory that holds {' and '.join(HUB_FILE_NAMES)}.",
            parameter="weights",
        ) from error


def _download_from_keras(backbone: Backbone, published: KerasWeightsFile) -> Path:
    """Return the file in Keras's own cache. A cache hit avoids the slow import of Keras."""
    keras_directory = Path(os.environ.get("KERAS_HOME") or "~/.keras").expanduser()
    cached_path = keras_directory / "models" / Path(published.url).name
    if cached_path.is_file() and hash_file(cached_path, "md5") == published.md5:
        return cached_path
    _logger.info("Downloading %s (first use only)", cached_path.name)
    import keras

    try:
        # Keras draws its progress bar on standard output, which is reserved for results.
        with contextlib.redirect_stdout(sys.stderr):
            return Path(
                keras.utils.get_file(
                    cached_path.name, published.url, file_hash=published.md5, cache_subdir="models"
                )
            )
    except Exception as error:  # Keras raises a bare Exception for a failed request.
        raise PollenlabError(
            f"The weights of {backbone.name} could not be downloaded from {published.url}. Check "
            "the connection, or set weights to the path of a copy of that file, or to 'none' for "
            "random weights.",
            parameter="weights",
        ) from error
