"""Classify a sample's crops or fields, and encode them for storage."""

import io
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, TYPE_CHECKING

import numpy as np
from PIL import Image

from pollenlab.data import (
    ImageOrVolume,
    Volume,
    VolumeOptions,
    compute_perceptual_signature,
    encode_ome_tiff,
    hash_pixels,
    make_no_readable_image_error,
    make_thumbnail,
)
from pollenlab.errors import PollenlabError
from pollenlab.honey.db.entry_schema import FieldOverlap
from pollenlab.honey.db.record_cache import PredictionRecord
from pollenlab.honey.samples.overlaps import encode_overlap
from pollenlab.io import SkippedFile
from pollenlab.segmentation import PreviousFieldFinder
from pollenlab.serving import ImageSource, Model, classify_sources, map_inference_batches

if TYPE_CHECKING:
    from pollenlab.segmentation import BoxSource

_MAX_CROP_SIZE_PX, _CROP_JPEG_QUALITY = 640, 96
_MAX_FIELD_SIZE_PX, _FIELD_JPEG_QUALITY = 2000, 85
_MAX_EMBEDDING_VALUE = 6e4
"""Within the range of float16."""


@dataclass(frozen=True, kw_only=True)
class EncodedImage:
    """The image columns of a `GrainRow` or a `FieldRow`."""

    digest: str
    perceptual_signature: bytes
    image_bytes: bytes
    um_per_px: float | None


@dataclass(frozen=True, kw_only=True)
class DetectedObject:
    """A crop, or an object in a field. `GrainRow` describes the attributes."""

    file: str
    image: EncodedImage
    prediction: PredictionRecord | None = None
    box: list[int] | None = None
    size_um: float | None = None
    sharpness: float | None = None
    exclusion_reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class IngestedField:
    """A field with its size in pixels, and its objects. `FieldRow` describes the rest."""

    file: str
    image: EncodedImage
    width: int
    height: int
    objects: list[DetectedObject]
    shared_boxes: list[list[int]] = field(default_factory=list)
    scan_origin: list[int] | None = None
    overlap: FieldOverlap = field(default_factory=FieldOverlap)

    @property
    def has_grains(self) -> bool:
        """Whether any of `objects` is counted."""
        return any(item.exclusion_reason is None for item in self.objects)


@dataclass
class IngestionBuffer:
    """Classified images in a temporary file, so that memory use is flat and the insert is short.

    Attributes:
        spool: An empty binary file, open for reading and writing.
        digests: The pixel digest of each buffered crop or field.
        skipped: The files that could not be read.
        detector: The name of the detector or box file that located the grains of its fields.
        is_detector_requested: Whether the caller chose `detector`, and not the champion.
    """

    spool: IO[bytes]
    digests: list[str] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    detector: str | None = None
    is_detector_requested: bool = False

    def add_objects(self, items: Iterable[DetectedObject | IngestedField | SkippedFile]) -> None:
        """Consume `items`. Raise `PollenlabError` if the buffer then holds no readable image."""
        for item in items:
            if isinstance(item, SkippedFile):
                self.skipped.append(item)
            else:
                pickle.dump(item, self.spool)
                self.digests.append(item.image.digest)
        if not self.digests:
            raise make_no_readable_image_error(self.skipped)

    def __iter__(self) -> Iterator[DetectedObject | IngestedField]:
        self.spool.seek(0)
        return (pickle.load(self.spool) for _ in self.digests)


def classify_crops(
    model: Model,
    sources: Sequence[ImageSource],
    volume_options: VolumeOptions,
    um_per_px: float | None,
) -> Iterator[DetectedObject | SkippedFile]:
    """Classify one grain in each of `sources`. `um_per_px` overrides their metadata.

    Raises:
        PollenlabError: If the sources are whole fields.
    """
    if model.metadata.dimensions == 2:
        from pollenlab.segmentation import check_crops

        check_crops(sources)
    classify_batch = partial(_classify_batch, model)
    return classify_sources(model, sources, classify_batch, volume_options, um_per_px)


def classify_fields(
    model: Model,
    sources: Sequence[ImageSource],
    um_per_px: float | None,
    box_source: BoxSource,
    find_previous_fields: PreviousFieldFinder | None = None,
) -> Iterator[IngestedField | SkippedFile]:
    """Detect and classify the grains in each of `sources`. `um_per_px` overrides their metadata.

    Grains of the fields that `find_previous_fields` returns are not counted again.

    Raises:
        PollenlabError: If `model` is for 3D stacks, or the sources are crops of single grains.
    """
    from pollenlab.segmentation import check_fields, segment_fields

    if model.metadata.dimensions == 3:
        raise PollenlabError(
            "This model classifies 3D stacks of single grains, not whole fields.",
            parameter="fields",
        )
    results = segment_fields(
        sources,
        um_per_px,
        model.read_value_ranges(),
        box_source.detector,
        imported_boxes=box_source.box_provider,
        find_previous_fields=find_previous_fields,
    )
    check_fields(sources)
    for result in results:
        if isinstance(result, SkippedFile):
            yield result
            continue
        crops = [(result.name, grain.crop, result.um_per_px) for grain in result.grains]
        objects = list(map_inference_batches(model, partial(_classify_batch, model), crops))
        objects += [
            DetectedObject(file=result.name, image=encode_crop(debris.crop, result.um_per_px))
            for debris in result.debris
        ]
        yield IngestedField(
            file=result.name,
            image=EncodedImage(
                digest=result.digest,
                perceptual_signature=compute_perceptual_signature(result.image),
                image_bytes=_encode_image(result.image, _MAX_FIELD_SIZE_PX, _FIELD_JPEG_QUALITY),
                um_per_px=result.um_per_px,
            ),
            width=result.size[0],
            height=result.size[1],
            shared_boxes=[item.box for item in (*result.repeated_grains, *result.edge_objects)],
            scan_origin=list(result.scan_origin) if result.scan_origin else None,
            overlap=encode_overlap(result),
            objects=[
                replace(
                    item,
                    box=detection.box,
                    size_um=detection.size_um,
                    sharpness=detection.sharpness,
                    exclusion_reason=detection.debris_reason,
                )
                for item, detection in zip(objects, (*result.grains, *result.debris), strict=True)
            ],
        )


def predict_grains(
    model: Model,
    images: Sequence[ImageOrVolume],
    scales: Sequence[float | None],
    digests: Sequence[str],
) -> list[PredictionRecord]:
    """Classify a non-empty batch, given the micrometres per pixel and the digest of each image."""
    output = model.classify(images, scales)
    thumbnails = np.array([make_thumbnail(image) for image in images])
    in_training_set = model.match_training_grains(digests, thumbnails)
    margins = model.compute_margins(output.inlier_scores)
    confidences = output.domain_confidence
    embeddings = output.embeddings.clip(-_MAX_EMBEDDING_VALUE, _MAX_EMBEDDING_VALUE)
    return [
        PredictionRecord(
            margin=float(margins[row]),
            domain_confidence=1.0 if confidences is None else float(confidences[row]),
            in_training_set=bool(in_training_set[row]),
            probabilities=output.probabilities[row].astype(np.float32).tobytes(),
            embedding=embeddings[row].astype(np.float16).tobytes(),
        )
        for row in range(len(images))
    ]


def encode_crop(image: ImageOrVolume, um_per_px: float | None) -> EncodedImage:
    """Encode one grain. A large image is downscaled, and `um_per_px` is adjusted to match."""
    downscale = 1 if isinstance(image, Volume) else max(1, max(image.size) / _MAX_CROP_SIZE_PX)
    return EncodedImage(
        digest=hash_pixels(image),
        perceptual_signature=compute_perceptual_signature(image),
        image_bytes=_encode_image(image, _MAX_CROP_SIZE_PX, _CROP_JPEG_QUALITY),
        um_per_px=None if um_per_px is None else um_per_px * downscale,
    )


def _classify_batch(
    model: Model, batch: Sequence[tuple[str, ImageOrVolume, float | None]]
) -> list[DetectedObject]:
    """Classify tuples of file name, image and micrometres per pixel."""
    if not batch:
        return []
    files, images, scales = zip(*batch, strict=True)
    encoded_images = list(map(encode_crop, images, scales, strict=True))
    predictions = predict_grains(model, images, scales, [image.digest for image in encoded_images])
    return [
        DetectedObject(file=file, image=image, prediction=prediction)
        for file, image, prediction in zip(files, encoded_images, predictions, strict=True)
    ]


def _encode_image(image: ImageOrVolume, max_size_px: int, jpeg_quality: int) -> bytes:
    if isinstance(image, Volume):
        return encode_ome_tiff(image)
    if max(image.size) > max_size_px:
        image = image.copy()
        image.thumbnail((max_size_px, max_size_px), Image.Resampling.BICUBIC)
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=jpeg_quality, subsampling=0)
    return stream.getvalue()
