"""Decide whether two consecutive images are focal planes of one field.

It needs no detections, which a plane that is far out of focus would not give.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from pollenlab.array_types import FloatArray
from pollenlab.segmentation.background import subtract_background

_SIGNATURE_SIZE = 256
_MIN_PRESENCE_CORRELATION = 0.6
# An object's contrast, as a fraction of the slide's brightness and as a multiple of the noise.
_MIN_OBJECT_CONTRAST, _MIN_SIGNAL_TO_NOISE, _NOISE_QUANTILE = 0.015, 3, 0.2
_MAX_CONTRAST_RATIO = 7  # between the planes of one object
_MAX_UNSHARED_FRACTION = 0.05
_MAX_STATIC_CHANGE, _MIN_STATIC_FRACTION, _MIN_SHARED_CHANGE = 0.35, 0.2, 0.5
_RELIABLE_EXPLAINED_FRACTION = 0.4
_OBJECT_LEVEL = 0.25  # of the highest contrast
_MAX_CENTROID_SHIFT = 0.6  # pixels of `presence`
_MIN_STAIN_CONTRAST, _MIN_STAINED_FRACTION = 0.06, 0.01
_MIN_TINT_CORRELATION, _MIN_DETAIL_CORRELATION = 0.7, 0.6
_MIN_EQUAL_ENERGY_RATIO = 0.58


@dataclass(frozen=True, eq=False)
class FieldSignature:
    """A reduced field without the illumination and the stop that a microscope's fields share.

    Attributes:
        presence: Blurred, unsigned contrast: a clear grain turns from bright to dark through focus.
        shade: Signed contrast, at twice the resolution of `presence`.
        tint: Red and blue against green. Defocus blurs a stain, but does not change it.
    """

    presence: FloatArray
    shade: FloatArray
    tint: FloatArray


def compute_signature(image: Image.Image) -> FieldSignature:
    """Return the signature of an RGB field."""
    difference = subtract_background(image.reduce(max(1, round(max(image.size) / _SIGNATURE_SIZE))))
    contrast = np.sqrt(np.square(difference).mean(axis=0))
    tint = (difference[::2] - difference[1]).astype(np.float16)
    presence = ndimage.gaussian_filter(contrast, 2)[::2, ::2].copy()
    return FieldSignature(presence, difference.mean(axis=0), tint)


def is_same_field(first: FieldSignature, second: FieldSignature) -> bool:
    """Return whether both show the same objects at about the same positions."""
    if first.tint.shape != second.tint.shape:
        return False
    roots = (np.sqrt(signature.presence) for signature in (first, second))
    if _compute_correlation(*(root - root.mean() for root in roots)) <= _MIN_PRESENCE_CORRELATION:
        return False
    presences = np.stack([first.presence, second.presence])
    return not (
        _has_unshared_objects(presences)
        or _has_displaced_single_object(presences)
        or _has_different_stains(first, second)
    )


def shares_only_dust(first: FieldSignature, second: FieldSignature) -> bool:
    """Return whether some objects are unchanged, while those that changed are in only one image.

    Refocusing changes an object, but leaves it in both images.
    """
    change = ndimage.gaussian_filter(np.abs(first.shade - second.shade), 2)[::2, ::2]
    weaker, stronger = np.sort([first.presence, second.presence], axis=0)
    static_energy = np.square(weaker[change < _MAX_STATIC_CHANGE * weaker]).sum()
    weights = change**4
    return bool(
        static_energy > _MIN_STATIC_FRACTION * np.square(weaker).sum()
        and (weights * weaker).sum() < _MIN_SHARED_CHANGE * (weights * stronger).sum()
    )


def estimate_motion(first: FieldSignature, second: FieldSignature) -> FloatArray:
    """Return a small shift in x and y, and the arc of a rotation, as fractions of the longer side.

    This is one Lucas-Kanade step, so a large motion is underestimated. The estimate shrinks if
    it explains little of the change, since refocusing alone gives a spurious one.
    """
    before, after = (
        signature.presence / (np.linalg.norm(signature.presence) + 1e-12)
        for signature in (first, second)
    )
    if min(before.shape) < 2:
        return np.zeros(3)
    mean, side = (before + after) / 2, max(before.shape)
    dy, dx = np.gradient(mean)
    y, x = np.indices(mean.shape) - np.reshape(mean.shape, (2, 1, 1)) / 2
    # The last two terms absorb the change of blur and contrast.
    terms = [dx, dy, (x * dy - y * dx) / (side / 2), ndimage.laplace(mean), mean]
    design, change = np.reshape(terms, (len(terms), -1)).T, (before - after).ravel()
    motion = np.linalg.lstsq(design, change)[0][:3]
    explained = np.square(design[:, :3] @ motion).sum() / (np.square(change).sum() + 1e-12)
    return np.asarray(motion / side * min(1, explained / _RELIABLE_EXPLAINED_FRACTION))


def _compute_correlation(first: FloatArray, second: FloatArray) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12))


def _has_unshared_objects(presences: FloatArray) -> bool:
    """Detect sparse fields that correlate only through their shared dust or scale bar."""
    noise = float(np.quantile(presences, _NOISE_QUANTILE))
    is_object = presences > max(_MIN_OBJECT_CONTRAST, _MIN_SIGNAL_TO_NOISE * noise)
    other_presences = ndimage.maximum_filter(presences, (1, 3, 3))[::-1]
    is_unshared = is_object & (presences > _MAX_CONTRAST_RATIO * other_presences)
    return bool(is_unshared.sum() > _MAX_UNSHARED_FRACTION * is_object.sum())


def _has_displaced_single_object(presences: FloatArray) -> bool:
    """Detect fields of one grain each, which was centred by hand and thus not exactly."""
    labels, count = ndimage.label(presences.max(axis=0) > _OBJECT_LEVEL * presences.max())
    centers = [ndimage.center_of_mass(presence**2 * labels + 1e-12) for presence in presences]
    return bool(count == 1 and np.linalg.norm(np.subtract(*centers)) > _MAX_CENTROID_SHIFT)


def _has_different_stains(first: FieldSignature, second: FieldSignature) -> bool:
    """Detect other grains at the same positions by their colours or, if equally sharp, outlines."""
    tints = np.array([first.tint, second.tint], np.float32)
    blurred = ndimage.gaussian_filter(tints, (0, 0, 1.5, 1.5))
    is_stained = ndimage.maximum_filter(np.abs(blurred).max(axis=(0, 1)) > _MIN_STAIN_CONTRAST, 5)
    if is_stained.mean() < _MIN_STAINED_FRACTION:
        return False
    if _compute_correlation(*blurred[..., is_stained]) < _MIN_TINT_CORRELATION:
        return True
    first_detail, second_detail = tints - blurred
    covariance, *energies = (
        ndimage.gaussian_filter(product.sum(axis=0), 4)[is_stained]
        for product in (first_detail * second_detail, first_detail**2, second_detail**2)
    )
    # The normalisation is local, because each grain of a stack has its own sharpest plane.
    agreement = covariance.sum() / (np.sqrt(np.multiply(*energies)).sum() + 1e-12)
    is_equally_sharp = (
        np.minimum(*energies).sum() > _MIN_EQUAL_ENERGY_RATIO * np.maximum(*energies).sum()
    )
    return bool(is_equally_sharp and agreement < _MIN_DETAIL_CORRELATION)
