"""A simulated z-stack, and its encodings in every supported format."""

import numpy as np
from PIL import Image
from scipy import ndimage

from helpers.encoders import (
    encode_image,
    encode_npy,
    encode_tiff,
    encode_tiff_series,
    scale_to_12_bits,
)


def create_stack(seed=0, plane_count=12, focus_index=5):
    """Return a simulated focus series of a random texture, of shape (plane_count, 48, 40)."""
    texture = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(48, 40)), 0.8)
    planes = [
        ndimage.gaussian_filter(texture, 0.8 * abs(z - focus_index)) for z in range(plane_count)
    ]
    return np.clip(128 + 110 * np.array(planes), 0, 255).astype(np.uint8)


def write_planes(directory, stack, name_template="img{}.png"):
    directory.mkdir(parents=True)
    for number, plane in enumerate(stack, start=1):
        Image.fromarray(plane).save(directory / name_template.format(number))
    return directory


def encode_with_pillow(stack):
    first, *others = map(Image.fromarray, stack)
    return encode_image(first, "TIFF", save_all=True, append_images=others, compression="tiff_lzw")


STACK = create_stack()
STACK_16_BIT = STACK.astype(np.uint16) * 257
STACK_ENCODINGS = {
    "plain": encode_tiff(STACK),
    "pillow": encode_with_pillow(STACK),
    "page by page": encode_tiff_series(STACK),
    "16 bits": encode_tiff(STACK_16_BIT, compression="zlib"),
    "12 bits": encode_tiff(scale_to_12_bits(STACK)),
    "imagej": encode_tiff(STACK, imagej=True),
    "imagej, one page": encode_tiff(STACK, imagej=True, truncate=True),
    "one page": encode_tiff(STACK, truncate=True),
    "white is zero": encode_tiff(255 - STACK, photometric="miniswhite"),
    "thumbnails": encode_tiff_series(page for plane in STACK for page in (plane[::4, ::4], plane)),
    "ome": encode_tiff(STACK[None, :, None], ome=True, metadata={"axes": "TZCYX"}),
    "axes in metadata": encode_tiff(STACK.transpose(1, 0, 2), metadata={"axes": "YZX"}),
    "color": encode_tiff(np.stack([STACK] * 3, -1), photometric="rgb"),
    "npy": encode_npy(STACK),
    "npy, floats": encode_npy(STACK / 255),
    "npy, planes last": encode_npy(STACK.transpose(1, 2, 0)),
}
