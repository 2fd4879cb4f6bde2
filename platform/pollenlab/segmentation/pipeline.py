"""Turn photographs of whole fields into grains, one field at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain

from pollenlab.data import check_scale, find_value_ranges
from pollenlab.errors import UnreadableImageError
from pollenlab.io import SkippedFile, ValueRange
from pollenlab.segmentation.field_segmentation import build_segmentation
from pollenlab.segmentation.focus_stacking import group_planes
from pollenlab.segmentation.grain_detector import (
    GrainDetector,
    load_pretrained_detector,
)
from pollenlab.segmentation.overlap import remove_repeated_grains
from pollenlab.segmentation.reader import Source, is_scan, read_planes
from pollenlab.segmentation.results import (
    BoxProvider,
    PreviousField,
    PreviousFieldFinder,
    Segmentation,
)
from pollenlab.segmentation.scan_pipeline import segment_scan
from pollenlab.system import track_progress


def segment_fields(
    sources: Sequence[Source],
    um_per_px: float | None = None,
    preferred_ranges: Sequence[ValueRange] = (),
    detector: GrainDetector | None = None,
    *,
    imported_boxes: BoxProvider | None = None,
    find_previous_fields: PreviousFieldFinder | None = None,
) -> Iterator[Segmentation | SkippedFile]:
    """Yield each field's objects in turn, or the reason why a file was skipped.

    A grain that several photographs show is in the `grains` of only one. A slide scan gives a
    field for each of its tiles, before all photographs.

    Args:
        sources: The name and the content of each file.
        um_per_px: The scale, which overrides the files' own.
        preferred_ranges: Value ranges that scale files of over 8 bits, where they fit.
        detector: By default, the detector that ships with the package.
        imported_boxes: Gives each field's objects, in place of `detector`.
        find_previous_fields: Gives the stored fields, whose grains are not counted again.
    """
    check_scale(um_per_px)
    detector = detector or load_pretrained_detector()
    scans = list(filter(is_scan, sources))
    photographs = [source for source in sources if source not in scans]
    options = um_per_px, preferred_ranges, detector, imported_boxes
    tile_names: dict[str, str] = {}

    def find_stored_fields(digests: set[str]) -> Sequence[PreviousField]:
        # The scans' digests take part in identifying the sample, so scans are segmented first.
        if find_previous_fields and digests:
            return find_previous_fields(digests | tile_names.keys())
        return []

    return chain(
        _segment_scans(scans, tile_names, *options),
        remove_repeated_grains(_segment_photographs(photographs, *options), find_stored_fields),
    )


def _segment_photographs(
    sources: Sequence[Source],
    um_per_px: float | None,
    preferred_ranges: Sequence[ValueRange],
    detector: GrainDetector,
    imported_boxes: BoxProvider | None,
) -> Iterator[Segmentation | SkippedFile]:
    scaling = find_value_ranges((content for _, content in sources), preferred_ranges)
    files = track_progress(sources, "Finding grains", "files")
    for field in group_planes(plane for file in files for plane in read_planes(file, scaling)):
        if isinstance(field, SkippedFile):
            yield field
            continue
        try:
            objects = (
                imported_boxes([plane.file for plane in field.planes], field.image.size)
                if imported_boxes
                else detector.detect(field.image)
            )
        except UnreadableImageError as error:
            yield SkippedFile(field.name, str(error))
            continue
        scale = um_per_px or field.planes[0].um_per_px
        try:
            yield build_segmentation(field, objects, detector.settings, scale)
        except UnreadableImageError as error:
            yield SkippedFile(field.name, f"changed while it was being read: {error}")


def _segment_scans(
    sources: Sequence[Source],
    names_by_digest: dict[str, str],
    um_per_px: float | None,
    preferred_ranges: Sequence[ValueRange],
    detector: GrainDetector,
    imported_boxes: BoxProvider | None,
) -> Iterator[Segmentation | SkippedFile]:
    """Yield the tiles of `sources`, and add each distinct one to `names_by_digest`."""
    for source in sources:
        for result in segment_scan(source, detector, um_per_px, preferred_ranges, imported_boxes):
            if isinstance(result, SkippedFile):
                yield result
            elif original := names_by_digest.get(result.digest):
                yield SkippedFile(result.name, f"it is a copy of {original}")
            else:
                names_by_digest[result.digest] = result.name
                yield result
