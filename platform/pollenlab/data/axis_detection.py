"""Infer the axis order of a stack whose metadata does not name all of its axes."""

import re
from collections.abc import Sequence

from pollenlab.errors import UnreadableImageError

_MAX_CHANNEL_COUNT = 4


def infer_axes(axes: str, shape: Sequence[int]) -> str:
    """Return a permutation of `ZYX` or `ZYXC` for an array of `shape`.

    Args:
        axes: One of tifffile's letters for each axis. `Q` and `I` denote unnamed axes.
        shape: The array's shape, with three or more axes.

    Raises:
        UnreadableImageError: The axes are ambiguous, or are not those of one stack.
    """
    if len(axes) == 3 and set(axes) <= set("QYX") and shape[2] < min(shape[:2]) / 2:
        if shape[2] <= _MAX_CHANNEL_COUNT:
            raise UnreadableImageError(
                "its last axis may be colours or planes. Specify the axes", parameter="axes"
            )
        return "YXZ"
    if len(axes) == 3:  # ImageJ files often label their planes as channels or frames.
        return re.sub("[^YX]", "Z", axes if "Y" in axes else "QYX")
    if axes == "QQQQ" and shape[3] <= _MAX_CHANNEL_COUNT:
        return "ZYXC"
    inferred_axes = re.sub("[QI]", "Z", axes.replace("S", "C"))
    if sorted(inferred_axes) != sorted("ZYXC"):
        raise UnreadableImageError(
            f"its axes {axes} {shape} are not those of one stack. Specify the axes",
            parameter="axes",
        )
    return inferred_axes
