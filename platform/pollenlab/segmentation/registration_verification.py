"""Decide whether a proposed transform maps one photograph onto another.

A false match loses pollen, so nothing in the shared area may contradict the transform, and the
evidence for it must exceed what chance gives. Evidence is an approximate log likelihood ratio.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pollenlab.array_types import BoolArray, ComplexArray, FloatArray, IntArray
from pollenlab.segmentation import registration_patches as patches
from pollenlab.segmentation.registration_features import FieldFeatures, to_coordinates
from pollenlab.segmentation.registration_matching import (
    MIN_FIT_COUNT,
    match_objects,
    select_whole_grains,
)
from pollenlab.segmentation.registration_patches import FieldPyramid
from pollenlab.segmentation.transform import Transform

# Lengths as a fraction of an object's size.
_CENTER_ERROR, _MAX_UNMOVED_SHIFT, _CROWDED_DISTANCE = 0.03, 0.06, 1.3
_MIN_CENTER_ERROR_PIXELS = 1.5
_MAX_UNROTATED_ANGLE = math.radians(2)

_RELIABLE_FIT_COUNT = 8
_MAX_PROBE_COUNT, _MAX_SPECK_COUNT, _MAX_CONTROL_COUNT, _MAX_TEXTURE_COUNT = 16, 24, 24, 3
_MIN_VISIBILITY, _MIN_CONTRADICTION_VISIBILITY = 0.3, 0.6
_MAX_CONTRADICTION_FRACTION = 0.2
_MIN_TEXTURE_FRACTION = 0.2  # of a patch's contrast; less is noise

# Correlations.
_MAX_ABSENT_CORRELATION, MIN_STATIC_CORRELATION = 0.3, 0.75
_MIN_MEDIAN_TEXTURE, _MIN_SUPPORTING_TEXTURE = 0.15, 0.6
_MIN_SPECK_TEXTURE, _MAX_TEXTURE = 0.7, 0.995

# Evidence.
_CONTRADICTION_EVIDENCE, _MAX_CROWDED_EVIDENCE = -4, 3
_SPECK_EVIDENCE, _MISSING_SPECK_EVIDENCE = 4, -0.5
_TEXTURE_SLOPE, _MAX_TEXTURE_EVIDENCE = 14, 18
# One object proves only the usual movements: a small one, or one along an axis of the stage.
_MAX_SMALL_SHIFT, _MAX_OFF_AXIS_SHIFT = 0.1, 0.02  # of the field's shorter side


def select_evenly(is_eligible: BoolArray, max_count: int) -> IntArray:
    """Return at most `max_count` evenly spaced indices at which `is_eligible` is true."""
    indices = np.flatnonzero(is_eligible)
    return indices[:: max(1, math.ceil(len(indices) / max_count))]


@dataclass(frozen=True, eq=False)
class FieldPair:
    """Two fields with their pixels. Transforms map `first` onto `second`."""

    first: FieldFeatures
    second: FieldFeatures
    first_pyramid: FieldPyramid
    second_pyramid: FieldPyramid

    def verify(self, transform: Transform, min_evidence: float | None) -> Transform | None:
        """Return the refined `transform` if the images confirm it, and otherwise None.

        Args:
            transform: The hypothesis.
            min_evidence: The evidence to reach. None for a transform that other overlaps imply,
                which must only be free of contradictions.
        """
        transform = self._refine(transform)
        matches = match_objects(self.first, self.second, transform)
        centers, radii, is_matched = self._list_probes(transform, matches)
        expected, actual = self._sample(transform, centers, radii)
        visibility = patches.measure_visibility(actual)
        # Sensor dust stays where it is, so its absence from the mapped position says nothing.
        is_static = ~self._is_unmoved(transform, centers, radii) & (
            patches.correlate_outlines(*self._sample(Transform(), centers, radii))
            > MIN_STATIC_CORRELATION
        )
        is_absent = np.abs(patches.correlate_patches(expected, actual)) < _MAX_ABSENT_CORRELATION
        is_tested = (visibility >= _MIN_CONTRADICTION_VISIBILITY) & ~is_static
        contradiction_count = int((is_tested & is_absent & ~is_matched).sum())
        if contradiction_count > _MAX_CONTRADICTION_FRACTION * is_tested.sum():
            return None
        textures = patches.correlate_textures(expected, actual)
        is_textured = (
            (visibility >= _MIN_VISIBILITY) & _has_texture(expected) & _has_texture(actual)
        )
        if is_textured.any() and np.median(textures[is_textured]) < _MIN_MEDIAN_TEXTURE:
            return None
        if min_evidence is None:
            return transform

        grain_matches = select_whole_grains(self.first, self.second, matches)
        is_support = (visibility >= _MIN_VISIBILITY) & (textures > _MIN_SUPPORTING_TEXTURE)
        speck_count, speck_evidence = self._compare_specks(transform)
        is_single = is_support.sum() + speck_count < 2 and len(grain_matches) < MIN_FIT_COUNT
        if is_single and not self._is_usual_movement(transform):
            return None
        evidence = (
            self._compute_position_evidence(transform, grain_matches)
            + speck_evidence
            + _CONTRADICTION_EVIDENCE * contradiction_count
        )
        best = np.flatnonzero(is_support)[np.argsort(-textures[is_support])][:_MAX_TEXTURE_COUNT]
        if evidence + _MAX_TEXTURE_EVIDENCE * len(best) < min_evidence:
            return None
        for index in best.tolist():
            if evidence < min_evidence:
                probe = centers[[index]], radii[[index]]
                evidence += self._compute_texture_evidence(transform, *probe)
        return transform if evidence >= min_evidence else None

    def _sample(
        self, transform: Transform, centers: ComplexArray, radii: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        return patches.mask_jointly(
            self.first_pyramid.sample(centers, radii),
            self.second_pyramid.sample(centers, radii, transform),
        )

    def _list_probes(
        self, transform: Transform, matches: IntArray
    ) -> tuple[ComplexArray, FloatArray, BoolArray]:
        """Return circles in `first` round shared grains of either field, and which are matched."""
        first, second = self.first, self.second
        is_matched = np.isin(np.arange(len(first.boxes)), matches[:, 0])
        is_extra = second.is_grain & ~np.isin(np.arange(len(second.boxes)), matches[:, 1])
        centers = np.append(first.centers, transform.invert().apply(second.centers[is_extra]))
        radii = np.append(first.radii, second.radii[is_extra] / abs(transform.rotation))
        is_grain = np.append(first.is_grain, np.ones(is_extra.sum(), bool))
        is_grain[matches[:, 0]] |= second.is_grain[matches[:, 1]]
        margins = -radii / 3
        is_shared = first.contains(centers, margins) & second.contains(
            transform.apply(centers), margins
        )
        selected = select_evenly(is_grain & is_shared, _MAX_PROBE_COUNT)
        return centers[selected], radii[selected], np.isin(selected, np.flatnonzero(is_matched))

    def _list_specks(self, transform: Transform) -> tuple[ComplexArray, FloatArray]:
        """Return circles round the keypoints between the grains, in the shared area."""
        first = self.first
        points, radius = first.keypoints.points, first.keypoint_radius
        distances = np.abs(points[:, None] - first.centers[first.is_grain])
        is_bare = (distances > first.radii[first.is_grain] + radius).all(axis=1)
        mapped = transform.apply(points)
        # Sensor dust and a scale bar would confirm a transform that leaves them where they are.
        has_moved = np.abs(mapped / abs(transform.rotation) - points) > radius / 2
        points = points[is_bare & has_moved & self.second.contains(mapped, radius)]
        points = points[:_MAX_SPECK_COUNT]
        is_repeat = np.tril(np.abs(points - points[:, None]) < 1.5 * radius, -1).any(axis=1)
        return points[~is_repeat], np.full((~is_repeat).sum(), radius)

    def _refine(self, transform: Transform) -> Transform:
        matches = match_objects(self.first, self.second, transform)
        if len(select_whole_grains(self.first, self.second, matches)) >= _RELIABLE_FIT_COUNT:
            return transform
        centers, radii, is_matched = self._list_probes(transform, matches)
        centers, radii = centers[is_matched], radii[is_matched]
        if not len(centers):
            centers, radii = self._list_specks(transform)
        if not len(centers):
            return transform
        pyramids = self.first_pyramid, self.second_pyramid
        refined = patches.refine_transform(*pyramids, transform, centers, radii)
        before, after = (
            patches.correlate_patches(*self._sample(mapping, centers, radii)).sum()
            for mapping in (transform, refined)
        )
        return refined if after > before else transform

    @staticmethod
    def _is_unmoved(transform: Transform, centers: ComplexArray, radii: FloatArray) -> BoolArray:
        shifts = np.abs(transform.apply(centers) / abs(transform.rotation) - centers)
        return np.asarray(shifts < _MAX_UNMOVED_SHIFT * 2 * radii + _MIN_CENTER_ERROR_PIXELS)

    def _is_usual_movement(self, transform: Transform) -> bool:
        center = np.array([complex(*self.first.size) / 2])
        [shift] = (transform.apply(center) / abs(transform.rotation) - center) / min(
            self.first.size
        )
        is_along_axis = min(abs(shift.real), abs(shift.imag)) < _MAX_OFF_AXIS_SHIFT
        is_unrotated = abs(np.angle(transform.rotation)) < _MAX_UNROTATED_ANGLE
        return bool(abs(shift) < _MAX_SMALL_SHIFT or (is_unrotated and is_along_axis))

    def _compute_position_evidence(self, transform: Transform, matches: IntArray) -> float:
        """Weigh the closeness of the matched centres against the number of possible transforms."""
        second = self.second
        sources = self.first.centers[matches[:, 0]]
        targets, sizes = second.centers[matches[:, 1]], second.sizes[matches[:, 1]]
        grain_count = max(1, int(self.first.is_grain.sum()), int(second.is_grain.sum()))
        if not len(matches):
            return -2 * math.log(grain_count)
        area = math.prod(second.size)
        min_errors = np.maximum(_CENTER_ERROR * sizes, _MIN_CENTER_ERROR_PIXELS)
        errors = np.maximum(np.abs(transform.apply(sources) - targets), min_errors)
        evidence = np.log(area / (grain_count * np.pi * errors**2)) - 1
        # Touching grains form the same few patterns in every field.
        neighbors = KDTree(to_coordinates(second.centers[second.is_grain]))
        gaps = neighbors.query(to_coordinates(targets), [2])[0][:, 0]
        is_crowded = gaps < _CROWDED_DISTANCE * sizes
        evidence[is_crowded] = np.minimum(evidence[is_crowded], _MAX_CROWDED_EVIDENCE)
        if self._is_unmoved(transform, sources, self.first.radii[matches[:, 0]]).all():
            return float(evidence.sum())
        error = float(np.median(errors))
        transform_count = 4 * area / (np.pi * error**2)
        if abs(np.angle(transform.rotation)) > _MAX_UNROTATED_ANGLE:
            transform_count *= np.pi * max(float(targets.std()), float(sizes.max()) / 2) / error
        return float(evidence.sum() - math.log(transform_count))

    def _compare_specks(self, transform: Transform) -> tuple[int, float]:
        """Return the number of specks of debris that both fields show, and their evidence."""
        textures = patches.correlate_textures(
            *self._sample(transform, *self._list_specks(transform))
        )
        count = int((textures > _MIN_SPECK_TEXTURE).sum())
        evidence = _SPECK_EVIDENCE * count + _MISSING_SPECK_EVIDENCE * (len(textures) - count)
        return count, max(0, evidence)

    def _compute_texture_evidence(
        self, transform: Transform, center: ComplexArray, radius: FloatArray
    ) -> float:
        """Compare one grain's match with the best of its matches to other grains and angles.

        Grains that look identical, or that are symmetric, thus give no evidence.
        """
        expected, actual = self._sample(transform, center, radius)
        [correlation] = patches.correlate_textures(expected, actual)
        second, scale = self.second, abs(transform.rotation)
        [target] = transform.apply(center)
        is_other = second.is_whole_grain & (np.abs(second.centers - target) > scale * radius)
        order = np.argsort(np.abs(second.radii[is_other] - scale * radius))
        targets = np.append(target, second.centers[is_other][order[:_MAX_CONTROL_COUNT]])
        controls = self.second_pyramid.sample(targets, np.repeat(scale * radius, len(targets)))
        template, textures = (
            patches.center_patches(patches.extract_texture(item)) for item in (expected, controls)
        )
        spectra = (np.fft.rfft(template).conj() * np.fft.rfft(textures)).sum(axis=1)
        scores = np.fft.irfft(spectra) / patches.measure_norms(textures)[:, None]
        rotations = scale * patches.POLAR_GRID[-1]
        scores[0, np.abs(rotations - transform.rotation) < scale] = -np.inf
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        control = Transform(rotations[column], targets[row] - rotations[column] * center[0])
        pyramids = self.first_pyramid, self.second_pyramid
        control = patches.refine_transform(*pyramids, control, center, radius)
        [chance] = patches.correlate_textures(
            expected, self.second_pyramid.sample(center, radius, control)
        )
        low, high = np.arctanh(
            np.clip([chance, correlation], _MIN_SUPPORTING_TEXTURE, _MAX_TEXTURE)
        )
        return float(np.clip(_TEXTURE_SLOPE * (high - low), 0, _MAX_TEXTURE_EVIDENCE))


def _has_texture(samples: FloatArray) -> BoolArray:
    texture, contrast = (
        patches.measure_norms(patches.center_patches(values))
        for values in (patches.extract_texture(samples), samples)
    )
    return texture > _MIN_TEXTURE_FRACTION * contrast
