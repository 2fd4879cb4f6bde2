"""Detect duplicate images: copied, re-encoded, resized, mirrored or rotated by right angles."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray, PixelArray
from pollenlab.data.grain_image import ImageOrVolume, convert_to_image
from pollenlab.data.volumes import Volume

_THUMBNAIL_SIZE = 40
# The thresholds are correlations of Laplacians. In POLLEN73S, two focal planes of one grain
# reach 0.90.
_MIN_DUPLICATE_CORRELATION = 0.92
# Distinct grains that were rotated by one angle share their filled corners, but not their centre.
_MIN_CENTER_CORRELATION, _CENTER_RADIUS = 0.8, 10
_MIN_REENCODED_CORRELATION = 0.97
_CANDIDATE_COUNT = 8
_CHUNK_SIZE = 256


def hash_pixels(image: ImageOrVolume) -> str:
    """Return the grain id of `image`: a hash of its size and pixels, independent of the format."""
    size = image.voxels.shape if isinstance(image, Volume) else image.size
    pixels = image.voxels if isinstance(image, Volume) else image
    return hashlib.sha256(repr(size).encode() + pixels.tobytes()).hexdigest()[:32]


def make_thumbnail(image: ImageOrVolume) -> PixelArray:
    """Return a contrast-normalised greyscale array of shape (40, 40), robust to re-encoding."""
    if isinstance(image, Volume):
        image = Image.fromarray(image.blend_sharpest_planes())
    size = _THUMBNAIL_SIZE, _THUMBNAIL_SIZE
    gray = np.asarray(image.convert("F").resize(size, Image.Resampling.BILINEAR))
    return np.asarray((gray - gray.min()) * (255 / (np.ptp(gray) + 1e-6)) + 0.5, np.uint8)


def compute_perceptual_signature(image: ImageOrVolume) -> bytes:
    """Return the bytes of the thumbnail of `image`, followed by its mean RGB colour."""
    mean_color = convert_to_image(image).resize((1, 1), Image.Resampling.BOX)
    return make_thumbnail(image).tobytes() + mean_color.tobytes()


class DuplicateFilter:
    """A set of images that rejects exact and re-encoded duplicates.

    Args:
        known_images: The pixel hash and the perceptual signature of each initial image.
    """

    def __init__(self, known_images: Iterable[tuple[str, bytes]]) -> None:
        self._digests: set[str] = set()
        self._laplacians_by_color: dict[tuple[int, ...], list[FloatArray]] = defaultdict(list)
        for digest, signature in known_images:
            self.add_if_new(digest, signature)

    def add_if_new(self, digest: str, signature: bytes) -> bool:
        """Add an image unless it is a duplicate, and return whether it was added.

        Args:
            digest: The result of `hash_pixels`.
            signature: The result of `compute_perceptual_signature`.
        """
        thumbnail, mean_color = np.frombuffer(signature[:-3], np.uint8), tuple(signature[-3:])
        laplacian = _compute_laplacians(thumbnail.reshape(1, _THUMBNAIL_SIZE, -1)).ravel()
        similar_colors = product(*((level - 1, level, level + 1) for level in mean_color))
        correlations = (
            laplacian @ candidate
            for color in similar_colors
            for candidate in self._laplacians_by_color.get(color, ())
        )
        if digest in self._digests or any(c > _MIN_REENCODED_CORRELATION for c in correlations):
            return False
        self._digests.add(digest)
        self._laplacians_by_color[mean_color].append(laplacian)
        return True


class DuplicateIndex:
    """A thread-safe search index for near duplicates.

    Args:
        thumbnails: Results of `make_thumbnail`, of shape (count, 40, 40).
    """

    def __init__(self, thumbnails: PixelArray) -> None:
        self._laplacians = _compute_laplacians(thumbnails)
        self._keys = _compute_invariant_keys(self._laplacians)

    def find_matches(self, thumbnails: PixelArray) -> list[tuple[int, int]]:
        """Return each duplicate as a pair of indices: into `thumbnails`, and into the index."""
        count = min(_CANDIDATE_COUNT, len(self._laplacians))
        pairs: list[tuple[int, int]] = []
        for start in range(0, len(thumbnails), _CHUNK_SIZE):
            queries = _compute_laplacians(thumbnails[start : start + _CHUNK_SIZE])
            similarities = _compute_invariant_keys(queries) @ self._keys.T
            candidates = np.argpartition(similarities, -count)[:, -count:]
            transformed = _apply_dihedral_transforms(queries)
            correlations = np.einsum("tnyx,nkyx->tnk", transformed, self._laplacians[candidates])
            is_similar = correlations.max(axis=0) > _MIN_DUPLICATE_CORRELATION
            for row, column in np.argwhere(is_similar).tolist():
                aligned_query = transformed[correlations[:, row, column].argmax(), row]
                candidate = int(candidates[row, column])
                if _have_matching_centers(aligned_query, self._laplacians[candidate]):
                    pairs.append((start + row, candidate))
        return pairs


def find_duplicate_pairs(first: PixelArray, second: PixelArray) -> list[tuple[int, int]]:
    """Return the index pairs of duplicates between the thumbnails `first` and `second`."""
    return DuplicateIndex(second).find_matches(first)


def _have_matching_centers(first: FloatArray, second: FloatArray) -> bool:
    offsets = np.arange(len(first)) - (len(first) - 1) / 2
    center_mask = np.hypot(offsets, offsets[:, None]) < _CENTER_RADIUS
    first, second = first[center_mask], second[center_mask]
    threshold = _MIN_CENTER_CORRELATION * np.linalg.norm(first) * np.linalg.norm(second)
    return bool(first @ second >= threshold)


def _compute_laplacians(thumbnails: PixelArray) -> FloatArray:
    """Return Laplacians of unit norm. Raw grey values would correlate for any two round grains."""
    values = thumbnails.astype(np.float32)
    laplacians = (
        4 * values[:, 1:-1, 1:-1]
        - values[:, :-2, 1:-1]
        - values[:, 2:, 1:-1]
        - values[:, 1:-1, :-2]
        - values[:, 1:-1, 2:]
    )
    return np.asarray(laplacians / (np.linalg.norm(laplacians, axis=(1, 2), keepdims=True) + 1e-6))


def _apply_dihedral_transforms(images: FloatArray) -> FloatArray:
    """Return the eight rotations and reflections of `images`, along a new first axis."""
    variants = images, images[:, ::-1]
    return np.stack([np.rot90(variant, k, (1, 2)) for variant in variants for k in range(4)])


def _compute_invariant_keys(images: FloatArray) -> FloatArray:
    """Return a short unit vector for each image that no dihedral transform changes."""
    rows, columns = np.triu_indices(images.shape[1] // 2)
    orbits = np.sort(_apply_dihedral_transforms(images)[:, :, rows, columns], axis=0)
    keys = np.concatenate(orbits[[0, 3, 4, 7]], axis=1)
    return np.asarray(keys / (np.linalg.norm(keys, axis=1, keepdims=True) + 1e-6))
