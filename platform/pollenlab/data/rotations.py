"""Detect duplicates of a grain that were rotated about the centre by any angle.

Augmented datasets contain such duplicates, mirrored or not, on a canvas that may have grown to
fit. In log-polar coordinates a rotation is a shift along the angle and a change of scale is a shift
along the radius, so correlation finds both. The canvas corners lie outside the sampled rings.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.data.grain_image import ImageOrVolume
from pollenlab.data.volumes import Volume

type RotationSignature = NDArray[np.float16]
"""The angular Fourier coefficients of each ring, from the outside in, as real and imaginary."""

_SAMPLING_SIZE = 96
_ANGLE_COUNT = 128
_OUTER_RADIUS = 0.7
"""Relative to the inscribed circle. A square rotated on an enlarged canvas still covers it."""
_RING_RATIO = 1.03
_WINDOW_RINGS, _MAX_SHIFT = 36, 20
"""Two images are compared on a window of rings, shifted for a scale ratio of up to 1.8."""
_MIN_HARMONIC, _MAX_HARMONIC = 3, 22
"""Lower harmonics are shading and elongation, which distinct grains share."""
_KEY_STEP = 3
_CANDIDATE_COUNT = 6
_MIN_CORRELATION, _CERTAIN_CORRELATION = 0.85, 0.985
_MAX_RESIDUAL_RATIO = 0.35
"""The residual at the best angle over that at the next best.

Two distinct symmetric grains match about equally at several angles.
"""
_CORRELATION_ANGLE_COUNT = 256
_CHUNK_SIZE = 256


def compute_rotation_signature(image: ImageOrVolume) -> RotationSignature:
    """Return the log-polar signature of the central square of `image`."""
    if isinstance(image, Volume):
        image = Image.fromarray(image.blend_sharpest_planes())
    size = min(image.size)
    left, top = (image.width - size) / 2, (image.height - size) / 2
    square = image.convert("F").resize(
        (_SAMPLING_SIZE, _SAMPLING_SIZE),
        Image.Resampling.BILINEAR,
        (left, top, left + size, top + size),
    )
    rings = (_get_sampling_matrix() @ np.asarray(square).ravel()).reshape(-1, _ANGLE_COUNT)
    spectrum = scipy.fft.rfft(rings, norm="forward")[:, _MIN_HARMONIC : _MAX_HARMONIC + 1]
    return np.stack([spectrum.real, spectrum.imag], axis=-1).astype(np.float16)


def find_rotated_duplicates(signatures: Sequence[RotationSignature]) -> list[tuple[int, int]]:
    """Return the index pairs of `signatures` that show one image at two angles."""
    duplicate_pairs = []
    for pairs, correlations in _correlate_candidates(signatures):
        best, next_best = correlations.T
        is_unique = (best > _MIN_CORRELATION) & (1 - best < _MAX_RESIDUAL_RATIO * (1 - next_best))
        is_duplicate = is_unique | (best > _CERTAIN_CORRELATION)
        duplicate_pairs += [(first, second) for first, second in pairs[is_duplicate].tolist()]
    return duplicate_pairs


def _correlate_candidates(
    signatures: Sequence[RotationSignature],
) -> Iterator[tuple[IntArray, FloatArray]]:
    """Yield pairs with similar rotation-invariant keys, and their two highest correlations."""
    if len(signatures) < 2:
        return
    spectra = np.array(signatures, np.float32).view(np.complex64)[..., 0]
    # Emphasise fine detail, which distinct grains do not share.
    spectra *= np.arange(_MIN_HARMONIC, _MAX_HARMONIC + 1, dtype=np.float32)
    magnitudes = np.abs(spectra)
    shifts = np.arange(0, _MAX_SHIFT, _KEY_STEP)
    index_keys = _compute_keys(magnitudes, 0)
    count = min(_CANDIDATE_COUNT, len(spectra) - 1)
    for start in range(0, len(spectra), _CHUNK_SIZE):
        queries = np.arange(start, min(start + _CHUNK_SIZE, len(spectra)))
        keys = np.stack([_compute_keys(magnitudes[queries], shift) for shift in shifts.tolist()])
        similarity = keys @ index_keys.T
        best = similarity.max(axis=0)
        best[np.arange(len(queries)), queries] = -np.inf
        candidates = np.argpartition(best, -count)[:, -count:].ravel()
        rows = np.repeat(np.arange(len(queries)), count)
        key_shifts = shifts[similarity[:, rows, candidates].argmax(axis=0)]
        pairs = np.column_stack([queries[rows], candidates])
        correlations = [
            _correlate(spectra, pairs, np.clip(key_shifts + offset, 0, _MAX_SHIFT))
            for offset in (-1, 0, 1)
        ]
        yield pairs, np.max(correlations, axis=0)


def _compute_keys(magnitudes: FloatArray, shift: int) -> FloatArray:
    """Return unit vectors that rotation and mirroring leave unchanged."""
    window = magnitudes[:, shift : shift + _WINDOW_RINGS]
    pooled = np.sqrt(window.reshape(len(window), -1, _KEY_STEP, window.shape[2]).mean(axis=2))
    # All grains share the trend along the rings and along the harmonics.
    pooled -= pooled.mean(axis=1, keepdims=True)
    pooled -= pooled.mean(axis=2, keepdims=True)
    keys = pooled.reshape(len(window), -1)
    return np.asarray(keys / (np.linalg.norm(keys, axis=1, keepdims=True) + 1e-6))


def _correlate(spectra: NDArray[np.complex64], pairs: IntArray, shifts: IntArray) -> FloatArray:
    """Return each pair's two highest peaks of correlation over all angles, mirrored or not."""
    first = spectra[pairs[:, :1], shifts[:, None] + np.arange(_WINDOW_RINGS)]
    second = spectra[pairs[:, 1], :_WINDOW_RINGS]
    cross = np.zeros((2, len(pairs), _MAX_HARMONIC + 1), np.complex64)
    cross[0, :, _MIN_HARMONIC:] = (first * second.conj()).sum(axis=1)
    cross[1, :, _MIN_HARMONIC:] = (first * second).sum(axis=1)
    by_angle = scipy.fft.irfft(cross, _CORRELATION_ANGLE_COUNT, norm="forward") / 2
    norms = np.linalg.norm(first, axis=(1, 2)) * np.linalg.norm(second, axis=(1, 2))
    by_angle = by_angle.transpose(1, 0, 2) / (norms[:, None, None] + 1e-3)
    is_peak = (by_angle > np.roll(by_angle, 1, 2)) & (by_angle >= np.roll(by_angle, -1, 2))
    peaks = np.where(is_peak, by_angle, 0).reshape(len(pairs), -1)
    return np.asarray(-np.partition(-peaks, (0, 1))[:, :2])


@cache
def _get_sampling_matrix() -> scipy.sparse.csr_array:
    """Return the matrix that samples a flattened square on its rings, bilinearly."""
    radii = (
        _OUTER_RADIUS * _SAMPLING_SIZE / 2 / _RING_RATIO ** np.arange(_WINDOW_RINGS + _MAX_SHIFT)
    )
    points = np.outer(radii, np.exp(2j * np.pi * np.arange(_ANGLE_COUNT) / _ANGLE_COUNT)).ravel()
    y, x = points.imag + (_SAMPLING_SIZE - 1) / 2, points.real + (_SAMPLING_SIZE - 1) / 2
    rows = np.floor(y)[:, None] + [0, 0, 1, 1]
    columns = np.floor(x)[:, None] + [0, 1, 0, 1]
    weights = (1 - np.abs(rows - y[:, None])) * (1 - np.abs(columns - x[:, None]))
    indices = (
        np.repeat(np.arange(len(points)), 4),
        (rows * _SAMPLING_SIZE + columns).astype(int).ravel(),
    )
    return scipy.sparse.csr_array(
        (weights.astype(np.float32).ravel(), indices), (len(points), _SAMPLING_SIZE**2)
    )
