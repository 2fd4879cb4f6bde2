"""Encode arrays, images and archives as in-memory files."""

import io
import zipfile

import numpy as np
import tifffile


def encode_image(image, image_format="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, image_format, **options)
    return stream.getvalue()


def encode_tiff(values, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, values, **options)
    return stream.getvalue()


def encode_tiff_series(arrays, ome=False, **options):
    """Return a TIFF in which each of `arrays` is written separately."""
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream, ome=ome) as writer:
        for array in arrays:
            writer.write(array, **options)
    return stream.getvalue()


def encode_npy(values):
    stream = io.BytesIO()
    np.save(stream, values)
    return stream.getvalue()


def encode_zip(members, compression=zipfile.ZIP_DEFLATED):
    """Return a zip archive of `members`, a mapping from a name or a `ZipInfo` to content."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in members.items():
            # An explicit `ZipInfo` has a fixed timestamp, so the bytes are reproducible.
            info = zipfile.ZipInfo(name) if isinstance(name, str) else name
            archive.writestr(info, content, compression)
    return stream.getvalue()


def scale_to_12_bits(values):
    return np.round(values * (4095 / 255)).astype(np.uint16)
