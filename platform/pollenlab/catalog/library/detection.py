"""Detect the grains of reference fields, with a cache that is keyed by the files' content."""

import hashlib
import logging
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import median

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from pollenlab.catalog.library.schema import DetectedGrain, DetectionDocument, LibraryCrop
from pollenlab.catalog.library.sources import FieldFile, ReferenceFields, describe_slide_origins
from pollenlab.data import hash_pixels
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile
from pollenlab.segmentation import (
    BoxSource,
    Segmentation,
    check_fields,
    compute_intersections,
    segment_fields,
)
from pollenlab.system import stage_directory
from pollenlab.text import sanitize_file_stem

# Increment when a change to the segmentation alters the crops.
_CACHE_REVISION = 1
_DOCUMENT_FILE_NAME = "grains.json"
_KEY_LENGTH, _NAME_HASH_LENGTH, _MAX_STEM_LENGTH = 20, 10, 50

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DetectedCrops:
    """The result of `detect_crops`.

    Attributes:
        crops: One for each grain, labelled with the taxon of its slide.
        paths: The cached file of each crop, by its file name.
        skipped: The files that were not used.
        notes: Messages on how the source was interpreted.
    """

    crops: list[LibraryCrop]
    paths: dict[str, Path]
    skipped: list[SkippedFile]
    notes: list[str]


def detect_crops(
    fields: ReferenceFields, box_source: BoxSource, um_per_px: float | None, cache_directory: Path
) -> DetectedCrops:
    """Find each grain of `fields` once. Slides whose files are unchanged are read from the cache.

    Raises:
        PollenlabError: The images are crops of single grains.
    """
    check_fields([(file.name, file.path) for file in fields.files])
    content_hashes, skipped = _hash_files(fields.files)
    grains: list[DetectedGrain] = []
    paths: dict[str, Path] = {}
    groups = fields.group_files()
    for number, group in enumerate(groups, start=1):
        if not (files := [file for file in group if file.name in content_hashes]):
            continue
        scale, names = um_per_px or files[0].um_per_px, [file.name for file in files]
        hashes = {name: content_hashes[name] for name in names}
        identity = _CACHE_REVISION, hashes, scale, box_source.name, box_source.detector.settings
        key = hashlib.sha256(ascii(identity).encode()).hexdigest()[:_KEY_LENGTH]
        directory = cache_directory / key
        if not (document := _read_cache(directory)):
            _log.info("Finding grains of %s (%d of %d)", files[0].taxon, number, len(groups))
            sources = [(file.name, file.path) for file in files]
            results = segment_fields(sources, scale, detector=box_source.detector)
            document = _write_cache(directory, results, hashes)
        grains += document.grains
        skipped += document.skipped
        paths |= {grain.file_name: directory / grain.file_name for grain in document.grains}
    files_by_name = {file.name: file for file in discard_single_field_slides(fields.files, grains)}
    crops: dict[str, LibraryCrop] = {}
    for grain in grains:
        file = files_by_name[grain.source_name]
        crop = LibraryCrop(grain=grain, taxon=file.taxon, slide=file.slide, label=file.taxon)
        crops.setdefault(grain.file_name, crop)
    notes = [*fields.notes, *describe_slide_origins(list(files_by_name.values()))]
    return DetectedCrops(list(crops.values()), paths, [*skipped, *fields.skipped], notes)


def _hash_files(files: Sequence[FieldFile]) -> tuple[dict[str, str], list[SkippedFile]]:
    """Return the hash of each usable file by its name, and the files that are not usable."""
    files_by_hash, skipped = defaultdict(list), []
    for file in files:
        try:
            with file.path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()[:_KEY_LENGTH]
        except OSError as error:
            skipped.append(SkippedFile(file.name, f"it cannot be read: {error.strerror}"))
        else:
            files_by_hash[digest].append(file)
    content_hashes = {}
    for digest, (first, *copies) in files_by_hash.items():
        if len(taxa := sorted({file.taxon for file in (first, *copies)})) > 1:
            reason = f"the same image is labelled {' and '.join(taxa)}"
            skipped += [SkippedFile(file.name, reason) for file in (first, *copies)]
        else:
            content_hashes[first.name] = digest
            skipped += [SkippedFile(file.name, f"it is a copy of {first.name}") for file in copies]
    return content_hashes, skipped


def _read_cache(directory: Path) -> DetectionDocument | None:
    with suppress(OSError, PollenlabError):
        document = DetectionDocument.load(directory / _DOCUMENT_FILE_NAME)
        if all((directory / grain.file_name).is_file() for grain in document.grains):
            return document
    return None


def _write_cache(
    directory: Path, results: Iterator[Segmentation | SkippedFile], hashes: Mapping[str, str]
) -> DetectionDocument:
    shutil.rmtree(directory, ignore_errors=True)
    grains: list[DetectedGrain] = []
    skipped, overlapping_fields = [], DisjointSet()
    with stage_directory(directory) as staging_directory:
        for result in results:
            if isinstance(result, SkippedFile):
                skipped.append(result)
                continue
            grains += _save_grains(result, hashes, staging_directory)
            for name in (result.name, *result.overlaps):
                overlapping_fields.add(name)
                overlapping_fields.merge(result.name, name)
        grains = [
            grain.model_copy(update={"field": min(overlapping_fields.subset(grain.field))})
            for grain in grains
        ]
        document = DetectionDocument(grains=grains, skipped=skipped)
        document.save(staging_directory / _DOCUMENT_FILE_NAME)
    return document


def _save_grains(
    result: Segmentation, hashes: Mapping[str, str], directory: Path
) -> Iterator[DetectedGrain]:
    # A page, scene or tile is named after its file, followed by a comma.
    source_names = [
        name if name in hashes else max(filter(name.startswith, hashes), key=len)
        for name in result.files
    ]
    is_one_file = len(set(source_names)) == 1
    part_name = result.name.removeprefix(source_names[0]) if is_one_file else ""
    source_keys = tuple(sorted({hashes[name] + part_name for name in source_names}))
    neighbors = *result.grains, *result.edge_objects, *result.repeated_grains
    boxes = np.array([detection.corners for detection in neighbors], float)
    for box, detection in zip(boxes, result.grains, strict=False):
        source_name = source_names[detection.plane]
        stem = sanitize_file_stem(PurePosixPath(source_name).stem)[:_MAX_STEM_LENGTH]
        file_name = f"{stem}-{hash_pixels(detection.crop)[:_NAME_HASH_LENGTH]}.png".lstrip("-")
        area = detection.w * detection.h
        detection.crop.save(directory / file_name, compress_level=1)
        yield DetectedGrain(
            file_name=file_name,
            source_name=source_name,
            source_keys=source_keys,
            field=result.name,
            corners=detection.corners,
            um_per_px=detection.um_per_px,
            is_cut=detection.is_cut,
            covered_fraction=round(float(compute_intersections(box, boxes).sum()) / area - 1, 3),
            sharpness=detection.sharpness,
            score=detection.score,
        )


def discard_single_field_slides(
    files: Sequence[FieldFile], grains: Sequence[DetectedGrain]
) -> list[FieldFile]:
    """Return `files`, without the inferred slides that turn out to be single fields.

    A subdirectory or a prefix may also hold the focal planes of one field. Reading it as a slide
    would report a same-slide score as one on unseen slides.
    """
    inferred = {
        file.name: file for file in files if file.slide_origin in ("subdirectory", "prefix")
    }
    fields_by_slide: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for grain in grains:
        if file := inferred.get(grain.source_name):
            fields_by_slide[file.taxon][file.slide].add(grain.field)
    field_counts = [
        len(field_names)
        for slides in fields_by_slide.values()
        if len(slides) > 1
        for field_names in slides.values()
    ]
    if not field_counts or median(field_counts) > 1:
        return list(files)
    return [file.assume_single_slide() if file.name in inferred else file for file in files]
