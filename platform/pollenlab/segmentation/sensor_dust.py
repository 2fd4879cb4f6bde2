"""Find the objects that stay at one position of the sensor while the slide changes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from pollenlab.array_types import BoolArray
from pollenlab.segmentation.registration_features import FieldFeatures
from pollenlab.segmentation.registration_patches import (
    FieldPyramid,
    correlate_outlines,
    correlate_patches,
)
from pollenlab.segmentation.registration_verification import MIN_STATIC_CORRELATION, select_evenly
from pollenlab.segmentation.transform import Transform

_BLOCK_SIZE = 64  # fields that share references; dust comes and goes between sessions
_REFERENCE_COUNT, _MIN_SUPPORT_COUNT = 7, 2
_MAX_REFERENCE_GRAIN_COUNT = 12
_MAX_CHANGED_CORRELATION = 0.4
_MIN_CHANGED_FRACTION = 0.5
_CORRELATION_TOLERANCE = 0.05  # interpolation lowers the correlation of a moved patch


def find_sensor_dust(
    fields: Sequence[FieldFeatures],
    load_pyramid: Callable[[int], FieldPyramid],
    slide_motions: Mapping[int, Mapping[int, Transform]] | None = None,
) -> list[BoolArray]:
    """Return, for each field, which of the objects that look like grains are sensor dust.

    Dust is unchanged in at least two, and at least half, of the sampled photographs whose other
    grains have changed. Focal planes of one field differ in no grain, so they prove nothing.

    Args:
        fields: The photographs.
        load_pyramid: Gives the pixels of the field at an index.
        slide_motions: If given, only its fields are searched. It has each one's transforms onto
            the fields that it overlaps. An object that follows these is on the slide, although it
            may hardly move: a large grain after a small shift, or one at the centre of a rotation.
    """
    indices_by_size = defaultdict(list)
    for index, field in enumerate(fields):
        indices_by_size[field.size].append(index)
    masks = [np.zeros(len(field.boxes), bool) for field in fields]
    for indices in indices_by_size.values():
        for block in np.array_split(indices, max(1, len(indices) // _BLOCK_SIZE)):
            positions = np.unique(np.linspace(0, len(block) - 1, _REFERENCE_COUNT).round())
            references = block[positions.astype(int)].tolist()
            for index in block.tolist():
                if slide_motions is not None and index not in slide_motions:
                    continue
                motions = slide_motions[index] if slide_motions else {}
                others = [
                    (fields[i], load_pyramid(i), motions.get(i)) for i in references if i != index
                ]
                if len(others) >= _MIN_SUPPORT_COUNT and fields[index].is_grain.any():
                    is_dust = _find_static_grains(fields[index], load_pyramid(index), others)
                    masks[index][fields[index].is_grain] = is_dust
    return masks


def _find_static_grains(
    field: FieldFeatures,
    pyramid: FieldPyramid,
    references: Sequence[tuple[FieldFeatures, FieldPyramid, Transform | None]],
) -> BoolArray:
    circles = field.centers[field.is_grain], field.radii[field.is_grain]
    own_patches = pyramid.sample(*circles)
    votes = []
    for reference, reference_pyramid, motion in references:
        other_patches = reference_pyramid.sample(*circles)
        static_correlations = correlate_outlines(own_patches, other_patches)
        is_static = static_correlations > MIN_STATIC_CORRELATION
        if is_static.any():
            selected = select_evenly(reference.is_grain, _MAX_REFERENCE_GRAIN_COUNT)
            other_circles = reference.centers[selected], reference.radii[selected]
            correlations = np.append(
                correlate_patches(own_patches, other_patches),
                correlate_patches(
                    pyramid.sample(*other_circles), reference_pyramid.sample(*other_circles)
                ),
            )
            if (np.abs(correlations) < _MAX_CHANGED_CORRELATION).mean() < _MIN_CHANGED_FRACTION:
                continue
            if motion:
                moved_patches = reference_pyramid.sample(*circles, motion)
                moved_correlations = correlate_outlines(own_patches, moved_patches)
                is_static &= moved_correlations < static_correlations - _CORRELATION_TOLERANCE
        votes.append(is_static)
    support_counts = np.reshape(votes, (-1, len(own_patches))).sum(axis=0)
    return np.asarray(support_counts >= max(_MIN_SUPPORT_COUNT, len(votes) / 2))
