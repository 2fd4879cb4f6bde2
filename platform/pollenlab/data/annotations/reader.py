"""Choose the reader for an annotation file or directory."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pollenlab.data.annotations import yolo
from pollenlab.data.annotations.coco import read_coco
from pollenlab.data.annotations.crop_detection import are_annotated_crops
from pollenlab.data.annotations.cvat import read_cvat
from pollenlab.data.annotations.duplicates import merge_duplicates
from pollenlab.data.annotations.image_index import ImageIndex
from pollenlab.data.annotations.labelme import read_labelme
from pollenlab.data.annotations.orientation import orient_annotations
from pollenlab.data.annotations.table import read_box_table
from pollenlab.data.annotations.types import AnnotationSet
from pollenlab.data.annotations.voc import read_voc
from pollenlab.errors import PollenlabError
from pollenlab.io import (
    TABLE_SUFFIXES,
    SkippedFile,
    check_path_exists,
    is_image,
    iterate_files,
    list_directory,
)

_COLLECTION_SUFFIXES = (".json", ".csv", ".tsv", ".xlsx")


def read_annotations(path: Path) -> AnnotationSet:
    """Return the boxes of an annotation file or directory, as `find_annotations` does.

    Raises:
        PollenlabError: `path` does not exist, contains no boxes, or has a malformed file.
    """
    check_path_exists(path)
    if result := find_annotations(path):
        result.check_has_boxes()
        return result
    raise PollenlabError(
        f"{path} contains no boxes. Specify a table with the columns file, x, y, w and h, a "
        "COCO .json file, a CVAT .xml file, or a directory of YOLO, Pascal VOC or labelme files."
    )


def find_annotations(path: Path) -> AnnotationSet:
    """Return the boxes of the file or directory `path`, in the coordinates of upright fields.

    The result is empty if `path` is something else. For a directory, `skipped` also names each
    image that no annotation file covers.

    Raises:
        PollenlabError: A file is malformed, the orientation of its boxes is ambiguous, or two
            files contradict each other.
    """
    if path.suffix.lower() in yolo.YAML_SUFFIXES or path.name.lower() in yolo.NAME_FILES:
        return _postprocess_annotations(yolo.read_yolo(path.parent, path), path.parent)
    if not path.is_dir():
        index = ImageIndex(path.parent)
        return _postprocess_annotations(
            _read_collection(path, index) or _read_sidecar(path, index), None
        )
    return _postprocess_annotations(_read_collections(path) or _read_sidecars(path), path)


def find_dataset_boxes(root: Path, may_be_classes: bool) -> AnnotationSet:
    """Return the boxes under `root`, or none if its images are crops in class directories.

    `may_be_classes` means that the images lie in several directories, which may be classes of
    crops or slides of fields. The result and the errors are those of `find_annotations`.
    """
    image_count = sum(map(is_image, iterate_files(root)))
    if result := (
        _read_collections_of_fields(root, image_count)
        if may_be_classes
        else _read_collections(root)
    ):
        return _postprocess_annotations(result, root)
    result = _read_sidecars(root)
    boxes = [box for box in result.annotations if box.field.is_file()]
    if (may_be_classes and not boxes) or are_annotated_crops(boxes, image_count):
        return AnnotationSet()
    if may_be_classes and all(box.label.startswith(yolo.UNNAMED_CLASS_PREFIX) for box in boxes):
        raise PollenlabError(
            f"The boxes in {root} have class numbers without names, and its directories may be "
            "taxa or slides. Add a classes.txt with a name on each line."
        )
    return _postprocess_annotations(result, root)


def _read_collections_of_fields(root: Path, image_count: int) -> AnnotationSet:
    """Read the collections in `root` only if they cover half its images, with several boxes on one.

    Beside class directories, a table may be unrelated, or only record where crops were cut.
    """
    with suppress(PollenlabError):
        result = _read_collections(root)
        box_counts = Counter(box.field for box in result.annotations if box.field.is_file())
        if max(box_counts.values(), default=0) > 1 and 2 * len(box_counts) >= image_count:
            return result
    return AnnotationSet()


def _read_collections(root: Path) -> AnnotationSet:
    """Read the tables and COCO files in `root` or, if it has none, in its `annotations`."""
    result, index = AnnotationSet(), ImageIndex(root)
    subdirectories = [
        d for d in list_directory(root) if d.name.lower() == "annotations" and d.is_dir()
    ]
    for directory in (root, *subdirectories):
        for file in list_directory(directory):
            if file.suffix.lower() in _COLLECTION_SUFFIXES and file.is_file():
                result.extend(_read_collection(file, index))
        if result:
            break
    return result


def _read_sidecars(root: Path) -> AnnotationSet:
    """Read the YOLO, Pascal VOC, CVAT and labelme files at any depth of `root`."""
    result = yolo.read_yolo(root)
    yolo_fields, index = set(result.covered_fields), ImageIndex(root)
    for file in iterate_files(root):
        sidecar = _read_sidecar(file, index)
        if yolo_fields.isdisjoint(sidecar.covered_fields):
            result.extend(sidecar)
        else:
            result.skipped.append(SkippedFile(str(file), "its field also has a YOLO label file"))
    return result


def _read_collection(file: Path, index: ImageIndex) -> AnnotationSet:
    if file.suffix.lower() == ".json":
        return _set_source(read_coco(file, index), file)
    if file.suffix.lower() in TABLE_SUFFIXES:
        return _set_source(read_box_table(file, index), file)
    return AnnotationSet()


def _read_sidecar(file: Path, index: ImageIndex) -> AnnotationSet:
    result = AnnotationSet()
    readers = {".xml": [read_voc, read_cvat], ".json": [read_labelme]}
    for reader in readers.get(file.suffix.lower(), []):
        result.extend(reader(file, index))
    return _set_source(result, file)


def _set_source(result: AnnotationSet, file: Path) -> AnnotationSet:
    return replace(result, annotations=[replace(box, source=file) for box in result.annotations])


def _postprocess_annotations(result: AnnotationSet, directory: Path | None) -> AnnotationSet:
    """Orient and deduplicate the boxes, and report unannotated images under `directory`."""
    if not result:
        return result
    result.annotations, notes = orient_annotations(result.annotations)
    result.annotations, duplicate_notes = merge_duplicates(result.annotations)
    result.notes += [*notes, *duplicate_notes]
    if directory:
        covered = {field.resolve() for field in set(result.covered_fields)}
        result.skipped += [
            SkippedFile(str(image), "no annotation file gives boxes for this image")
            for image in filter(is_image, iterate_files(directory))
            if image.resolve() not in covered
        ]
    return result
