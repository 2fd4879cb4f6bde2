"""Retrieve the images of grains from their recorded file paths and pixel hashes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pollenlab.data.annotations.crop import crop_box
from pollenlab.data.duplicates import hash_pixels
from pollenlab.data.grain_image import ImageOrVolume, read_image_or_volume
from pollenlab.data.manifest import ManifestEntry, read_manifest
from pollenlab.data.value_ranges import find_value_ranges
from pollenlab.data.volumes import VolumeOptions
from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import PER_FILE_SCALING, IntensityScaling, read_image, scale_for_hashing
from pollenlab.text import normalize_text


def find_grain_images(
    files_by_grain_id: Mapping[str, str],
    dataset_paths: Iterable[Path],
    volume_options: VolumeOptions,
) -> dict[str, ImageOrVolume]:
    """Return the image of each grain that can be found, by grain id.

    An image is returned only if its pixel hash equals the id. A file with another hash may be a
    field, so its boxes are searched in `dataset_paths` and in its own directory.

    Args:
        files_by_grain_id: The recorded file of each grain.
        dataset_paths: The datasets in which a moved file is searched by name.
        volume_options: The axes and voxel size of stacks.
    """
    missing_paths = {grain_id: Path(file) for grain_id, file in files_by_grain_id.items()}
    images: dict[str, ImageOrVolume] = {}

    def collect_matches(entries: Sequence[ManifestEntry], scaling: IntensityScaling) -> None:
        names = {normalize_text(path.name) for path in missing_paths.values()}
        candidates = [entry for entry in entries if normalize_text(entry.path.name) in names]
        for image in _read_entry_images(candidates, scaling):
            if missing_paths.pop(grain_id := hash_pixels(image), None):
                images[grain_id] = image

    recorded_entries = [
        ManifestEntry(path, "", volume_options=volume_options)
        for path in set(missing_paths.values())
    ]
    collect_matches(recorded_entries, PER_FILE_SCALING)
    field_roots = [_get_dataset_root(path) for path in missing_paths.values() if path.is_file()]
    for dataset_path in dict.fromkeys((*dataset_paths, *field_roots)):
        if not missing_paths:
            break
        with suppress(PollenlabError, OSError):
            entries = read_manifest(dataset_path, volume_options).entries
            # The hash of an image with over 8 bits depends on how its run scaled it.
            collect_matches(entries, scale_for_hashing)
            if missing_paths:
                collect_matches(entries, find_value_ranges(entry.path for entry in entries))
    return images


def _get_dataset_root(field: Path) -> Path:
    """Return the directory of `field` or, in YOLO's layout, the parent of `images`."""
    roots = (directory.parent for directory in field.parents[:2] if directory.name == "images")
    return next(roots, field.parent)


def _read_entry_images(
    entries: Sequence[ManifestEntry], scaling: IntensityScaling
) -> Iterator[ImageOrVolume]:
    """Yield the readable images of `entries`. A field is decoded once for all of its boxes."""
    entries_by_path = defaultdict(list)
    for entry in entries:
        entries_by_path[entry.path].append(entry)
    for path, file_entries in entries_by_path.items():
        with suppress(PollenlabError, OSError):
            if not (boxes := [entry.box for entry in file_entries if entry.box]):
                volume_options = replace(file_entries[0].volume_options, scaling=scaling)
                yield read_image_or_volume(path, volume_options)
                continue
            field = read_image(path, scaling=scaling)
            for box in boxes:
                with suppress(UnreadableImageError):
                    yield crop_box(field, box)
