"""Read the shapes of a labelme file, which describes one field."""

import json
import math
from collections import defaultdict
from pathlib import Path

from pollenlab.data.annotations.image_index import ImageIndex
from pollenlab.data.annotations.types import (
    AnnotationSet,
    BoxAnnotation,
    make_bounding_box,
    peek_text,
    translate_parse_errors,
)
from pollenlab.io import SkippedFile, read_text
from pollenlab.text import parse_class_name

_SHAPES_WITHOUT_AREA = frozenset({"point", "points", "line", "linestrip"})


def read_labelme(file: Path, index: ImageIndex) -> AnnotationSet:
    """Return a box around each shape of `file`: none if it is another type of JSON.

    Shapes with one label and one `group_id` are parts of one grain. Points and lines are
    skipped, and reported. The field is looked up in `index`.

    Raises:
        PollenlabError: The file has shapes, but is not valid labelme.
    """
    result, text = AnnotationSet(), peek_text(file)
    if '"shapes"' not in text or '"imagePath"' not in text:
        return result
    with translate_parse_errors(file, "labelme"):
        document = json.loads(read_text(file))
        field = index.find_sidecar_field(document["imagePath"], file)
        result.covered_fields.append(field)
        size = [float(document.get(key) or 0) for key in ("imageWidth", "imageHeight")]
        first_numbers: dict[tuple[str, object], int] = {}
        points_by_grain: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
        for number, shape in enumerate(document["shapes"], start=1):
            if (shape_type := shape.get("shape_type")) in _SHAPES_WITHOUT_AREA:
                reason = f"its shape {number} is of type {shape_type}, which has no area"
                result.skipped.append(SkippedFile(str(file), reason))
                continue
            points = [(float(x), float(y)) for x, y in shape["points"]]
            if shape_type == "circle":
                (x, y), radius = points[0], math.dist(*points)
                points = [(x - radius, y - radius), (x + radius, y + radius)]
            label, first_number = parse_class_name(shape["label"]), number
            if (group_id := shape.get("group_id")) is not None:
                first_number = first_numbers.setdefault((label, group_id), number)
            points_by_grain[label, first_number] += points
        for (label, number), points in points_by_grain.items():
            location = f"{file}, shape {number}"
            xs, ys = zip(*points, strict=True)
            box = make_bounding_box(location, xs, ys, size if all(size) else None)
            # labelme applies the EXIF orientation before it shows an image.
            result.annotations.append(BoxAnnotation(field, box, label, location, is_upright=True))
    return result
