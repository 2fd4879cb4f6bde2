"""Readers of box annotations on whole fields: tables, COCO, YOLO, Pascal VOC, CVAT and labelme."""

from pollenlab.data.annotations.reader import (
    find_annotations,
    find_dataset_boxes,
    read_annotations,
)
from pollenlab.data.annotations.types import AnnotationBox, AnnotationSet, BoxAnnotation

__all__ = [
    "AnnotationBox",
    "AnnotationSet",
    "BoxAnnotation",
    "find_annotations",
    "find_dataset_boxes",
    "read_annotations",
]
