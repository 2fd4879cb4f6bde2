"""The 3D descriptors: invariance, agreement with the NumPy reference, and simulated grains."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from helpers import numpy_descriptors as reference
from pollenlab.data.volumes import Volume
from pollenlab.demo.confocal import SIMULATED_TAXA, Optics, draw_stack
from pollenlab.descriptors3d import jit, ldp
from pollenlab.descriptors3d.describe import (
    DESCRIPTOR_SHAPES,
    DescriptorExtractor,
    compute_descriptor,
    descriptor_maps,
)
from pollenlab.descriptors3d.grid import STEPS_PER_GRAY_LEVEL, compute_sampling_points
from pollenlab.descriptors3d.parameters import DescriptorParameters
from pollenlab.descriptors3d.transforms import create_z_rotation, warp_volume
from pollenlab_trainers.slkp_olbp.perturbations import PERTURBATIONS, apply_perturbation

COARSE_PARAMETERS = DescriptorParameters(grid_size=72)
CUBE_ROTATIONS = Rotation.create_group("O").as_matrix().round().astype(int)


def simulate_grain(taxon="simulated spiny", seed=0, pose=None, **optics):
    pose = Rotation.identity() if pose is None else pose
    return draw_stack(SIMULATED_TAXA[taxon], pose, Optics(**optics), np.random.default_rng(seed))


def describe_grain(taxon="simulated spiny", seed=0, pose=None):
    return compute_descriptor(simulate_grain(taxon, seed, pose), COARSE_PARAMETERS)


def apply_cube_rotation(volume, matrix):
    order = np.abs(matrix).argmax(axis=1)
    voxels = np.flip(volume.voxels.transpose(order), tuple(np.flatnonzero(matrix.sum(axis=1) < 0)))
    return Volume(voxels, tuple(volume.spacing[axis] for axis in order) if volume.spacing else None)


def compute_all_histograms(volume, parameters):
    extractor = DescriptorExtractor(volume, parameters)
    histograms = [extractor.compute_descriptor(name) for name in ("olbp", "slkp", "both")]
    histograms += [extractor.compute_slkp_histogram(), extractor.compute_ldp_histogram()]
    return np.concatenate(histograms, axis=None)


def compute_distance(first, second):
    return np.linalg.norm(first.astype(float) - second)


@st.composite
def draw_volume(draw):
    """Any shape and spacing. Few grey levels and coarse cells produce ties of every kind."""
    shape = draw(st.tuples(*[st.integers(1, 22)] * 3))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    level_count, cell_size = draw(st.sampled_from([2, 3, 256])), draw(st.integers(1, 5))
    cells = rng.integers(level_count, size=shape) * (255 // (level_count - 1))
    voxels = cells[np.ix_(*(np.arange(length) // cell_size for length in shape))].astype(np.uint8)
    return Volume(voxels, draw(st.none() | st.tuples(*[st.sampled_from([0.3, 0.5, 1.0, 1.7])] * 3)))


PARAMETER_STRATEGY = st.fixed_dictionaries(
    {
        "grid_size": st.integers(12, 40),
        "block_size": st.integers(1, 4),
        "gradient_threshold": st.sampled_from([0.0, 0.5, 1.0]),
        "min_gradient_cosine": st.sampled_from([0.0, 0.8]),
        "key_point_radius": st.integers(1, 3),
        "slope_tolerance": st.sampled_from([0.0, 0.25, 2.0]),
    }
).map(DescriptorParameters.model_validate)


def test_parameters_serialize_with_stored_keys():
    stored = {
        "features": "olbp",
        "size": 90,
        "k": 2,
        "threshold": 1.5,
        "agreement": 0.7,
        "reach": 3,
        "tolerance": 0.5,
    }
    run_settings = {name: str(value) for name, value in stored.items()} | {"epochs": "8"}
    parameters = DescriptorParameters.from_settings(run_settings)
    assert list(parameters.model_dump().items()) == list(stored.items())


@settings(max_examples=30)
@given(draw_volume(), PARAMETER_STRATEGY)
def test_histograms_are_invariant_to_cube_rotations(volume, parameters):
    expected = compute_all_histograms(volume, parameters)
    assert len(CUBE_ROTATIONS) == 24
    assert np.isfinite(expected).all()
    for matrix in CUBE_ROTATIONS:
        actual = compute_all_histograms(apply_cube_rotation(volume, matrix), parameters)
        np.testing.assert_array_equal(actual, expected)


def assert_matches_reference(volume, parameters):
    """Compare every intermediate result, and return the number of key points."""
    extractor, radius = DescriptorExtractor(volume, parameters), parameters.key_point_radius
    points = reference.compute_sampling_points(
        volume.voxels, volume.spacing, parameters.grid_size, parameters.block_size
    )
    np.testing.assert_array_equal(extractor.sampling_points, points)
    pyramid = reference.compute_pyramid(points)
    np.testing.assert_array_equal(extractor.finest_layer.gradients, pyramid[0][0])
    coordinates, directions = reference.detect_key_points(
        pyramid, parameters.gradient_threshold, parameters.min_gradient_cosine, radius
    )
    np.testing.assert_array_equal(extractor.key_points.coordinates, coordinates)
    np.testing.assert_array_equal(extractor.key_points.direction_counts, directions)
    slope = reference.compute_rms_slope(pyramid[0][0])
    tolerance = int(parameters.slope_tolerance * slope)
    patterns, contrasts = reference.compute_texture(points, tolerance, coordinates, radius)
    texture = extractor.compute_texture(coordinates)
    np.testing.assert_array_equal(texture.patterns, patterns)
    np.testing.assert_array_equal(texture.contrasts, contrasts)
    expected_codes = reference.compute_decimal_patterns(points, slope)
    np.testing.assert_array_equal(ldp.compute_decimal_patterns(points, slope), expected_codes)
    expected = reference.pool_descriptor(pyramid, coordinates, directions, patterns, contrasts)
    np.testing.assert_allclose(extractor.compute_descriptor("both"), expected, rtol=1e-3)
    return len(coordinates)


@given(draw_volume(), PARAMETER_STRATEGY)
def test_kernels_match_reference(volume, parameters):
    assert_matches_reference(replace(volume, spacing=volume.spacing or (1, 1, 1)), parameters)


def test_threaded_kernels_match_reference(monkeypatch):
    monkeypatch.setattr(jit, "get_core_count", lambda: 5)
    monkeypatch.setattr(jit, "_MIN_POINTS_PER_THREAD", 1)
    assert assert_matches_reference(simulate_grain(), COARSE_PARAMETERS) > 500


def test_sampling_points_are_block_means():
    voxels = np.random.default_rng(0).integers(256, size=(6, 9, 12), dtype=np.uint8)
    expected = voxels.reshape(2, 3, 3, 3, 4, 3).mean(axis=(1, 3, 5))
    points = compute_sampling_points(Volume(voxels, (1, 1, 1)), grid_size=12, block_size=3)
    precision = 0.5 / STEPS_PER_GRAY_LEVEL
    np.testing.assert_allclose(points / STEPS_PER_GRAY_LEVEL, expected, atol=precision)


def test_anisotropic_sphere_is_resampled_to_equal_extents():
    z, y, x = np.ogrid[-15:15:11j, -20:20:81j, -20:20:41j]
    sphere = Volume((200 * (z**2 + y**2 + x**2 < 144)).astype(np.uint8), (3, 0.5, 1))
    maps = descriptor_maps(sphere, DescriptorParameters(grid_size=41, block_size=1))
    [slices] = ndimage.find_objects((maps.grey > 100).astype(int))
    assert [axis.stop - axis.start for axis in slices] == pytest.approx([23] * 3, abs=2)


def test_depth_without_spacing_equals_shorter_lateral_extent():
    stack = Volume(np.zeros((20, 120, 180), np.uint8))
    assert compute_sampling_points(stack, 180, 3).shape == (40, 40, 60)


def test_key_points_lie_on_surface_of_bright_or_dark_sphere():
    radii = np.linalg.norm(np.indices((48, 48, 48)) - 23.5, axis=0)
    voxels = (60 + 120 * (radii < 15)).astype(np.uint8)
    parameters = DescriptorParameters(grid_size=48, block_size=1)
    bright_points = descriptor_maps(Volume(voxels), parameters).key_points
    dark_points = descriptor_maps(Volume(255 - voxels), parameters).key_points
    assert len(bright_points) > 1000
    assert np.abs(radii[*bright_points.T] - 15).max() < 1.5
    assert len(dark_points) == pytest.approx(len(bright_points), rel=0.02)


@pytest.mark.parametrize("normal", reference.NORMALS, ids=str)
def test_optimal_plane_is_perpendicular_to_ramp(normal):
    ramp = 128 + 6 * np.tensordot(normal, np.indices((16, 16, 16)) - 8, 1)
    parameters = DescriptorParameters(grid_size=16, block_size=1, gradient_threshold=10)
    maps = descriptor_maps(Volume(ramp.astype(np.uint8)), parameters)
    interior = (slice(1, -1),) * 3
    assert (maps.contrasts[interior] == 0).all()
    assert (maps.patterns[interior] == 8).all()


@pytest.mark.parametrize("descriptor_type", DESCRIPTOR_SHAPES)
def test_uniform_stack_has_finite_descriptor(descriptor_type):
    parameters = DescriptorParameters(descriptor_type=descriptor_type, grid_size=72)
    descriptor = compute_descriptor(Volume(np.full((3, 20, 30), 7, np.uint8)), parameters)
    assert descriptor.shape == DESCRIPTOR_SHAPES[descriptor_type]
    assert np.isfinite(descriptor).all()


def test_descriptor_is_insensitive_to_exposure():
    stack = simulate_grain(gain=100, background=4)
    dim, bright = (
        compute_descriptor(replace(stack, voxels=voxels), COARSE_PARAMETERS)
        for voxels in (stack.voxels // 2 + 90, stack.voxels // 2 * 2)
    )
    assert compute_distance(dim, bright) < compute_distance(describe_grain(seed=1), bright) / 5


def test_simulated_interiors_are_separated_in_any_pose():
    taxa = ["simulated cored", "simulated granular"]
    means = [np.mean([describe_grain(taxon, seed) for seed in range(4)], axis=0) for taxon in taxa]
    for seed, pose in enumerate(Rotation.random(12, 0), start=10):
        descriptor = describe_grain(taxa[seed % 2], seed, pose)
        assert np.argmin([compute_distance(descriptor, mean) for mean in means]) == seed % 2


def test_rotated_simulated_grain_is_nearest_to_itself():
    unrotated = [describe_grain("simulated pored", seed) for seed in range(6)]
    for seed, pose in enumerate(Rotation.random(6, 1)):
        rotated = describe_grain("simulated pored", seed, pose)
        assert np.argmin([compute_distance(rotated, other) for other in unrotated]) == seed


def test_warp_matches_grain_simulated_in_that_pose():
    pose = Rotation.from_rotvec([0.4, 0.9, -0.5])
    unrotated = simulate_grain("simulated pored", fading=0)
    expected = simulate_grain("simulated pored", pose=pose, fading=0).voxels.ravel()
    warped = warp_volume(unrotated, pose.as_matrix())
    assert np.corrcoef(warped.voxels.ravel(), expected)[0, 1] > 0.95
    assert np.corrcoef(unrotated.voxels.ravel(), expected)[0, 1] < 0.8
    quarter_turn = warp_volume(unrotated, create_z_rotation(np.pi / 2)).voxels
    np.testing.assert_array_equal(quarter_turn, np.rot90(unrotated.voxels, 1, (1, 2)))


@pytest.mark.parametrize("name", PERTURBATIONS)
def test_perturbation_is_seeded_by_grain_id_and_copies_input(name):
    stack = simulate_grain()
    first, repeated, other = (
        apply_perturbation(stack, name, grain_id).voxels for grain_id in ("a1", "a1", "b2")
    )
    np.testing.assert_array_equal(stack.voxels, simulate_grain().voxels)
    np.testing.assert_array_equal(first, repeated)
    assert (first != other).any()
    assert (first != stack.voxels).any()


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_descriptor_is_equal_in_threads_and_forked_process():
    stack, parameters = simulate_grain(), DescriptorParameters()
    expected = compute_descriptor(stack, parameters)
    with ThreadPoolExecutor(4) as executor:
        descriptors = list(executor.map(compute_descriptor, [stack] * 4, [parameters] * 4))
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pending = pool.apply_async(compute_descriptor, (stack, parameters))
            descriptors.append(pending.get(timeout=60))
    assert all((descriptor == expected).all() for descriptor in descriptors)
