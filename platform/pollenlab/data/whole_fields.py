"""Find whole fields among images that were given as crops of single grains."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from PIL import Image

from pollenlab.data.dataset import Dataset, Grain
from pollenlab.data.grain_image import ImageOrVolume, convert_to_image
from pollenlab.data.image_content import (
    MIN_FIELD_SIZE,
    ContentKind,
    classify_content,
    classify_image_kind,
    has_one_central_object,
)
from pollenlab.data.volumes import Volume
from pollenlab.errors import PollenlabError
from pollenlab.text import format_names

_MIN_REDUCED_FIELD_SIZE = 160
"""Fields that were scaled down for a network still have this many pixels on the longer side."""
_DATASET_SAMPLE_SIZE, _CLASS_SAMPLE_SIZE = 24, 8
_OUTLIER_SIZE_RATIO = 2
_MIN_FRAME_COUNT = 3


@dataclass(frozen=True)
class ImageKind:
    """An image's content kind, or None if inconclusive, and the size by which it is grouped."""

    kind: ContentKind | None
    size: tuple[int, int] | None = None


def detect_image_kind(image: ImageOrVolume) -> ImageKind:
    """Return the kind of `image`. A stack, or an image smaller than a camera's, is a crop."""
    if isinstance(image, Volume) or max(image.size) < MIN_FIELD_SIZE:
        return ImageKind("crop")
    return ImageKind(_classify_image(image), image.size)


def select_field_kinds(kinds: Sequence[ImageKind]) -> set[ImageKind]:
    """Return those of `kinds`, one for each image of a sample, that are whole fields.

    If the content is inconclusive, the majority among the images of the same size is used.
    """
    counts = Counter(kinds)
    selected = {image for image in counts if image.kind == "field"}
    for image in counts:
        if image.kind is None and image.size:
            field_count = counts[ImageKind("field", image.size)]
            is_frame = field_count or _are_camera_frames([image.size] * counts[image])
            if is_frame and field_count + counts[image] >= counts[ImageKind("crop", image.size)]:
                selected.add(image)
    return selected


def check_single_grains(dataset: Dataset) -> None:
    """Raise `PollenlabError` if `dataset`, one class or one unusually large image shows fields.

    Only a sample of the images is decoded. Grains that were cut out by boxes are not checked.
    """
    grains = [grain for grain in dataset.grains if grain.box is None]
    grains.sort(key=lambda grain: (max(grain.size), grain.id))
    kinds: dict[str, ContentKind | None] = {}

    def classify(grain: Grain) -> ContentKind | None:
        if grain.id not in kinds:
            kinds[grain.id] = _classify_grain(grain)
        return kinds[grain.id]

    def find_fields(sample: Sequence[Grain], min_count: int) -> list[Grain]:
        """Return the fields in `sample`, if it has `min_count` of them and no more crops."""
        are_frames = _are_camera_frames([grain.size for grain in sample])
        field_kinds = ("field", None) if are_frames else ("field",)
        field_grains = [grain for grain in sample if classify(grain) in field_kinds]
        crop_count = sum(classify(grain) == "crop" for grain in sample)
        return field_grains if len(field_grains) >= max(min_count, crop_count) else []

    sample = _sample_evenly(grains, _DATASET_SAMPLE_SIZE)
    fields = find_fields(sample, max(1, len(sample) // 4))
    grains_by_label = defaultdict(list)
    for grain in grains:
        grains_by_label[grain.label].append(grain)
    for class_grains in grains_by_label.values():
        large_grains = [grain for grain in class_grains if max(grain.size) >= MIN_FIELD_SIZE]
        if fields or not large_grains:
            continue
        if max(large_grains[-1].size) >= _OUTLIER_SIZE_RATIO * median(
            max(grain.size) for grain in class_grains
        ):
            fields = find_fields(large_grains[-1:], 1)
        # Most classes of large_grains crops are decided by two images.
        if not fields and any(
            classify(grain) != "crop" for grain in _sample_evenly(large_grains, 2)
        ):
            fields = find_fields(
                _sample_evenly(large_grains, _CLASS_SAMPLE_SIZE), min(2, len(class_grains))
            )
    if fields:
        raise PollenlabError(
            f"{dataset.source} holds whole fields, not crops of single grains: "
            f"{format_names([str(grain.path) for grain in fields], 3)}. "
            "Build a library from them, or give a file of boxes (a table, COCO, YOLO, Pascal VOC "
            "or labelme).",
            operation="library",
        )


def _are_camera_frames(sizes: Sequence[tuple[int, int]]) -> bool:
    """Return whether all have one large_grains, oblong size. Crops vary in size, or are square."""
    (width, height), *other_sizes = set(sizes) or {(0, 0)}
    is_frame = width != height and max(width, height) >= MIN_FIELD_SIZE
    return is_frame and not other_sizes and len(sizes) >= _MIN_FRAME_COUNT


def _sample_evenly(grains: Sequence[Grain], count: int) -> list[Grain]:
    """Return up to `count` of `grains` at even steps, with the first and the last."""
    if len(grains) <= count:
        return list(grains)
    return [grains[step * (len(grains) - 1) // (count - 1)] for step in range(count)]


def _classify_grain(grain: Grain) -> ContentKind | None:
    if max(grain.size) < _MIN_REDUCED_FIELD_SIZE:
        return "crop"
    return _classify_image(convert_to_image(grain.read_image_or_volume()))


def _classify_image(image: Image.Image) -> ContentKind | None:
    """Return the kind of `image`. A camera frame with one central grain counts as a crop."""
    kind = (
        classify_image_kind(image) if max(image.size) >= MIN_FIELD_SIZE else classify_content(image)
    )
    return "crop" if kind == "crop" or has_one_central_object(image) else kind
