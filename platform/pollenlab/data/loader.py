"""Build a `Dataset` by reading every image of a manifest."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from pathlib import Path

import numpy as np

from pollenlab.array_types import PixelArray
from pollenlab.data.annotations.crop import cache_crop, crop_box
from pollenlab.data.dataset import Dataset, Grain
from pollenlab.data.duplicates import hash_pixels, make_thumbnail
from pollenlab.data.grain_image import ImageOrVolume, make_dimension_error, read_image_or_volume
from pollenlab.data.manifest import ManifestEntry, read_manifest
from pollenlab.data.rotations import compute_rotation_signature
from pollenlab.data.value_ranges import measure_extents
from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS, Volume, VolumeOptions
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import (
    IntensityExtent,
    SkippedFile,
    ValueRange,
    ValueRanges,
    format_skipped_files,
    read_image,
    scale_for_hashing,
)
from pollenlab.system import map_batches
from pollenlab.text import format_names

_DARK_RANGE_FRACTION = 1 / 16
"""A file that uses less of the shared value range has fewer than 16 grey levels in 8 bits."""

type _ReadResult = tuple[Grain, PixelArray] | SkippedFile
"""A grain with its thumbnail, or the reason why it could not be read."""


def load_dataset(
    data: Path,
    volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS,
    preferred_ranges: Sequence[ValueRange] = (),
) -> Dataset:
    """Read every image of a dataset.

    Unreadable files are skipped. If single images and stacks are mixed, so is the rarer type.

    Args:
        data: A path that `read_manifest` accepts.
        volume_options: The axes and voxel size of stacks.
        preferred_ranges: Value ranges for files of over 8 bits, used if they are compatible.

    Raises:
        PollenlabError: The manifest is invalid, or no image is readable.
    """
    manifest = read_manifest(data, volume_options)
    extents = measure_extents(entry.path for entry in manifest.entries)
    scaling = ValueRanges.from_extents(chain.from_iterable(extents.values()), preferred_ranges)
    entries = [
        replace(entry, volume_options=replace(entry.volume_options, scaling=scaling))
        for entry in manifest.entries
    ]
    grains, thumbnails, skipped = [], [], []
    for result in _read_entries(entries, extents):
        if isinstance(result, SkippedFile):
            skipped.append(result)
        else:
            grains.append(result[0])
            thumbnails.append(result[1])
    if not grains:
        raise make_no_readable_image_error(skipped)
    stack_mask = np.array([grain.plane_count > 1 for grain in grains])
    has_stack_majority = stack_mask.mean() > 0.5
    majority_mask = stack_mask == has_stack_majority
    reason = f"{make_dimension_error(2 if has_stack_majority else 3)}, as most of the others are"
    skipped += [SkippedFile(str(grain.path), reason) for grain in compress(grains, ~majority_mask)]
    return Dataset(
        source=data,
        grains=tuple(compress(grains, majority_mask)),
        thumbnails=np.stack(thumbnails)[majority_mask],
        skipped=(*skipped, *manifest.skipped),
        notes=(*manifest.notes, *_describe_dark_files(extents, scaling)),
    )


def make_no_readable_image_error(skipped_files: Sequence[SkippedFile]) -> PollenlabError:
    """Return the error for an input of which every file was skipped."""
    return PollenlabError(f"No image could be read: {format_skipped_files(skipped_files)}.")


def _describe_dark_files(
    extents: Mapping[Path | bytes, list[IntensityExtent]], scaling: ValueRanges
) -> list[str]:
    """Return a note on the files that the shared value range makes nearly black, if any."""
    thresholds = {
        value_range.sample_type: value_range.black
        + _DARK_RANGE_FRACTION * (value_range.white - value_range.black)
        for value_range in scaling.ranges
    }
    dark_files = [
        str(file)
        for file, file_extents in extents.items()
        if file_extents and all(e.high <= thresholds[e.sample_type] for e in file_extents)
    ]
    note = (
        "These files have no bit depth in their metadata, and are nearly black at that of the "
        f"other files: {format_names(dark_files, 3)}. If they are from another camera, save them "
        "with 8 bits."
    )
    return [note] if dark_files else []


def _read_entries(
    entries: Sequence[ManifestEntry], high_bit_depth_files: Container[Path | bytes]
) -> Iterator[_ReadResult]:
    """Read `entries` in parallel. A field is decoded once for all of its boxes."""
    file_entries, entries_by_field = [], defaultdict(list)
    for entry in entries:
        if entry.box:
            entries_by_field[entry.path].append(entry)
        else:
            file_entries.append(entry)
    read_files = partial(_read_file_batch, high_bit_depth_files)
    read_fields = partial(_read_field_batch, high_bit_depth_files)
    for batch in chain(
        map_batches(read_files, file_entries, "Reading", batch_size=32),
        map_batches(read_fields, list(entries_by_field.values()), "Reading fields", batch_size=1),
    ):
        yield from batch


def _read_file_batch(
    high_bit_depth_files: Container[Path | bytes], entries: Sequence[ManifestEntry]
) -> list[_ReadResult]:
    results: list[_ReadResult] = []
    for entry in entries:
        stable_id = None
        try:
            image = read_image_or_volume(entry.path, entry.volume_options)
            if entry.path in high_bit_depth_files:
                hashing_options = replace(entry.volume_options, scaling=scale_for_hashing)
                stable_id = hash_pixels(read_image_or_volume(entry.path, hashing_options))
        except UnreadableImageError as error:
            results.append(SkippedFile(str(entry.path), str(error)))
        else:
            results.append((_create_grain(entry, image, stable_id), make_thumbnail(image)))
    return results


def _read_field_batch(
    high_bit_depth_files: Container[Path | bytes], fields: Sequence[list[ManifestEntry]]
) -> list[_ReadResult]:
    return [
        result
        for entries in fields
        for result in _read_field(entries, entries[0].path in high_bit_depth_files)
    ]


def _read_field(entries: Sequence[ManifestEntry], is_high_bit_depth: bool) -> Iterator[_ReadResult]:
    """Yield the crop of each of `entries`, which are boxes on one field."""
    path = entries[0].path
    try:
        image = read_image(path, scaling=entries[0].volume_options.scaling)
        stable_image = read_image(path, scaling=scale_for_hashing) if is_high_bit_depth else image
    except UnreadableImageError as error:
        yield SkippedFile(str(path), str(error))
        return
    # The id is a pixel hash, because file names such as 1.jpg recur between collections.
    field_id = f"field {hash_pixels(stable_image)[:12]}"
    for entry in entries:
        assert entry.box
        try:
            crop = crop_box(image, entry.box)
        except UnreadableImageError as error:
            yield SkippedFile(str(path), str(error))
            continue
        stable_id = hash_pixels(crop_box(stable_image, entry.box)) if is_high_bit_depth else None
        grain = _create_grain(replace(entry, field_id=field_id), crop, stable_id)
        yield replace(grain, crop_path=cache_crop(crop, grain.id)), make_thumbnail(crop)


def _create_grain(entry: ManifestEntry, image: ImageOrVolume, stable_id: str | None) -> Grain:
    if isinstance(image, Volume):
        (plane_count, height, width), spacing = image.voxels.shape, image.spacing
    else:
        (width, height), plane_count, spacing = image.size, 1, None
    return Grain(
        **vars(entry),
        id=hash_pixels(image),
        size=(width, height),
        plane_count=plane_count,
        spacing=spacing,
        stable_id=stable_id,
        signature=compute_rotation_signature(image),
    )
