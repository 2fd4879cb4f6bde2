"""Operations on a decoded array with the axes Y, X and, for colour or alpha, sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenlab.array_types import PixelArray


def split_alpha(values: NDArray[Any]) -> tuple[NDArray[Any], PixelArray | None]:
    """Return the grey or colour values of a Y, X[, sample] array, and its alpha in 8 bits."""
    if values.ndim == 2 or values.shape[2] == 3:
        return values, None
    alpha = np.nan_to_num(values[..., -1]).astype(np.float32)
    colors = values[..., :3] if values.shape[2] > 3 else values[..., 0]
    return colors, (alpha.clip(0) * (255 / max(float(alpha.max()), 1)) + 0.5).astype(np.uint8)


def apply_orientation(values: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Return a Y, X[, sample] array upright, given its EXIF `orientation` from 1 to 8."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    return values[::-1] if orientation in (3, 4, 7, 8) else values
