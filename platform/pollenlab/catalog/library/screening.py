"""Find the crops that are unlike the rest of their taxon. Each function returns their reasons."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.catalog.library.schema import LibraryCrop
from pollenlab.serving import compute_squared_distances

# A slide or taxon with fewer grains gives no usable median.
_MIN_REFERENCE_COUNT = 6
_MAD_TO_STANDARD_DEVIATION = 1.48
_MAX_Z_SCORE = 3.5
_MAX_COVERED_FRACTION = 0.35
# Smaller ratios to the taxon's median are never outliers, however uniform the other grains are.
_MIN_SIZE_RATIO, _MIN_DISTANCE_RATIO = 1.3, 1.3
_MIN_RELATIVE_SHARPNESS = 0.6
# Similar pieces of dirt are each other's neighbours, so a quarter of the slide must be near.
_NEIGHBOR_FRACTION, _MIN_NEIGHBOR_COUNT = 0.25, 3
_MAX_OTHER_TAXON_DISTANCE_RATIO = 0.8


def find_shape_outliers(crops: Sequence[LibraryCrop]) -> dict[int, str]:
    """Return a reason, by index, for each crop that is cut, clumped, blurred or of another size."""
    reasons = {}
    for index, crop in enumerate(crops):
        if crop.grain.is_cut:
            reasons[index] = "cut by the edge"
        elif crop.grain.covered_fraction > _MAX_COVERED_FRACTION:
            reasons[index] = "in a clump"
    indices = np.array([index for index in range(len(crops)) if index not in reasons], int)
    grains = [crops[index].grain for index in indices]
    extents = np.array([np.subtract(grain.corners[2:], grain.corners[:2]) for grain in grains])
    log_sizes = np.log(extents.reshape(-1, 2)).mean(axis=1)
    sharpness = np.array([grain.sharpness or 0 for grain in grains])
    scores = np.array([grain.score for grain in grains])
    for rows, reference in _list_comparisons([crops[index] for index in indices]):
        # Dirt tends to have low scores, and may outnumber the grains.
        confident = reference[scores[reference] >= np.median(scores[reference])]
        deviations = log_sizes[rows] - np.median(log_sizes[confident])
        is_size_outlier = np.abs(deviations) > _compute_limit(log_sizes[confident], _MIN_SIZE_RATIO)
        is_blurred = sharpness[rows] < _MIN_RELATIVE_SHARPNESS * np.median(sharpness[confident])
        masks: dict[str, BoolArray] = {
            "blurred": is_blurred,
            "too small": is_size_outlier & (deviations < 0),
            "too large": is_size_outlier & (deviations > 0),
        }
        for reason, mask in masks.items():
            reasons |= dict.fromkeys(indices[rows[mask]].tolist(), reason)
    return reasons


def find_appearance_outliers(
    crops: Sequence[LibraryCrop], embeddings: FloatArray
) -> dict[int, str]:
    """Return a reason, by index, for each crop that is far from its taxon or nearer to another.

    Args:
        crops: The crops of all taxa.
        embeddings: Shape (crop, feature).
    """
    reasons, taxa = {}, np.array([crop.taxon for crop in crops])
    for rows, reference in _list_comparisons(crops):
        neighbor_count = max(_MIN_NEIGHBOR_COUNT, round(_NEIGHBOR_FRACTION * len(reference)))
        # The nearest neighbour is the crop itself.
        own_distances = np.sort(_compute_distances(embeddings, reference, reference))[:, 1:]
        log_distances = np.log(own_distances[:, :neighbor_count].mean(axis=1))
        limit = np.median(log_distances) + _compute_limit(log_distances, _MIN_DISTANCE_RATIO)
        other_rows = np.flatnonzero(taxa != taxa[rows[0]])
        positions = np.searchsorted(reference, rows)
        other_distances = _compute_distances(embeddings, rows, other_rows)
        for row, position, distances in zip(rows.tolist(), positions, other_distances, strict=True):
            if log_distances[position] > limit:
                reasons[row] = "unlike its taxon"
            nearest = np.argsort(distances)[:_MIN_NEIGHBOR_COUNT]
            own_distance = own_distances[position, :_MIN_NEIGHBOR_COUNT].mean()
            if len(nearest) and (
                distances[nearest].mean() < _MAX_OTHER_TAXON_DISTANCE_RATIO * own_distance
            ):
                [(taxon, _)] = Counter(taxa[other_rows[nearest]].tolist()).most_common(1)
                reasons[row] = f"resembles {taxon}"
    return reasons


def _list_comparisons(crops: Sequence[LibraryCrop]) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield the indices of each slide's crops, and the sorted indices to compare them with.

    Slides differ in stain and swelling, so a crop is compared with its own slide if possible.
    """
    rows_by_slide, rows_by_taxon = defaultdict(list), defaultdict(list)
    for row, crop in enumerate(crops):
        rows_by_slide[crop.taxon, crop.slide, crop.grain.um_per_px].append(row)
        rows_by_taxon[crop.taxon, crop.grain.um_per_px].append(row)
    for (taxon, _, scale), rows in rows_by_slide.items():
        reference = rows if len(rows) >= _MIN_REFERENCE_COUNT else rows_by_taxon[taxon, scale]
        if len(reference) >= _MIN_REFERENCE_COUNT:
            yield np.array(rows), np.array(reference)


def _compute_limit(log_values: FloatArray, min_ratio: float) -> float:
    """Return the largest ordinary deviation of `log_values` from their median."""
    deviation = np.median(np.abs(log_values - np.median(log_values)))
    return float(max(_MAX_Z_SCORE * _MAD_TO_STANDARD_DEVIATION * deviation, np.log(min_ratio)))


def _compute_distances(embeddings: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    squared_distances = compute_squared_distances(embeddings[rows], embeddings[columns])
    return np.asarray(np.sqrt(squared_distances.clip(np.finfo(np.float32).tiny)))
