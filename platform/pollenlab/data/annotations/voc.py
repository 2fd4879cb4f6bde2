"""Read the boxes of a Pascal VOC file, which describes one field."""

import math
from pathlib import Path
from xml.etree import ElementTree

from pollenlab.data.annotations.image_index import ImageIndex
from pollenlab.data.annotations.types import (
    AnnotationBox,
    AnnotationSet,
    BoxAnnotation,
    enclose_rotated_box,
    make_bounding_box,
    make_box,
    peek_text,
    translate_parse_errors,
)
from pollenlab.io import SkippedFile, read_text
from pollenlab.text import parse_class_name


def read_voc(file: Path, index: ImageIndex) -> AnnotationSet:
    """Return the boxes of `file` on a field in `index`: none if it is another type of XML.

    Raises:
        PollenlabError: The file has an `annotation` element, but is not valid Pascal VOC.
    """
    result, text = AnnotationSet(), peek_text(file)
    if "<annotation>" not in text and "<annotation " not in text:
        return result
    with translate_parse_errors(file, "Pascal VOC"):
        root = ElementTree.fromstring(read_text(file).strip())
        if root.tag != "annotation":
            return result
        field = index.find_sidecar_field(root.findtext("filename", "").strip(), file)
        result.covered_fields.append(field)
        # labelImg writes a size of 0 for an image whose header it cannot read.
        size = [float(root.findtext(f"size/{tag}") or 0) for tag in ("width", "height")]
        for number, element in enumerate(root.findall("object"), start=1):
            location = f"{file}, object {number}"
            if (box := _parse_box(element, location, size if all(size) else None)) is None:
                result.skipped.append(SkippedFile(str(file), f"its object {number} has no bndbox"))
                continue
            label = parse_class_name(element.findtext("name", ""))
            result.annotations.append(BoxAnnotation(field, box, label, location))
    return result


def _parse_box(
    element: ElementTree.Element, location: str, frame: list[float] | None
) -> AnnotationBox | None:
    """Return the enclosing box of a `bndbox` with CVAT's rotation, or roLabelImg's `robndbox`."""
    if (bounds := element.find("bndbox")) is not None:
        xs = [_get_coordinate(bounds, tag) for tag in ("xmin", "xmax")]
        ys = [_get_coordinate(bounds, tag) for tag in ("ymin", "ymax")]
        degrees = float(element.findtext("attributes/attribute[name='rotation']/value") or 0)
        return enclose_rotated_box(location, make_bounding_box(location, xs, ys, frame), degrees)
    if (bounds := element.find("robndbox")) is not None:
        x, y, w, h, radians = (_get_coordinate(bounds, t) for t in ("cx", "cy", "w", "h", "angle"))
        box = make_box(location, [x - w / 2, y - h / 2, w, h], frame)
        return enclose_rotated_box(location, box, math.degrees(radians))
    return None


def _get_coordinate(bounds: ElementTree.Element, tag: str) -> float:
    if not (text := bounds.findtext(tag)):
        raise KeyError(tag)
    return float(text)
