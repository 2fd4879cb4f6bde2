"""Propose pairs of fields that may overlap, with a few proposals for each field.

Every search is a nearest-neighbour query in one index of all fields, so the cost is near linear
and the order of the files does not matter.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pollenlab.array_types import ComplexArray, FloatArray, IntArray
from pollenlab.segmentation.registration_features import FieldFeatures, Landmarks, find_triangles
from pollenlab.segmentation.transform import Transform

_NEIGHBOR_COUNT = 4
_SEARCH_TOLERANCE = 1.5  # a neighbour may be this much farther, relatively, than the nearest
_MAX_CANDIDATES_PER_FIELD = 8
_MAX_MATCHES_PER_PAIR = 150
_MAX_POSITION_DISTANCE = 0.02  # of the field's width
_MAX_ASPECT_DIFFERENCE = 0.005


@dataclass(frozen=True)
class Candidate:
    """The hypothesis that `transform` maps the field at index `first` onto that at `second`."""

    first: int
    second: int
    transform: Transform


@dataclass(frozen=True, kw_only=True)
class _MatchLimits:
    """The limits on landmark matches that agree. Angles are in radians, and lengths in pixels."""

    descriptor_distance: float
    angle_error: float
    length_error: float
    relative_length_error: float
    min_support: int


_TRIANGLE_LIMITS = _MatchLimits(
    descriptor_distance=0.12,
    angle_error=0.12,
    length_error=6,
    relative_length_error=0.02,
    min_support=1,
)
_KEYPOINT_LIMITS = _MatchLimits(
    descriptor_distance=0.45,
    angle_error=0.35,
    length_error=4,
    relative_length_error=0.005,
    min_support=2,
)


def propose_candidates(fields: Sequence[FieldFeatures]) -> list[Candidate]:
    """Return hypotheses from equal positions, constellations of grains and keypoints."""
    return [
        *_limit_per_field(_match_positions(fields)),
        *_limit_per_field(_match_landmarks(list(map(find_triangles, fields)), _TRIANGLE_LIMITS)),
        *_limit_per_field(_match_landmarks([f.keypoints for f in fields], _KEYPOINT_LIMITS)),
    ]


def _limit_per_field(proposals: Iterator[tuple[float, Candidate]]) -> Iterator[Candidate]:
    """Yield the best-supported candidates of each field."""
    counts: Counter[int] = Counter()
    for _, candidate in sorted(proposals, key=lambda proposal: -proposal[0]):
        if min(counts[candidate.first], counts[candidate.second]) < _MAX_CANDIDATES_PER_FIELD:
            counts.update((candidate.first, candidate.second))
            yield candidate


def _match_positions(fields: Sequence[FieldFeatures]) -> Iterator[tuple[float, Candidate]]:
    """Propose unmoved fields: other focal planes, and copies, which may be resized."""
    descriptors = [field.boxes[field.is_grain] / field.size[0] for field in fields]
    for first, second, rows, _ in _group_neighbors(descriptors, _MAX_POSITION_DISTANCE):
        scale, vertical_scale = np.divide(fields[second].size, fields[first].size).tolist()
        if abs(vertical_scale / scale - 1) <= _MAX_ASPECT_DIFFERENCE:
            support = len(rows) / max(len(descriptors[first]), len(descriptors[second]))
            yield support, Candidate(first, second, Transform(scale))


def _match_landmarks(
    landmarks: Sequence[Landmarks], limits: _MatchLimits
) -> Iterator[tuple[float, Candidate]]:
    descriptors = [item.descriptors for item in landmarks]
    for first, second, rows, other_rows in _group_neighbors(
        descriptors, limits.descriptor_distance
    ):
        sources, targets = landmarks[first].points[rows], landmarks[second].points[other_rows]
        # What did not move may be sensor dust. `_match_positions` proposes unmoved fields.
        selected = np.flatnonzero(np.abs(sources - targets) > limits.length_error)
        selected = selected[:_MAX_MATCHES_PER_PAIR]
        if len(selected) >= limits.min_support:
            rotations = landmarks[second].directions[other_rows] / landmarks[first].directions[rows]
            support, transform = _find_consensus(
                sources[selected], targets[selected], rotations[selected], limits
            )
            if support >= limits.min_support:
                # Many matches agree by chance more often than few.
                yield support - np.log10(len(selected)), Candidate(first, second, transform)


def _find_consensus(
    sources: ComplexArray, targets: ComplexArray, rotations: ComplexArray, limits: _MatchLimits
) -> tuple[int, Transform]:
    """Return the largest number of matches that agree with one of them, and their transform."""
    source_arms, target_arms = sources - sources[:, None], targets - targets[:, None]
    lengths = np.abs(source_arms)
    tolerances = limits.length_error + limits.relative_length_error * lengths
    arm_errors = np.abs(target_arms - rotations[:, None] * source_arms)
    is_consistent = (
        (np.abs(rotations - rotations[:, None]) < limits.angle_error)
        & (np.abs(np.abs(target_arms) - lengths) < tolerances)
        & (arm_errors < tolerances + limits.angle_error * lengths)
    )
    best = int(is_consistent.sum(axis=1).argmax())
    inliers = np.flatnonzero(is_consistent[best])
    if len(inliers) > 2:
        agreements = is_consistent[np.ix_(inliers, inliers)].mean(axis=1)
        inliers = inliers[agreements >= min(0.5, agreements.max())]
    if np.abs(sources[inliers] - sources[best]).max() > limits.length_error / limits.angle_error:
        return len(inliers), Transform.fit(sources[inliers], targets[inliers])
    rotation = complex(rotations[best])
    return len(inliers), Transform(rotation, complex(targets[best] - rotation * sources[best]))


def _group_neighbors(
    descriptors: Sequence[FloatArray], max_distance: float
) -> Iterator[tuple[int, int, IntArray, IntArray]]:
    """Yield two fields' indices, and the rows of their similar descriptors, nearest first."""
    counts = [len(rows) for rows in descriptors]
    owners, starts = np.repeat(np.arange(len(counts)), counts), np.cumsum([0, *counts])
    if not len(owners):
        return
    stacked = np.concatenate(descriptors)
    distances, neighbors = KDTree(stacked).query(
        stacked, _NEIGHBOR_COUNT + 1, _SEARCH_TOLERANCE, distance_upper_bound=max_distance * 2
    )
    queries, ranks = np.nonzero(distances <= max_distance)
    pairs = np.sort([queries, neighbors[queries, ranks]], axis=0)
    _, unique = np.unique(pairs[0] * len(owners) + pairs[1], return_index=True)
    unique = unique[owners[pairs[0, unique]] != owners[pairs[1, unique]]]
    pairs, pair_distances = pairs[:, unique], distances[queries, ranks][unique]
    keys = owners[pairs[0]] * len(counts) + owners[pairs[1]]
    order = np.lexsort((pair_distances, keys))
    group_keys, group_starts = np.unique(keys[order], return_index=True)
    for key, group in zip(group_keys.tolist(), np.split(order, group_starts)[1:], strict=True):
        first, second = divmod(key, len(counts))
        yield first, second, pairs[0, group] - starts[first], pairs[1, group] - starts[second]
