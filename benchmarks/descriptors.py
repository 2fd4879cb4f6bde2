"""Time the 3D descriptors: against the NumPy reference, from file to label, and by stack size.

python benchmarks/descriptors.py [STACKS --model EXPORT_DIRECTORY]

STACKS is a directory of stacks; the default is a simulated stack. Each time is the minimum of
several runs.
"""

import argparse
import json
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from pollenlab import Lab
from pollenlab.data.volumes import Volume, read_volume
from pollenlab.demo.confocal import SIMULATED_TAXA, Optics, draw_stack
from pollenlab.descriptors3d import grid, olbp, pyramid, slkp
from pollenlab.descriptors3d.describe import DescriptorExtractor, compute_descriptor
from pollenlab.descriptors3d.parameters import DescriptorParameters
from pollenlab.serving.predict import predict_images
from pollenlab.system.parallel import get_core_count

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from helpers import numpy_descriptors as reference


def measure_min_ms(function, repeat_count=5):
    """Return the minimum wall time and CPU time of `function` in ms, after a warm-up call."""
    function()
    times = []
    for _ in range(repeat_count):
        start_times = time.perf_counter(), time.process_time()
        function()
        times.append((time.perf_counter() - start_times[0], time.process_time() - start_times[1]))
    return 1000 * np.min(times, axis=0)


def simulate_stack(rotation=None, seed=0, taxon="simulated spiny"):
    rotation = Rotation.identity() if rotation is None else rotation
    return draw_stack(SIMULATED_TAXA[taxon], rotation, Optics(), np.random.default_rng(seed))


def compare_with_reference(stack):
    """Check the descriptor against the NumPy reference, and time each stage in both."""
    parameters, spacing = DescriptorParameters(), grid.get_voxel_size(stack)
    extractor = DescriptorExtractor(stack, parameters)
    points, radius = extractor.sampling_points, parameters.key_point_radius
    key_point_args = parameters.gradient_threshold, parameters.min_gradient_cosine, radius
    tolerance = int(parameters.slope_tolerance * extractor.finest_layer.rms_slope)
    texture_args = tolerance, extractor.key_points.coordinates, radius
    expected = reference.compute_descriptor(stack.voxels, spacing, parameters)
    np.testing.assert_allclose(compute_descriptor(stack, parameters), expected, rtol=1e-3)
    stages = {
        "sampling points": (
            lambda: grid.compute_sampling_points(
                stack, parameters.grid_size, parameters.block_size
            ),
            lambda: reference.compute_sampling_points(
                stack.voxels, spacing, parameters.grid_size, parameters.block_size
            ),
        ),
        "SLKP": (
            lambda: slkp.detect_key_points(
                [pyramid.compute_layer(points, s) for s in pyramid.SIGMAS], *key_point_args
            ),
            lambda: reference.detect_key_points(reference.compute_pyramid(points), *key_point_args),
        ),
        "OLBP": (
            lambda: olbp.compute_texture(points, *texture_args),
            lambda: reference.compute_texture(points, *texture_args),
        ),
        "whole descriptor": (
            lambda: compute_descriptor(stack, parameters),
            lambda: reference.compute_descriptor(stack.voxels, spacing, parameters),
        ),
    }
    times = {name: [measure_min_ms(function) for function in pair] for name, pair in stages.items()}
    return {
        name: {
            "kernels_ms": round(kernel_times[0], 1),
            "numpy_ms": round(numpy_times[0], 1),
            "speed_up": round(numpy_times[0] / kernel_times[0], 1),
            "speed_up_in_cpu_time": round(numpy_times[1] / kernel_times[1], 1),
        }
        for name, (kernel_times, numpy_times) in times.items()
    }


def time_prediction(files, model_directory):
    """Return the median and the maximum time from a file to its label."""
    model = Lab().model(model_directory)
    times = [measure_min_ms(lambda f=f: predict_images(model, [(f.name, f)]), 3)[0] for f in files]
    return {"files": len(files), "median_ms": round(np.median(times)), "max_ms": round(max(times))}


def measure_scaling(size):
    """Return the time and memory for `size` cubed voxels, with a grid of the same size."""
    voxels = grid.resize_volume(simulate_stack(), (size,) * 3) // grid.STEPS_PER_GRAY_LEVEL
    stack, parameters = (
        Volume(voxels.astype(np.uint8), (1, 1, 1)),
        DescriptorParameters(grid_size=size),
    )
    wall_ms, _ = measure_min_ms(lambda: compute_descriptor(stack, parameters), 3)
    tracemalloc.start()
    compute_descriptor(stack, parameters)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "ms": round(wall_ms, 1),
        "ns_per_voxel": round(wall_ms * 1e6 / size**3, 1),
        "bytes_per_voxel": round(peak_bytes / size**3, 1),
    }


def measure_rotation_distances(grain_count=10):
    """Return the median descriptor distances from upright simulated grains to others."""
    upright, rotated = (
        np.array(
            [
                [
                    compute_descriptor(
                        simulate_stack(rotation, seed, taxon), DescriptorParameters()
                    )
                    for seed, rotation in enumerate(rotations)
                ]
                for taxon in SIMULATED_TAXA
            ],
            float,
        )
        for rotations in ([None] * grain_count, Rotation.random(grain_count, 0))
    )
    others = {
        "the same grain, in any pose": rotated,
        "another grain of its taxon": np.roll(upright, 1, axis=1),
        "a grain of another taxon": np.roll(upright, 1, axis=0),
    }
    return {
        name: round(np.median(np.sqrt(((upright - other) ** 2).mean(axis=(2, 3, 4)))), 2)
        for name, other in others.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stacks", type=Path, nargs="?")
    parser.add_argument("--model", type=Path, help="an exported slkp-olbp model")
    arguments = parser.parse_args()
    files = sorted(arguments.stacks.rglob("*.tif*")) if arguments.stacks else []
    if not files and (arguments.stacks or arguments.model):
        parser.error("STACKS must be a directory that contains TIFF stacks")
    results = {
        "cores": get_core_count(),
        "against NumPy": compare_with_reference(
            read_volume(files[0]) if files else simulate_stack()
        ),
        "scaling": {f"{size}^3": measure_scaling(size) for size in (64, 128, 192, 256)},
        "distance, simulated": measure_rotation_distances(),
    }
    if arguments.model:
        results["file to label"] = time_prediction(files[:: -(-len(files) // 25)], arguments.model)
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
