"""Link the photographs that overlap, and group their detections by physical object."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from pollenlab.segmentation.registration_candidates import Candidate, propose_candidates
from pollenlab.segmentation.registration_features import FieldFeatures, to_coordinates
from pollenlab.segmentation.registration_matching import (
    find_conflicts,
    fit_to_grains,
    match_objects,
)
from pollenlab.segmentation.registration_patches import FieldPyramid
from pollenlab.segmentation.registration_verification import FieldPair
from pollenlab.segmentation.transform import Transform
from pollenlab.system import track_progress

type ObjectKey = tuple[int, int]
"""The index of a field, and that of an object in it."""

_BASE_EVIDENCE = 7
_IMPLIED_NEIGHBOR_COUNT = 4
_MAX_IMPLIED_DISTANCE = 0.6  # of the object's size


class Registration:
    """The overlaps among `fields`.

    Attributes:
        links: By field index, the transform onto each field that it was found to overlap.
    """

    def __init__(
        self, fields: Sequence[FieldFeatures], load_pyramid: Callable[[int], FieldPyramid]
    ) -> None:
        self.links: dict[int, dict[int, Transform]] = {index: {} for index in range(len(fields))}
        self._fields, self._load_pyramid = fields, load_pyramid
        self._objects = DisjointSet(
            (index, row) for index, field in enumerate(fields) for row in range(len(field.boxes))
        )
        self._conflicts: list[tuple[ObjectKey, ObjectKey]] = []
        self._field_indices = {key: {key[0]} for key in self._objects}

    def link_fields(self) -> None:
        """Find the overlaps. More fields give more chance matches, so more evidence is needed."""
        min_evidence = _BASE_EVIDENCE + math.log(len(self._fields))
        candidates = sorted(propose_candidates(self._fields), key=lambda item: item.first)
        for candidate in track_progress(candidates, "Comparing photographs", "pairs"):
            self._verify_candidate(candidate, min_evidence)
        for candidate in self._list_implied_candidates():
            self._verify_candidate(candidate, None)

    def find_neighbors(self, index: int) -> dict[int, Transform]:
        """Return the transform onto each nearby field that a chain of links leads to."""
        field, transforms, queue = self._fields[index], {index: Transform()}, [index]
        for current in queue:
            for other in sorted(self.links[current].keys() - transforms.keys()):
                transform = self.links[current][other].compose(transforms[current])
                if _may_intersect(field, self._fields[other], transform):
                    transforms[other] = transform
                    queue.append(other)
        del transforms[index]
        return transforms

    def list_objects(self) -> list[list[ObjectKey]]:
        """Return the detections of each physical object, in field order."""
        return [sorted(keys) for keys in self._objects.subsets()]

    def list_conflicts(self) -> list[tuple[list[ObjectKey], list[ObjectKey]]]:
        """Return the detections of pairs of objects that differ, but occupy the same position."""
        return [
            (sorted(self._objects.subset(first)), sorted(self._objects.subset(second)))
            for first, second in self._conflicts
            if not self._objects.connected(first, second)
        ]

    def _verify_candidate(self, candidate: Candidate, min_evidence: float | None) -> None:
        first, second = candidate.first, candidate.second
        if second in self.links[first]:
            return
        features = self._fields[first], self._fields[second]
        if (fitted := fit_to_grains(*features, candidate.transform)) is None:
            return
        pair = FieldPair(*features, self._load_pyramid(first), self._load_pyramid(second))
        if (transform := pair.verify(fitted, min_evidence)) is None:
            return
        self.links[first][second], self.links[second][first] = transform, transform.invert()
        matches = match_objects(*features, transform)
        for row, column in matches.tolist():
            self._merge_objects((first, row), (second, column))
        for row, column in find_conflicts(*features, transform, matches).tolist():
            self._conflicts.append(((first, row), (second, column)))

    def _merge_objects(self, first: ObjectKey, second: ObjectKey) -> None:
        """Merge two groups, unless that would join two objects of one photograph."""
        smaller, larger = sorted(
            (self._field_indices[self._objects[key]] for key in (first, second)), key=len
        )
        if smaller.isdisjoint(larger):
            self._objects.merge(first, second)
            larger |= smaller
            self._field_indices[self._objects[first]] = larger

    def _list_implied_candidates(self) -> Iterator[Candidate]:
        """Yield the overlaps that chains of links imply, where they would join further objects.

        Diagonal tiles of a mosaic, for example, often share too little to be linked directly.
        """
        for poses in self._compute_poses():
            keys = [
                (index, row) for index in poses for row in range(len(self._fields[index].boxes))
            ]
            if len(poses) < 3 or not keys:
                continue
            fields = [(self._fields[index], pose) for index, pose in poses.items()]
            points = to_coordinates(np.concatenate([p.apply(f.centers) for f, p in fields]))
            sizes = np.concatenate([abs(pose.rotation) * field.sizes for field, pose in fields])
            distances, neighbors = KDTree(points).query(points, _IMPLIED_NEIGHBOR_COUNT + 1)
            key_pairs = defaultdict(list)
            for row, rank in np.argwhere(distances < _MAX_IMPLIED_DISTANCE * sizes[:, None]):
                first, second = sorted((keys[row], keys[neighbors[row, rank]]))
                if first[0] != second[0]:
                    key_pairs[first[0], second[0]].append((first, second))
            for (index, other_index), pairs in sorted(key_pairs.items()):
                if not all(self._objects.connected(*pair) for pair in pairs):
                    transform = poses[other_index].invert().compose(poses[index])
                    yield Candidate(index, other_index, transform)

    def _compute_poses(self) -> list[dict[int, Transform]]:
        """Return, for each connected set of fields, their transforms onto its first field."""
        components = []
        visited: set[int] = set()
        for root in self.links:
            if root in visited:
                continue
            poses, queue = {root: Transform()}, [root]
            for index in queue:
                for neighbor in sorted(self.links[index].keys() - poses.keys()):
                    poses[neighbor] = poses[index].compose(self.links[neighbor][index])
                    queue.append(neighbor)
            visited.update(poses)
            components.append(poses)
        return components


def _may_intersect(first: FieldFeatures, second: FieldFeatures, transform: Transform) -> bool:
    """Return whether the circumscribed circles of both fields intersect."""
    center, other_center = complex(*first.size) / 2, complex(*second.size) / 2
    distance = abs(transform.rotation * center + transform.shift - other_center)
    return distance < abs(transform.rotation * center) + abs(other_center)
