"""A few training images of each taxon, which the review page shows for comparison."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from pollenlab.data import Grain, encode_square_thumbnail
from pollenlab.serving.embedding_store import compute_rank_in_class
from pollenlab.system import map_batches

REFERENCES_FILE_NAME = "references.zip"

_INDEX_NAME = "taxa.json"
_IMAGES_PER_TAXON = 3


@dataclass(frozen=True)
class ReferenceImages:
    """Thumbnails of training grains.

    Attributes:
        images_by_taxon: The contents of small JPEG files.
    """

    images_by_taxon: Mapping[str, Sequence[bytes]]

    @classmethod
    def from_grains(cls, grains: Sequence[Grain]) -> Self:
        """Encode the first few `grains` of each taxon."""

        def encode_batch(batch: Sequence[Grain]) -> list[bytes]:
            return [encode_square_thumbnail(grain.read_image_or_volume()) for grain in batch]

        ranks = compute_rank_in_class(np.array([grain.label for grain in grains]))
        selected_grains = list(compress(grains, ranks < _IMAGES_PER_TAXON))
        jpegs = chain.from_iterable(map_batches(encode_batch, selected_grains, "Examples"))
        images_by_taxon: dict[str, list[bytes]] = {}
        for grain, jpeg in zip(selected_grains, jpegs, strict=True):
            images_by_taxon.setdefault(grain.label, []).append(jpeg)
        return cls(images_by_taxon)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the images of the model in `directory`."""
        content = (directory / REFERENCES_FILE_NAME).read_bytes()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            index = json.loads(archive.read(_INDEX_NAME))
            return cls({taxon: list(map(archive.read, names)) for taxon, names in index.items()})

    def save(self, directory: Path) -> None:
        """Write the images to the model in `directory`."""
        index = {}
        with zipfile.ZipFile(directory / REFERENCES_FILE_NAME, "w") as archive:
            for taxon_index, (taxon, jpegs) in enumerate(self.images_by_taxon.items()):
                index[taxon] = [f"{taxon_index}-{number}.jpg" for number in range(len(jpegs))]
                for name, jpeg in zip(index[taxon], jpegs, strict=True):
                    archive.writestr(name, jpeg)
            archive.writestr(_INDEX_NAME, json.dumps(index))

    def to_redacted(self, include_images: bool) -> ReferenceImages:
        """Return no images or, with `include_images`, the images without their comments."""
        if not include_images:
            return ReferenceImages({})
        items = self.images_by_taxon.items()
        return ReferenceImages({taxon: list(map(_remove_comment, jpegs)) for taxon, jpegs in items})


def _remove_comment(jpeg: bytes) -> bytes:
    """Remove the comment, in which cameras store names and paths, and which Pillow copies."""
    with Image.open(io.BytesIO(jpeg)) as image:
        if not image.info.pop("comment", None):
            return jpeg
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality="keep")
    return stream.getvalue()
