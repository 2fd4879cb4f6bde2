"""Frozen backbones as OpenVINO graphs, converted once and kept in the user's cache directory."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pollenlab.errors import PollenlabError
from pollenlab.serving import OpenVinoNetwork, compute_crc32
from pollenlab.system import (
    UTF8_ENVIRONMENT,
    create_staging_directory,
    get_user_cache_directory,
    replace_path,
)
from pollenlab_trainers.backbones.catalog import Backbone
from pollenlab_trainers.backbones.update_provenance import find_update
from pollenlab_trainers.backbones.weights import BackboneWeights

USER_ERROR_EXIT_CODE = 65  # EX_DATAERR. On Windows, abort() exits with 3.
"""The converter raised `PollenlabError`. Its last line of output has the arguments, as JSON."""

# Increment when a change to a backbone or to the pooling alters what a graph computes.
_GRAPH_REVISION = 1
_CONVERTER_MODULE = "pollenlab_trainers.backbones.openvino_export"

PoolingRegion = Literal["whole", "round", "wall"]
"""The whole image, its inscribed circle (transformers only), or the ring of the grain's wall.

The network sees the whole image for `wall` too. These values are part of cached file names.
"""

_logger = logging.getLogger("pollenlab.trainers")


class GraphSpec(NamedTuple):
    """What a feature network computes.

    Attributes:
        size: The input size, in pixels.
        stages: The stages to pool.
        pooling_region: The region to pool them over.
        is_quantized: Whether the dense layers compute in int8. Transformers only.
    """

    size: int
    stages: Sequence[int]
    pooling_region: PoolingRegion = "whole"
    is_quantized: bool = False


def load_frozen_networks(
    backbone: Backbone, weights: BackboneWeights, specs: Sequence[GraphSpec]
) -> list[OpenVinoNetwork]:
    """Return a feature network for each of `specs`. Missing or damaged graphs are converted first.

    A graph's file name encodes everything that determines its output.

    Raises:
        PollenlabError: The weights cannot be loaded, or the conversion failed.
    """
    if weights.write_graph:  # A user's encoder has no stages or pooling regions.
        return [
            OpenVinoNetwork(
                ensure_graph(
                    f"encoder-{weights.digest}-{spec.size}px",
                    partial(weights.write_graph, spec.size),
                )
            )
            for spec in specs
        ]
    cache_directory = get_user_cache_directory()
    prefix = f"{backbone.name}-{weights.digest}-r{_GRAPH_REVISION}"
    if update_path := find_update(backbone, weights.path):
        prefix += f"-{compute_crc32(update_path):08x}"
    graph_paths = [cache_directory / f"{prefix}-{_format_spec(spec)}.xml" for spec in specs]
    missing_specs = {
        path.name: spec
        for path, spec in zip(graph_paths, specs, strict=True)
        if not _is_intact(path)
    }
    if missing_specs:
        _logger.info("Converting %s (first use only)", backbone.name)
        _add_graphs(backbone, weights, missing_specs)
    return [OpenVinoNetwork(path) for path in graph_paths]


def ensure_graph(stem: str, write_graph: Callable[[Path], None]) -> Path:
    """Return the cached graph `stem`. If it is missing or damaged, `write_graph` is called."""
    graph_path = get_user_cache_directory() / f"{stem}.xml"
    if not _is_intact(graph_path):
        with _stage_graphs() as staging_directory:
            write_graph(staging_directory / graph_path.name)
    return graph_path


def run_converter(
    request: Mapping[str, object], network_name: str, backend: str = "openvino"
) -> None:
    """Run `openvino_export` on `request` in a subprocess, as Keras fixes its `backend` on import.

    Raises:
        PollenlabError: The conversion failed. The message names `network_name`.
    """
    process = subprocess.run(
        [sys.executable, "-P", "-m", _CONVERTER_MODULE, json.dumps(request)],
        env={**os.environ, **UTF8_ENVIRONMENT, "KERAS_BACKEND": backend},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if process.returncode == USER_ERROR_EXIT_CODE:
        raise PollenlabError(**json.loads(process.stdout.splitlines()[-1]))
    if process.returncode:
        reason = process.stderr.strip().rpartition("\n")[2] or f"exit code {process.returncode}"
        raise PollenlabError(f"{network_name} could not be converted for OpenVINO ({reason}).")


def _format_spec(spec: GraphSpec) -> str:
    name = f"{spec.size}px-{'-'.join(map(str, spec.stages))}-{spec.pooling_region}"
    return f"{name}-int8" if spec.is_quantized else name


def _add_graphs(
    backbone: Backbone, weights: BackboneWeights, specs_by_file_name: Mapping[str, GraphSpec]
) -> None:
    with _stage_graphs() as staging_directory:
        request = {
            "backbone": backbone.name,
            "weights_path": str(weights.path) if weights.path else None,
            "weights_digest": weights.digest,
            "specs_by_path": {
                str(staging_directory / name): spec for name, spec in specs_by_file_name.items()
            },
        }
        run_converter(request, backbone.name)


@contextmanager
def _stage_graphs() -> Iterator[Path]:
    """Yield a directory whose graphs are added to the cache, with checksums, after the block."""
    cache_directory = get_user_cache_directory()
    with create_staging_directory(cache_directory) as staging_directory:
        yield staging_directory
        for graph_path in staging_directory.glob("*.xml"):
            graph_path.with_suffix(".crc").write_bytes(_compute_checksums(graph_path))
        for path in list(staging_directory.iterdir()):
            replace_path(path, cache_directory / path.name)


def _is_intact(graph_path: Path) -> bool:
    try:
        return graph_path.with_suffix(".crc").read_bytes() == _compute_checksums(graph_path)
    except OSError:
        return False


def _compute_checksums(graph_path: Path) -> bytes:
    return b"%d %d" % (compute_crc32(graph_path), compute_crc32(graph_path.with_suffix(".bin")))
