"""Compute a stack's pooled descriptor, and the maps that it is pooled from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.data import Volume
from pollenlab.descriptors3d import ldp, olbp, pooling, pyramid, slkp
from pollenlab.descriptors3d.grid import (
    STEPS_PER_GRAY_LEVEL,
    compute_sampling_points,
    resize_volume,
)
from pollenlab.descriptors3d.parameters import DescriptorParameters, DescriptorType

_BIN_SHAPE = (pooling.SHELL_COUNT, pooling.CONTRAST_BIN_COUNT)
DESCRIPTOR_SHAPES: dict[DescriptorType, tuple[int, int, int]] = {
    "raw": (36, 36, 12),
    "olbp": (*_BIN_SHAPE, olbp.PATTERN_COUNT),
    "slkp": (*_BIN_SHAPE, slkp.DIRECTION_COUNT),
    "both": (*_BIN_SHAPE, 2 * olbp.PATTERN_COUNT + slkp.DIRECTION_COUNT),
}
"""The (row, column, channel) shape of each descriptor type."""

_RING_POINT_COUNT = 8
# The middle edge of the key points' energy bins, in multiples of the mean energy.
_MIDDLE_ENERGY_EDGE = 8


@dataclass(frozen=True, eq=False)
class DescriptorMaps:
    """A stack's descriptors before pooling, on its grid of blocks (z, y, x).

    Attributes:
        grey: The mean of each block, from 0 to 255.
        key_points: The z, y and x of each key point, of shape (key point, 3).
        patterns: The OLBP code: 0 to 8 for that many neighbours at least as bright as the block
            in one arc, or 9 if they form no single arc.
        contrasts: The mean absolute difference between a block and its ring, in grey levels.
    """

    grey: FloatArray
    key_points: IntArray
    patterns: IntArray
    contrasts: FloatArray


def descriptor_maps(volume: Volume, method: DescriptorParameters | None = None) -> DescriptorMaps:
    """Return a stack's key points and OLBP maps, for display.

    Args:
        volume: The stack.
        method: The descriptor parameters. None selects the defaults.
    """
    extractor = DescriptorExtractor(volume, method or DescriptorParameters())
    texture = extractor.compute_texture(extractor.key_points.coordinates)
    return DescriptorMaps(
        grey=extractor.sampling_points / STEPS_PER_GRAY_LEVEL,
        key_points=extractor.key_points.coordinates,
        patterns=texture.patterns % olbp.PATTERN_COUNT,
        contrasts=texture.contrasts / (_RING_POINT_COUNT * STEPS_PER_GRAY_LEVEL),
    )


def compute_descriptor(volume: Volume, parameters: DescriptorParameters) -> FloatArray:
    """Return the network input for `volume`, with the shape given by `DESCRIPTOR_SHAPES`."""
    return DescriptorExtractor(volume, parameters).compute_descriptor(parameters.descriptor_type)


@dataclass(frozen=True, eq=False)
class DescriptorExtractor:
    """Computes the descriptors of one stack. Intermediate results are computed once, on demand."""

    volume: Volume
    parameters: DescriptorParameters

    @cached_property
    def sampling_points(self) -> IntArray:
        """The block means (z, y, x), in grey levels times `STEPS_PER_GRAY_LEVEL`."""
        parameters = self.parameters
        return compute_sampling_points(self.volume, parameters.grid_size, parameters.block_size)

    @cached_property
    def finest_layer(self) -> pyramid.PyramidLayer:
        """The least smoothed layer of the pyramid."""
        return pyramid.compute_layer(self.sampling_points, pyramid.SIGMAS[0])

    @cached_property
    def shells(self) -> pooling.RadialShells:
        """The radial bins about the grain's centre."""
        return pooling.compute_shells(self.finest_layer)

    @cached_property
    def key_points(self) -> slkp.KeyPoints:
        """The spatial local key points."""
        points, parameters = self.sampling_points, self.parameters
        coarser_layers = [pyramid.compute_layer(points, sigma) for sigma in pyramid.SIGMAS[1:]]
        return slkp.detect_key_points(
            [self.finest_layer, *coarser_layers],
            parameters.gradient_threshold,
            parameters.min_gradient_cosine,
            parameters.key_point_radius,
        )

    def compute_texture(self, key_point_coordinates: IntArray) -> olbp.TextureMaps:
        """Return the OLBP maps, with a wider ring at `key_point_coordinates` (key point, 3)."""
        tolerance = int(self.parameters.slope_tolerance * self.finest_layer.rms_slope)
        return olbp.compute_texture(
            self.sampling_points, tolerance, key_point_coordinates, self.parameters.key_point_radius
        )

    def compute_descriptor(self, descriptor_type: DescriptorType) -> FloatArray:
        """Return a float16 histogram of shape (shell, contrast bin, pattern or direction).

        The type `raw` is not pooled: it is the resized stack, with its planes as channels. Half
        precision makes a descriptor from the feature cache equal the one computed for serving.
        """
        if descriptor_type == "raw":
            height, width, depth = DESCRIPTOR_SHAPES[descriptor_type]
            planes = np.moveaxis(resize_volume(self.volume, (depth, height, width)), 0, -1)
            return np.asarray((planes - planes.mean()) / (planes.std() + 1), np.float16, order="C")
        if descriptor_type == "olbp":
            histograms = self._count_patterns(np.empty((0, 3), np.int64))[:1]
        elif descriptor_type == "slkp":
            histograms = [self._direction_counts]
        else:
            histograms = self._count_patterns(self.key_points.coordinates)
            histograms.append(self._direction_counts)
        normalized = [pooling.normalize_counts(histogram) for histogram in histograms]
        return np.concatenate(normalized, axis=2, dtype=np.float16)

    def compute_slkp_histogram(self) -> FloatArray:
        """Return the SLKP baseline: key point directions by gradient energy, without shells."""
        return pooling.normalize_counts(self._direction_counts.sum(axis=0)).ravel()

    def compute_ldp_histogram(self) -> FloatArray:
        """Return the LDP baseline: one histogram of the codes of all points."""
        codes = ldp.compute_decimal_patterns(self.sampling_points, self.finest_layer.rms_slope)
        return pooling.normalize_counts(np.bincount(codes.ravel(), minlength=ldp.CODE_COUNT))

    def _count_patterns(self, key_point_coordinates: IntArray) -> list[IntArray]:
        """Return the pattern histogram of the ordinary points, then that of the key points."""
        texture = self.compute_texture(key_point_coordinates)
        middle_edge = _RING_POINT_COUNT * self.finest_layer.rms_slope / 2
        edges = pooling.compute_contrast_edges(middle_edge, ratio=2**0.5)
        counts = pooling.pool_map(
            self.shells, edges, texture.contrasts, texture.patterns, 2 * olbp.PATTERN_COUNT
        )
        return np.split(counts, 2, axis=2)

    @cached_property
    def _direction_counts(self) -> IntArray:
        coordinates, layer = self.key_points.coordinates, self.finest_layer
        middle_edge = _MIDDLE_ENERGY_EDGE * layer.mean_energy
        edges = pooling.compute_contrast_edges(middle_edge, ratio=2 ** (1 / 3))
        energies = layer.energy[*coordinates.T]
        return pooling.pool_rows(
            self.shells, edges, energies, coordinates, self.key_points.direction_counts
        )
