"""Write the grains of fields to a directory of crops, with tables and overlays."""

import itertools
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

from pollenlab.errors import PollenlabError, UnreadableImageError
from pollenlab.io import NOT_GRAINS_FILE_NAME, SkippedFile, encode_csv, format_skipped_files
from pollenlab.segmentation.box_export import BoxDatasetWriter, make_portable_stem
from pollenlab.segmentation.box_import import ImportedBoxes
from pollenlab.segmentation.box_source import BoxSource
from pollenlab.segmentation.input_type import check_fields
from pollenlab.segmentation.metrics import (
    DetectorScore,
    FieldMatches,
    compute_detector_score,
    match_boxes,
)
from pollenlab.segmentation.notices import format_focus_notice, format_overlap_notice
from pollenlab.segmentation.pipeline import segment_fields
from pollenlab.segmentation.reader import Source
from pollenlab.segmentation.results import Detection, Segmentation
from pollenlab.system import check_new_or_empty, stage_directory

_MARKER_TEXT = "These images are not grains. pollenlab skips a subdirectory that holds this file.\n"


@dataclass(frozen=True, kw_only=True)
class Crop:
    """A written crop and its box in its field. `Detection` describes the attributes."""

    file: str
    field: str
    x: int
    y: int
    w: int
    h: int
    plane: int
    cut: bool
    um_per_px: float | None
    size_um: float | None
    why: str | None


@dataclass(frozen=True, kw_only=True)
class FieldSummary:
    """A field's numbers of planes and of objects of each kind, and the path of its overlay.

    `repeated` grains are counted in another photograph, which is one of `overlaps`.
    """

    name: str
    planes: int
    grains: int
    debris: int
    at_edge: int
    um_per_px: float | None
    overlay: str
    repeated: int
    overlaps: list[str]


@dataclass(frozen=True, kw_only=True)
class SegmentationExport:
    """What `write_crops` wrote to `out`.

    `score` covers the fields that the box file annotates. `detector` names the source of the boxes.
    """

    out: Path
    grains: list[Crop]
    debris: list[Crop]
    fields: list[FieldSummary]
    skipped: list[SkippedFile]
    score: DetectorScore | None
    detector: str
    notes: list[str]


def write_crops(
    sources: Sequence[Source],
    skipped: Sequence[SkippedFile],
    output_directory: Path,
    um_per_px: float | None = None,
    boxes: Path | None = None,
    box_source: BoxSource | None = None,
) -> SegmentationExport:
    """Write crops and `grains.csv`, with the subdirectories `overlays`, `debris` and `boxes`.

    Args:
        sources: The name and the content of each file.
        skipped: Files that were skipped earlier, which the result lists too.
        output_directory: A new or empty directory. It stays empty if the run is interrupted.
        um_per_px: The scale, which overrides the files' own.
        boxes: A box file to score the detector against.
        box_source: By default, the detector that ships with the package.
    """
    check_new_or_empty(output_directory)
    box_source = box_source or BoxSource.from_built_in_detector()
    results = segment_fields(
        sources, um_per_px, detector=box_source.detector, imported_boxes=box_source.box_provider
    )
    annotations = ImportedBoxes.read(boxes, [name for name, _ in sources]) if boxes else None
    check_fields(sources)
    grains, debris, summaries, unreadable, matches = [], [], [], [], []
    sharpness_values: list[float | None] = []
    used_stems: set[str] = set()
    with stage_directory(output_directory, last_entry="grains.csv") as directory:
        for name in ("debris", "overlays", "boxes"):
            (directory / name).mkdir()
            (directory / name / NOT_GRAINS_FILE_NAME).write_text(_MARKER_TEXT, encoding="utf-8")
        box_writer = BoxDatasetWriter(directory / "boxes")
        for result in results:
            if isinstance(result, SkippedFile):
                unreadable.append(result)
                continue
            stem = _reserve_stem(result, used_stems)
            grains += _save_crops(result.grains, result, directory, stem)
            debris += _save_crops(result.debris, result, directory, f"debris/{stem}_debris")
            overlay_file = f"overlays/{stem}.jpg"
            result.draw_overlay().save(directory / overlay_file, quality=88)
            summaries.append(_summarize_field(result, output_directory / overlay_file))
            box_writer.add_field(result, [*result.grains, *result.repeated_grains], stem)
            sharpness_values += [grain.sharpness for grain in result.grains]
            if annotations and annotations.covers_field(result.files):
                matches.append(_match_field(result, annotations))
        if not summaries:
            raise PollenlabError(f"No field could be read: {format_skipped_files(unreadable)}.")
        _write_tables(grains, debris, directory)
        box_writer.write_indexes()
    threshold = box_source.detector.settings.grain_threshold
    overlap_notice = format_overlap_notice(
        {summary.name: summary.overlaps for summary in summaries},
        sum(summary.repeated for summary in summaries),
    )
    skipped_annotations = [*box_source.skipped, *(annotations.skipped if annotations else ())]
    return SegmentationExport(
        out=output_directory,
        grains=[replace(crop, file=str(output_directory / crop.file)) for crop in grains],
        debris=[replace(crop, file=str(output_directory / crop.file)) for crop in debris],
        fields=summaries,
        skipped=[*unreadable, *skipped, *skipped_annotations],
        score=compute_detector_score(matches, threshold) if boxes else None,
        detector=box_source.name,
        notes=list(filter(None, [overlap_notice, format_focus_notice(sharpness_values)])),
    )


def _reserve_stem(field: Segmentation, used_stems: set[str]) -> str:
    """Return a portable file stem for `field` that is not in `used_stems`, and add it there."""
    stem = make_portable_stem(field.files[0])
    if field.scan_origin:
        stem += "_x{}_y{}".format(*field.scan_origin)
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    unique_stem = next(text for text in candidates if text.casefold() not in used_stems)
    used_stems.add(unique_stem.casefold())
    return unique_stem


def _save_crops(
    detections: list[Detection], field: Segmentation, directory: Path, stem: str
) -> list[Crop]:
    """Save each crop. The rows of a scan's tile name the scan, and are in its pixels."""
    field_name = field.files[0] if field.scan_origin else field.name
    left, top = field.scan_origin or (0, 0)
    crops = []
    for number, detection in enumerate(detections, start=1):
        file = f"{stem}_{number}.png"
        detection.crop.save(directory / file, compress_level=1)
        crops.append(
            Crop(
                file=file,
                field=field_name,
                x=left + detection.x,
                y=top + detection.y,
                w=detection.w,
                h=detection.h,
                plane=detection.plane,
                cut=detection.is_cut,
                um_per_px=detection.um_per_px,
                size_um=detection.size_um,
                why=detection.debris_reason,
            )
        )
    return crops


def _summarize_field(result: Segmentation, overlay_path: Path) -> FieldSummary:
    return FieldSummary(
        name=result.name,
        planes=result.plane_count,
        grains=len(result.grains),
        debris=len(result.debris),
        at_edge=len(result.edge_objects),
        um_per_px=result.um_per_px,
        overlay=str(overlay_path),
        repeated=len(result.repeated_grains),
        overlaps=list(result.overlaps),
    )


def _write_tables(grains: list[Crop], debris: list[Crop], directory: Path) -> None:
    """Write both tables. That of the grains lacks the last column, `why`."""
    header = [column.name for column in fields(Crop)]
    grain_rows = (astuple(crop)[:-1] for crop in grains)
    (directory / "grains.csv").write_bytes(encode_csv(header[:-1], grain_rows, add_bom=False))
    (directory / "debris.csv").write_bytes(encode_csv(header, map(astuple, debris), add_bom=False))


def _match_field(result: Segmentation, annotations: ImportedBoxes) -> FieldMatches:
    try:
        annotated_boxes = (
            annotations.get_tile_boxes(result.files[0], result.scan_origin, result.size)
            if result.scan_origin
            else annotations.get_objects(result.files, result.size).boxes
        )
    except UnreadableImageError as error:
        raise PollenlabError(
            f"{result.name} cannot be scored: {error}. Give the field as it was annotated."
        ) from error
    # Debris with a low score extends the precision-recall curve below the threshold.
    low_scoring = [item for item in result.debris if item.debris_reason == "low score"]
    detections = [*result.grains, *result.repeated_grains, *low_scoring]
    return match_boxes(
        [detection.corners for detection in detections],
        [detection.score for detection in detections],
        annotated_boxes,
    )
