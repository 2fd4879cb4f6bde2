"""Write segmented fields as one dataset that is both COCO and YOLO."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from pollenlab.segmentation.results import Detection, Segmentation

COCO_FILE_NAME = "coco.json"
YOLO_FILE_NAME = "data.yaml"

_CLASS_NAME = "pollen"
_YOLO_CONFIG = f"train: images\nval: images\nnames:\n  0: {_CLASS_NAME}\n"
_JPEG_QUALITY = 95
_MAX_STEM_LENGTH = 50


class BoxDatasetWriter:
    """Writes `images`, `labels`, the YOLO configuration and the COCO file to one directory.

    Each field is copied, because its source may be a stack, an upload or a file of over 8 bits.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._images: list[dict[str, object]] = []
        self._annotations: list[dict[str, object]] = []
        for name in ("images", "labels"):
            (directory / name).mkdir()

    def add_field(self, field: Segmentation, grains: Sequence[Detection], stem: str) -> None:
        """Write the image of `field` and the YOLO labels of `grains`, under a unique `stem`."""
        (width, height), image_file = field.size, f"images/{stem}.jpg"
        # An EXIF orientation of the source must not be applied to the upright copy.
        field.image.save(
            self._directory / image_file, quality=_JPEG_QUALITY, subsampling=0, exif=b""
        )
        image_id = len(self._images) + 1
        self._images.append(
            {"id": image_id, "file_name": image_file, "width": width, "height": height}
        )
        lines = []
        for grain in grains:
            # In a tile of a scan, a grain on a seam extends beyond the image.
            x, y = max(grain.x, 0), max(grain.y, 0)
            w, h = min(grain.x + grain.w, width) - x, min(grain.y + grain.h, height) - y
            fractions = (x + w / 2) / width, (y + h / 2) / height, w / width, h / height
            lines.append(f"0 {' '.join(f'{fraction:.9f}' for fraction in fractions)}\n")
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image_id,
                    "category_id": 1,
                    "bbox": [x, y, w, h],
                    "area": w * h,
                    "iscrowd": 0,
                    "score": round(grain.score, 4),
                }
            )
        (self._directory / "labels" / f"{stem}.txt").write_text("".join(lines), encoding="utf-8")

    def write_indexes(self) -> None:
        """Write the COCO file and the YOLO configuration. Call it after the last field."""
        document = {
            "images": self._images,
            "annotations": self._annotations,
            "categories": [{"id": 1, "name": _CLASS_NAME}],
        }
        (self._directory / COCO_FILE_NAME).write_text(json.dumps(document), encoding="utf-8")
        (self._directory / YOLO_FILE_NAME).write_text(_YOLO_CONFIG, encoding="utf-8")


def make_portable_stem(name: str) -> str:
    """Return the stem of the path `name`, shortened and limited to portable characters."""
    stem = re.split(r"[/\\]", name)[-1].rsplit(".", 1)[0]
    return re.sub(r"[^\w()]+", "-", stem)[:_MAX_STEM_LENGTH].strip("-") or "field"
