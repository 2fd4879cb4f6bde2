"""Local decimal patterns (LDP): a baseline, as the paper's introduction describes it."""

import numpy as np

from pollenlab.array_types import IntArray
from pollenlab.descriptors3d.jit import compile_kernel, run_in_threads

CODE_COUNT = 1000

# The lower edge of the digits 1 to 9, in multiples of the RMS slope.
_DIGIT_EDGES = 2.0 ** ((np.arange(9) - 5) * 2 / 3)


def compute_decimal_patterns(points: IntArray, rms_slope: float) -> IntArray:
    """Return each point's code: a digit for the absolute slope along each axis, largest first."""
    differences = np.arange(points.max() - points.min() + 1)
    # A central difference spans two blocks.
    digit_table = np.searchsorted(2 * rms_slope * _DIGIT_EDGES, differences).astype(np.uint8)
    codes, padded = np.empty(points.shape, np.int16), np.pad(points, 1, "edge")
    run_in_threads(_compute_codes, len(points), points.size, padded, digit_table, codes)
    return codes


@compile_kernel
def _compute_codes(
    start: int, stop: int, padded: IntArray, digit_table: IntArray, codes: IntArray
) -> None:
    for z in range(start, stop):
        for y in range(codes.shape[1]):
            for x in range(codes.shape[2]):
                z_digit = digit_table[abs(padded[z + 2, y + 1, x + 1] - padded[z, y + 1, x + 1])]
                y_digit = digit_table[abs(padded[z + 1, y + 2, x + 1] - padded[z + 1, y, x + 1])]
                x_digit = digit_table[abs(padded[z + 1, y + 1, x + 2] - padded[z + 1, y + 1, x])]
                largest, smallest = max(z_digit, y_digit, x_digit), min(z_digit, y_digit, x_digit)
                median = z_digit + y_digit + x_digit - largest - smallest
                codes[z, y, x] = 100 * largest + 10 * median + smallest
