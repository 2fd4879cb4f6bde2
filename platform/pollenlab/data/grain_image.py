"""Read a grain's file as a single image or as a stack, according to its content."""

from pathlib import Path

from PIL import Image

from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS, Volume, VolumeOptions, read_volume
from pollenlab.errors import UnreadableImageError
from pollenlab.io import UnexpectedStackError, read_image

ImageOrVolume = Image.Image | Volume

DIMENSION_NAMES = {2: "single images", 3: "stacks"}


def read_image_or_volume(
    source: Path | bytes,
    volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS,
    dimensions: int | None = None,
) -> ImageOrVolume:
    """Return the RGB image or the stack in `source`.

    Args:
        source: A file, its bytes, or a directory of planes.
        volume_options: The axes, voxel size and intensity scaling.
        dimensions: 2 to accept only a single image, 3 to accept only a stack.

    Raises:
        UnreadableImageError: `source` cannot be decoded, or does not have `dimensions`.
    """
    if not (isinstance(source, Path) and source.is_dir()):
        try:
            image = read_image(source, volume_options.axes, volume_options.scaling)
        except UnexpectedStackError:
            pass
        else:
            if dimensions == 3:
                raise make_dimension_error(2)
            return image
    if dimensions == 2:
        raise make_dimension_error(3)
    return read_volume(source, volume_options)


def get_dimensions(image: ImageOrVolume) -> int:
    """Return 2 for a single image, and 3 for a stack."""
    return 3 if isinstance(image, Volume) else 2


def convert_to_image(image: ImageOrVolume) -> Image.Image:
    """Return a single image unchanged, and a stack as an RGB blend of its sharpest planes."""
    if isinstance(image, Volume):
        return Image.fromarray(image.blend_sharpest_planes()).convert("RGB")
    return image


def make_dimension_error(dimensions: int) -> UnreadableImageError:
    """Return the error for a file that has `dimensions` (2 or 3) where the other is required."""
    if dimensions == 3:
        return UnexpectedStackError()
    return UnreadableImageError("a single image, where a stack of planes is needed")
