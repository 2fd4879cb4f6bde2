"""Describe a field by features that a shift, a rotation and a change of exposure preserve."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from pollenlab.array_types import BoolArray, ComplexArray, FloatArray
from pollenlab.segmentation.boxes import compute_centers, compute_extents, compute_sizes
from pollenlab.segmentation.registration_patches import FieldPyramid, center_patches, measure_norms

_PATCH_RADIUS = 0.56  # of the box's longer side
_TRIANGLE_NEIGHBOR_COUNT = 3
_MAX_TRIANGLE_COUNT = 300
_SIZE_WEIGHT = 0.4  # a box's size is less repeatable than its centre

# The following sizes are in pixels of the pyramid level that is searched for keypoints.
_MAX_LEVEL_SIZE = 800
_KEYPOINT_RADIUS, _KEYPOINT_SIGMA = 9, 1.6
_MIN_KEYPOINT_RESPONSE = 0.05  # squared grey levels; above the noise of a camera
_MAX_KEYPOINT_COUNT = 300
_GRID_SIZE = 10
_HARMONIC_COUNT = 4


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Oriented points, each with a row of `descriptors` and a direction of modulus 1."""

    points: ComplexArray
    directions: ComplexArray
    descriptors: FloatArray


@dataclass(frozen=True, eq=False, kw_only=True)
class FieldFeatures:
    """What registration keeps in memory of one field.

    Attributes:
        size: The field's width and height in pixels.
        boxes: The left, top, right and bottom of each object.
        is_grain: Whether each object looks like a grain, wherever its centre is.
        is_cut: Whether the edge hides a part of each object.
        keypoints: Blobs and corners, on grains or between them.
        keypoint_radius: The radius of their patches, in pixels.
    """

    size: tuple[int, int]
    boxes: FloatArray
    is_grain: BoolArray
    is_cut: BoolArray
    keypoints: Landmarks
    keypoint_radius: float

    @cached_property
    def centers(self) -> ComplexArray:
        """The centre of each box."""
        return np.asarray(compute_centers(self.boxes) @ (1, 1j))

    @cached_property
    def sizes(self) -> FloatArray:
        """The longer side of each box."""
        return np.maximum(compute_sizes(self.boxes), 1)

    @property
    def radii(self) -> FloatArray:
        """The radius of each object's patch."""
        return _PATCH_RADIUS * self.sizes

    @property
    def is_whole_grain(self) -> BoolArray:
        """Whether each object is an uncut grain, whose centre is repeatable."""
        return self.is_grain & ~self.is_cut

    def contains(self, points: ComplexArray, margin: FloatArray | float = 0) -> BoolArray:
        """Return whether each point is at least `margin` pixels inside the border."""
        width, height = self.size
        gaps = [points.real, points.imag, width - points.real, height - points.imag]
        return np.asarray(np.min(gaps, axis=0) >= margin)


def to_coordinates(points: ComplexArray) -> FloatArray:
    """Return `points` as rows of x and y."""
    return np.column_stack([points.real, points.imag])


def find_keypoints(pyramid: FieldPyramid) -> tuple[Landmarks, float]:
    """Return maxima of the Hessian determinant, spread over the field, and their patch radius."""
    index = 1 if max(pyramid.get_level(0).shape) > _MAX_LEVEL_SIZE else 0
    factor = pyramid.factor * 2**index
    level = ndimage.gaussian_filter(pyramid.get_level(index), _KEYPOINT_SIGMA, truncate=3)
    middle = level[1:-1, 1:-1]
    dxx = level[1:-1, 2:] + level[1:-1, :-2] - 2 * middle
    dyy = level[2:, 1:-1] + level[:-2, 1:-1] - 2 * middle
    dxy = (level[2:, 2:] + level[:-2, :-2] - level[2:, :-2] - level[:-2, 2:]) / 4
    # The last term suppresses edges, along which a position is not repeatable.
    response = np.nan_to_num(dxx * dyy - dxy**2 - 0.06 * (dxx + dyy) ** 2)
    is_peak = (response > _MIN_KEYPOINT_RESPONSE) & (
        response == ndimage.maximum_filter(response, 5)
    )
    rows, columns = np.nonzero(is_peak)
    height, width = level.shape
    cells = rows * _GRID_SIZE // height * _GRID_SIZE + columns * _GRID_SIZE // width
    order = np.lexsort((-response[is_peak], cells))
    ranks = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    selected = order[np.lexsort((-response[is_peak][order], ranks))[:_MAX_KEYPOINT_COUNT]]
    points = (columns[selected] + 1j * rows[selected] + 1.5 + 1.5j) * factor
    radius = float(_KEYPOINT_RADIUS * factor)
    patches = pyramid.sample(points, np.full(len(points), radius))
    is_visible = np.isfinite(patches).all(axis=(1, 2))
    return _describe_patches(points[is_visible], patches[is_visible]), radius


def _describe_patches(points: ComplexArray, patches: FloatArray) -> Landmarks:
    """Describe each patch by its low angular harmonics, relative to the direction of the first."""
    patches = center_patches(patches)
    patches /= measure_norms(patches)[:, None, None]
    bands = patches[:, 1::3] + patches[:, 2::3] + patches[:, 3::3]
    harmonics = np.fft.rfft(bands)[..., :_HARMONIC_COUNT]
    directions = np.exp(-1j * np.angle(harmonics[..., 1].sum(axis=1)))
    harmonics *= directions[:, None, None] ** np.arange(_HARMONIC_COUNT)
    # Half weight for the radial profile, in which all specks are alike.
    parts = [harmonics[..., :1].real / 2, harmonics[..., 1:].real, harmonics[..., 1:].imag]
    descriptors = np.hstack(list(np.concatenate(parts, axis=2).swapaxes(0, 1)))
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True) + 1e-9
    return Landmarks(points, directions, descriptors.astype(np.float32))


def find_triangles(field: FieldFeatures) -> Landmarks:
    """Return triangles of neighbouring grains, described by their sides and their grains' sizes."""
    centers = field.centers[field.is_whole_grain]
    diameters = np.sqrt(np.maximum(compute_extents(field.boxes), 1).prod(axis=1))
    vertices = np.zeros((0, 3), int)
    if len(centers) >= 3:
        coordinates = to_coordinates(centers)
        count = min(len(centers), _TRIANGLE_NEIGHBOR_COUNT + 1)
        _, neighbors = KDTree(coordinates).query(coordinates, count)
        triples = [neighbors[:, (0, *pair)] for pair in combinations(range(1, count), 2)]
        vertices = np.unique(np.sort(np.concatenate(triples)), axis=0)
    opposite_sides = np.abs(np.roll(centers[vertices], 1, 1) - np.roll(centers[vertices], -1, 1))
    # The largest triangles are the most distinctive.
    selected = np.argsort(-opposite_sides.sum(axis=1))[:_MAX_TRIANGLE_COUNT]
    vertices = np.take_along_axis(vertices, np.argsort(opposite_sides), 1)[selected]
    corners = centers[vertices]
    base = corners[:, 1] - corners[:, 0]
    directions = np.exp(1j * np.angle(base))
    apex = (corners[:, 2] - corners[:, 0]) / directions / np.maximum(np.abs(base), 1)
    log_sizes = _SIZE_WEIGHT * np.log(diameters[field.is_whole_grain][vertices])
    descriptors = np.column_stack([np.log1p(np.abs(base)), apex.real, apex.imag, log_sizes])
    return Landmarks(corners.mean(axis=1), directions, descriptors)
