"""Read the boxes of a COCO file."""

import json
from collections import Counter
from pathlib import Path

from pollenlab.data.annotations.image_index import ImageIndex
from pollenlab.data.annotations.types import (
    AnnotationSet,
    BoxAnnotation,
    enclose_rotated_box,
    make_box,
    peek_text,
    translate_parse_errors,
)
from pollenlab.io import SkippedFile, read_text
from pollenlab.text import format_names, parse_class_name


def read_coco(file: Path, index: ImageIndex) -> AnnotationSet:
    """Return the boxes of `file` on the fields in `index`: none if it is another type of JSON.

    Crowd regions contain many grains. They are skipped, and reported.

    Raises:
        PollenlabError: The file has annotations, but is not valid COCO.
    """
    result = AnnotationSet()
    if '"annotations"' not in peek_text(file):
        return result
    crowd_counts: Counter[str] = Counter()
    with translate_parse_errors(file, "COCO"):
        document = json.loads(read_text(file))
        images = {image["id"]: image for image in document["images"]}
        if len(images) < len(document["images"]):
            raise ValueError("two images have the same id")
        fields = {key: index.find_field(image["file_name"], file) for key, image in images.items()}
        result.covered_fields += fields.values()
        labels = {
            category["id"]: parse_class_name(str(category["name"] or ""))
            for category in document.get("categories", [])
        }
        for number, record in enumerate(document["annotations"], start=1):
            label = labels[record["category_id"]] if labels else ""
            if int(record.get("iscrowd") or 0):
                crowd_counts[label] += 1
                continue
            image, location = images[record["image_id"]], f"{file}, annotation {number}"
            frame = [float(image["width"]), float(image["height"])] if image.get("width") else None
            box = make_box(location, list(map(float, record["bbox"])), frame)
            # CVAT writes the box before its rotation, and the angle as an attribute.
            if isinstance(attributes := record.get("attributes"), dict):
                box = enclose_rotated_box(location, box, float(attributes.get("rotation") or 0))
            result.annotations.append(
                BoxAnnotation(fields[record["image_id"]], box, label, location)
            )
    if crowd_counts:
        by_label = format_names(
            [f"{name}: {count}" for name, count in sorted(crowd_counts.items())]
        )
        summary = f"{crowd_counts.total()} crowd regions ({by_label})"
        result.skipped.append(SkippedFile(str(file), f"its {summary} are not single grains"))
        result.notes.append(f"{summary} of {file} were skipped, because they have iscrowd=1.")
    return result
