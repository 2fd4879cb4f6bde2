"""The dataset model: labelled grains identified by pixel hashes, with a content-based version."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import scipy
from PIL import Image

from pollenlab.array_types import IntArray, PixelArray
from pollenlab.data.duplicates import find_duplicate_pairs, hash_pixels
from pollenlab.data.grain_image import ImageOrVolume, convert_to_image, read_image_or_volume
from pollenlab.data.manifest import ManifestEntry
from pollenlab.data.rotations import RotationSignature, find_rotated_duplicates
from pollenlab.data.volumes import Volume, VoxelSpacing
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import SkippedFile
from pollenlab.text import casefold_name


@dataclass(frozen=True, kw_only=True)
class Grain(ManifestEntry):
    """A manifest entry whose image was read successfully.

    Attributes:
        id: The hash of its pixels.
        size: Its width and height in pixels.
        plane_count: 1 for a single image.
        spacing: The voxel size of a stack, if it is known.
        crop_path: A temporary file with the content of `box`.
        stable_id: For images of over 8 bits, whose `id` depends on the dataset's value range: a
            hash that does not.
        signature: The signature for detecting rotated duplicates.
        is_slide_divided: Whether a split may put the fields of its slide in different subsets.
    """

    id: str
    size: tuple[int, int]
    plane_count: int = 1
    spacing: VoxelSpacing | None = None
    crop_path: Path | None = field(default=None, compare=False)
    stable_id: str | None = None
    signature: RotationSignature | None = field(default=None, compare=False, repr=False)
    is_slide_divided: bool = False

    @property
    def undivided_slide(self) -> str | None:
        """The slide, if a split keeps it in one subset."""
        return None if self.is_slide_divided else self.slide

    @property
    def split_key(self) -> str | None:
        """The `casefold_name` of the slide or field that a split keeps in one subset."""
        return casefold_name(self.undivided_slide or self.field_id or "") or None

    @property
    def group_name(self) -> str | None:
        """The slide or, if that is unknown, the field."""
        return self.slide or self.field_id

    def read_image(self) -> Image.Image:
        """Return `read_image_or_volume()` of a grain that is a single image."""
        image = self.read_image_or_volume()
        assert not isinstance(image, Volume)
        return image

    def read_volume(self) -> Volume:
        """Return `read_image_or_volume()` of a grain that is a stack."""
        volume = self.read_image_or_volume()
        assert isinstance(volume, Volume)
        return volume

    def read_image_or_volume(self) -> ImageOrVolume:
        """Read the grain's file.

        Raises:
            PollenlabError: The file is unreadable, or its pixels no longer match `id`.
        """
        try:
            image = read_image_or_volume(self.crop_path or self.path, self.volume_options)
        except UnreadableImageError as error:
            raise PollenlabError(f"{self.path} changed during the run: {error}.") from error
        if hash_pixels(image) != self.id:
            raise PollenlabError(f"{self.path} changed during the run. Start the run again.")
        return image

    def read_preview(self, plane_number: int | None = None) -> Image.Image:
        """Return the grain as a single image, for display.

        Args:
            plane_number: The plane of a stack, from 1. Larger numbers select the last plane.
                Default: a blend of the sharpest planes.
        """
        image = self.read_image_or_volume()
        if plane_number is None or not isinstance(image, Volume):
            return convert_to_image(image)
        return Image.fromarray(image.voxels[min(plane_number, self.plane_count) - 1])


@dataclass(frozen=True, eq=False)
class Dataset:
    """The labelled grains of one directory, table or annotation file.

    Attributes:
        source: The path that it was read from.
        grains: The readable grains.
        thumbnails: Their `make_thumbnail` results, of shape (grain count, 40, 40).
        skipped: The files that were excluded.
        notes: Messages on how the source was interpreted.
    """

    source: Path
    grains: tuple[Grain, ...]
    thumbnails: PixelArray
    skipped: tuple[SkippedFile, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The class names, sorted."""
        return tuple(sorted({grain.label for grain in self.grains}))

    @cached_property
    def labels(self) -> IntArray:
        """Each grain's class, as an index into `classes`."""
        class_indices = {name: index for index, name in enumerate(self.classes)}
        return np.array([class_indices[grain.label] for grain in self.grains], np.int64)

    @cached_property
    def version(self) -> str:
        """A hash of the pixels and their metadata, independent of file names and order."""
        records = set()
        for grain in self.grains:
            values = [grain.id, grain.label, grain.slide, grain.um_per_px, grain.subset]
            field_ids = [grain.field_id] if grain.field_id and not grain.slide else []
            records.add(json.dumps([*values, *(grain.spacing or ()), *field_ids]))
        return hashlib.sha256("\n".join(sorted(records)).encode()).hexdigest()[:16]

    @property
    def dimensions(self) -> int:
        """2 for single images, 3 for stacks."""
        return 3 if any(grain.plane_count > 1 for grain in self.grains) else 2

    @property
    def has_slides(self) -> bool:
        """Whether the slide of every grain is known, and is in a single subset."""
        return all(grain.undivided_slide for grain in self.grains)

    @cached_property
    def duplicate_groups(self) -> list[list[int]]:
        """The grain indices of each group of exact or near duplicates."""
        pairs = find_duplicate_pairs(self.thumbnails, self.thumbnails)
        pairs += _pair_equal_keys([grain.id for grain in self.grains])
        pairs += self._list_rotated_pairs()
        components = _find_components(len(self.grains), pairs)
        return sorted(sorted(indices) for indices in components if len(indices) > 1)

    def _list_rotated_pairs(self) -> list[tuple[int, int]]:
        """Search each class separately, because augmented duplicates keep their label."""
        signatures_by_label: dict[str, dict[int, RotationSignature]] = defaultdict(dict)
        for index, grain in enumerate(self.grains):
            if grain.signature is not None:
                signatures_by_label[grain.label][index] = grain.signature
        pairs = []
        for signatures in signatures_by_label.values():
            indices = list(signatures)
            class_pairs = find_rotated_duplicates(list(signatures.values()))
            pairs += [(indices[first], indices[second]) for first, second in class_pairs]
        return pairs

    @cached_property
    def origin_indices(self) -> IntArray:
        """For each grain, an index that is shared by the grains of one slide or field."""
        return _label_components(len(self.grains), self._list_origin_pairs())

    @cached_property
    def group_indices(self) -> IntArray:
        """For each grain, the index of its group, which a split must not divide.

        Grains are in one group if a slide, a field or duplication connects them.
        """
        duplicate_pairs = [
            (first, other) for first, *others in self.duplicate_groups for other in others
        ]
        return _label_components(len(self.grains), [*self._list_origin_pairs(), *duplicate_pairs])

    def _list_origin_pairs(self) -> list[tuple[int, int]]:
        slide_pairs = _pair_equal_keys([grain.undivided_slide for grain in self.grains])
        return slide_pairs + _pair_equal_keys([grain.field_id for grain in self.grains])

    def count_classes(self) -> dict[str, int]:
        """Return the number of grains of each class, sorted by class."""
        return dict(sorted(Counter(grain.label for grain in self.grains).items()))

    def deduplicate_grains(self) -> Dataset:
        """Return the dataset for training: one grain for each `id`, sorted by `id`.

        Identical images with conflicting labels are moved to `skipped`.
        """
        indices_by_id = defaultdict(list)
        for index, grain in enumerate(self.grains):
            indices_by_id[grain.id].append(index)
        kept_indices, skipped = [], list(self.skipped)
        for _, indices in sorted(indices_by_id.items()):
            labels = sorted({self.grains[index].label for index in indices})
            if len(labels) == 1:
                # Of duplicates in two explicit subsets, the one in the training set is kept.
                kept_indices.append(min(indices, key=lambda i: self.grains[i].subset != "train"))
            else:
                reason = f"the same image is labelled {' and '.join(labels)}"
                skipped += [SkippedFile(str(self.grains[index].path), reason) for index in indices]
        return Dataset(
            source=self.source,
            grains=tuple(self.grains[index] for index in kept_indices),
            thumbnails=self.thumbnails[kept_indices],
            skipped=tuple(skipped),
            notes=self.notes,
        )


def _pair_equal_keys(keys: Sequence[str | None]) -> list[tuple[int, int]]:
    """Pair the index of each non-empty key with that of its first occurrence."""
    first_indices: dict[str, int] = {}
    return [(first_indices.setdefault(key, index), index) for index, key in enumerate(keys) if key]


def _label_components(node_count: int, edges: Iterable[tuple[int, int]]) -> IntArray:
    """Return the index of each node's connected component, in order of first occurrence."""
    component_indices = np.empty(node_count, np.int64)
    for index, nodes in enumerate(sorted(_find_components(node_count, edges), key=min)):
        component_indices[list(nodes)] = index
    return component_indices


def _find_components(node_count: int, edges: Iterable[tuple[int, int]]) -> list[set[int]]:
    components = scipy.cluster.hierarchy.DisjointSet(range(node_count))
    for first, second in edges:
        components.merge(first, second)
    return list(components.subsets())
