"""Pack `gpu.py` for a GPU host that has Python 3.12, JAX and the scientific stack, and no network.

    python benchmarks/gpu_bundle.py DATA bundle.tar [--full]
    mkdir bundle && tar xf bundle.tar -C bundle && bash bundle/run.sh    # on the host

The bundle holds the source rewritten for Python 3.12, the libraries that such a host lacks, and a
sample of DATA. With POLLEN73S it is under 49 MiB. `--full` also writes the other images and the
pretrained weights, in parts of that size:

    cat bundle.tar.part* | tar x -C bundle && bash bundle/run.sh full

The libraries are kept in `libraries.tar.xz` beside the bundle. Delete it to pack them again.
"""

import argparse
import ast
import shutil
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.weights import find_weights

ROOT = Path(__file__).parents[1]
MAX_ARCHIVE_BYTES = 49 * 2**20
SAMPLE_COUNT_PER_CLASS = 5
WHEELS = (
    *("keras", "namex", "optree", "imaug", "shapely", "platformdirs", "python-calamine"),
    *("pydantic", "pydantic-core", "annotated-types", "typing-inspection"),
    *("openvino", "openvino-telemetry", "keras-openvino"),
)
# OpenVINO's plug-ins for other devices, its readers of other formats, and files for building.
UNUSED_FILE_PATTERNS = (
    *("*_gpu_*", "*_npu_*", "*_hetero_*", "*_auto_*", "*_onnx_*", "*_paddle_*", "*_tensorflow_*"),
    *("*_pytorch_*", "*_jax_*", "*_gguf_*", "cache.json", "*.hpp", "*.h", "tests", "bin"),
)
PLATFORMS = ("manylinux_2_28_x86_64", "manylinux_2_17_x86_64", "manylinux2014_x86_64")
# The additions to the standard library since 3.12 that training uses.
BACKPORTS = """
import builtins, concurrent.futures, os
os.process_cpu_count = lambda: len(os.sched_getaffinity(0))
unbuffered_map = concurrent.futures.Executor.map
concurrent.futures.Executor.map = lambda *args, buffersize=None: unbuffered_map(*args)
concurrent.futures.ProcessPoolExecutor.map = concurrent.futures.Executor.map
class StrictMap(map):
    def __new__(cls, *args, strict=False):
        return super().__new__(cls, *args)
builtins.map = StrictMap
"""


def write_source(directory):
    """Copy the source to `directory`, rewritten for Python 3.12.

    Annotations are deferred explicitly, and `ast.unparse` restores the parentheses of
    `except A, B`. The `.pyi` files are copied unchanged: lazy-loader reads the exports from them.
    """
    for package in ("platform/pollenlab", "trainers/pollenlab_trainers"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, directory / Path(package).name, ignore=ignore)
    shutil.copy(ROOT / "benchmarks" / "gpu.py", directory)
    for path in directory.rglob("*.py"):
        module = ast.parse(path.read_bytes())
        header = "from __future__ import annotations\n"
        if path == directory / "pollenlab" / "__init__.py":
            header += BACKPORTS
        index = 0 if ast.get_docstring(module) is None else 1
        module.body[index:index] = ast.parse(header).body
        path.write_text(f"{ast.unparse(module)}\n", "utf-8")


def pack_libraries(archive_path):
    """Write the Python 3.12 builds of `WHEELS`, in the pinned versions, as a directory `site`."""
    options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]
    options += ["--python-version=3.12", f"--constraint={ROOT / 'constraints.txt'}"]
    options += [f"--platform={platform}" for platform in PLATFORMS]

    def omit_unused_file(member):
        return None if any(map(Path(member.name).match, UNUSED_FILE_PATTERNS)) else member

    with tempfile.TemporaryDirectory() as directory:
        command = [sys.executable, "-m", "pip", "install", f"--target={directory}"]
        subprocess.run([*command, *options, *WHEELS], check=True)
        with tarfile.open(archive_path, "w:xz", preset=2) as archive:
            archive.add(directory, "site", filter=omit_unused_file)


def write_weights(backbone_name, directory):
    """Copy a backbone's published weights to `directory` in half precision, without its head."""
    source = find_weights(BACKBONES[backbone_name], "hub").path
    directory.mkdir(parents=True)
    shutil.copy(source / "config.json", directory)
    tensors = {
        name: tensor.astype(np.float16) if tensor.ndim > 1 else tensor
        for name, tensor in load_file(source / "model.safetensors").items()
        if not name.startswith("fc.")
    }
    save_file(tensors, directory / "model.safetensors")


def write_archive(stream, directory, image_paths):
    """Write the files of `directory`, and `image_paths` below `data`."""
    with tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as archive:
        archive.add(directory, ".")
        for path in image_paths:
            archive.add(path, Path("data", path.parent.name, path.name))


def write_bundle(output, image_paths):
    libraries_path = output.with_name("libraries.tar.xz")
    if not libraries_path.exists():
        pack_libraries(libraries_path)
    with tempfile.TemporaryDirectory() as name, output.open("wb") as stream:
        directory = Path(name)
        write_source(directory / "source")
        shutil.copy(libraries_path, directory)
        shutil.copy(ROOT / "benchmarks" / "gpu_host.sh", directory / "run.sh")
        write_archive(stream, directory, image_paths)
    print(f"{output}: {output.stat().st_size / 2**20:.1f} MiB")


def write_parts(output, image_paths):
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as stream:
        for backbone_name in ("resnet50", "dinov2-small"):
            write_weights(backbone_name, Path(name, "weights", backbone_name))
        write_archive(stream, name, image_paths)
        stream.seek(0)
        for index, part in enumerate(iter(partial(stream.read, MAX_ARCHIVE_BYTES), b"")):
            Path(f"{output}.part{index}").write_bytes(part)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()
    paths_by_class = [sorted(path.iterdir()) for path in sorted(arguments.data.glob("*/"))]
    sample_paths = [path for paths in paths_by_class for path in paths[:SAMPLE_COUNT_PER_CLASS]]
    other_paths = [path for paths in paths_by_class for path in paths[SAMPLE_COUNT_PER_CLASS:]]
    write_bundle(arguments.output, sample_paths)
    if arguments.full:
        write_parts(arguments.output, other_paths)


if __name__ == "__main__":
    main()
