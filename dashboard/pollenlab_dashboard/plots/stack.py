"""Images of one plane of a stack: its pixels, its key points and its OLBP map.

`plane_index` counts from 0 in all functions.
"""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw
from plotly.colors import hex_to_rgb, sequential

from pollenlab.data import Volume

if TYPE_CHECKING:
    from pollenlab.descriptors3d import DescriptorMaps

_IMAGE_SIZE = 480
_KEY_POINT_COLOR = "#E69F00"
_KEY_POINT_RADIUS = 3.5
_YELLOW, _GRAY = (253, 231, 37), (128, 128, 128)
# Codes 0 to 8 count the brighter neighbours of a uniform pattern. Code 9 is non-uniform.
_PATTERN_COLORS = np.array([*map(hex_to_rgb, sequential.Viridis[:8]), _YELLOW, _GRAY], np.uint8)


def render_plane(stack: Volume, plane_index: int) -> Image.Image:
    """Return one plane as an RGB image of the display size."""
    image = Image.fromarray(stack.voxels[plane_index]).convert("RGB")
    return image.resize(_compute_display_size(stack), Image.Resampling.BICUBIC)


def render_key_points(stack: Volume, maps: DescriptorMaps, plane_index: int) -> Image.Image:
    """Return one plane with the key points of the block layer that contains it."""
    image = render_plane(stack, plane_index)
    draw = ImageDraw.Draw(image)
    _, row_count, column_count = maps.grey.shape
    is_in_layer = maps.key_points[:, 0] == _find_layer_index(stack, maps, plane_index)
    for _, y, x in maps.key_points[is_in_layer]:
        center = (x + 0.5) * image.width / column_count, (y + 0.5) * image.height / row_count
        draw.circle(center, _KEY_POINT_RADIUS, _KEY_POINT_COLOR, "black")
    return image


def render_olbp_map(stack: Volume, maps: DescriptorMaps, plane_index: int) -> Image.Image:
    """Return the colour-coded pattern codes of the block layer that contains one plane."""
    patterns = maps.patterns[_find_layer_index(stack, maps, plane_index)]
    image = Image.fromarray(_PATTERN_COLORS[patterns])
    return image.resize(_compute_display_size(stack), Image.Resampling.NEAREST)


def _find_layer_index(stack: Volume, maps: DescriptorMaps, plane_index: int) -> int:
    return int((plane_index + 0.5) / len(stack.voxels) * len(maps.grey))


def _compute_display_size(stack: Volume) -> tuple[int, int]:
    _, height, width = stack.voxels.shape
    scale = _IMAGE_SIZE / max(height, width)
    return max(1, round(width * scale)), max(1, round(height * scale))
