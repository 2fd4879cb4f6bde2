"""Read the shapes of CVAT's native `annotations.xml`, which describes many fields."""

import math
from collections import defaultdict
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
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile, read_text
from pollenlab.text import parse_class_name


def read_cvat(file: Path, index: ImageIndex) -> AnnotationSet:
    """Return a box around each shape of `file`: none if it is another type of XML.

    Shapes of one label and `group_id` are one grain. Points and lines are skipped, and reported.
    The fields are looked up in `index`.

    Raises:
        PollenlabError: The file is malformed, has video tracks, or has only shapes without area.
    """
    result, text = AnnotationSet(), peek_text(file)
    if "<annotations>" not in text or ("<image " not in text and "<track " not in text):
        return result
    with translate_parse_errors(file, "CVAT XML"):
        root = ElementTree.fromstring(read_text(file).strip())
        if root.tag != "annotations":
            return result
        if root.find("track") is not None:
            raise PollenlabError(
                f"{file} has CVAT video tracks, which are not read. Export it as 'CVAT for images'."
            )
        for image in root.findall("image"):
            result.extend(_read_image_element(image, file, index))
    if result:
        result.check_has_boxes()
    return result


def _read_image_element(image: ElementTree.Element, file: Path, index: ImageIndex) -> AnnotationSet:
    name, subset = image.attrib["name"], image.get("subset", "")
    # A project's images lie under images/SUBSET, and their names may recur in another subset.
    is_in_subset = subset and not (file.parent / name).is_file()
    field = index.find_field(f"{subset}/{name}" if is_in_subset else name, file)
    result = AnnotationSet(covered_fields=[field])
    size = [float(image.get(key) or 0) for key in ("width", "height")]
    first_locations: dict[tuple[str, str], str] = {}
    boxes_by_grain: dict[tuple[str, str], list[AnnotationBox]] = defaultdict(list)
    for number, shape in enumerate(image, start=1):
        if shape.tag == "tag":
            continue  # A label of the whole image.
        location = f"{file}, {name}, shape {number}"
        if (box := _parse_shape(shape, location)) is None:
            reason = f"its shape {number} of {name} is of type {shape.tag}, which gives no box"
            result.skipped.append(SkippedFile(str(file), reason))
            continue
        label = parse_class_name(shape.get("label", ""))
        if (group_id := shape.get("group_id", "0")) != "0":
            location = first_locations.setdefault((label, group_id), location)
        boxes_by_grain[label, location].append(box)
    for (label, location), boxes in boxes_by_grain.items():
        xs = [x for box in boxes for x in (box.x, box.x + box.w)]
        ys = [y for box in boxes for y in (box.y, box.y + box.h)]
        union = make_bounding_box(location, xs, ys, size if all(size) else None)
        result.annotations.append(BoxAnnotation(field, union, label, location, subset_name=subset))
    return result


def _parse_shape(shape: ElementTree.Element, location: str) -> AnnotationBox | None:
    """Return the enclosing box of `shape` in pixels, or None if it has no area."""

    def get_values(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    degrees = float(shape.get("rotation") or 0)
    match shape.tag:
        case "box":
            xs, ys = get_values("xtl", "xbr"), get_values("ytl", "ybr")
            return enclose_rotated_box(location, make_bounding_box(location, xs, ys, None), degrees)
        case "ellipse":
            x, y, radius_x, radius_y = get_values("cx", "cy", "rx", "ry")
            cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            dx = math.hypot(radius_x * cosine, radius_y * sine)
            dy = math.hypot(radius_x * sine, radius_y * cosine)
            return make_box(location, [x - dx, y - dy, 2 * dx, 2 * dy], None)
        case "polygon":
            points = [point.split(",") for point in shape.attrib["points"].split(";")]
            xs, ys = [float(x) for x, _ in points], [float(y) for _, y in points]
            return make_bounding_box(location, xs, ys, None)
        case "mask":
            return make_box(location, get_values("left", "top", "width", "height"), None)
    return None
