"""Slide files for tests. No library writes LIF, so `encode_lif` follows the format's layout."""

import io
import struct

import numpy as np
import tifffile

_LIF_DIMENSION_IDS = {"X": 1, "Y": 2, "Z": 3, "T": 4, "M": 10}


def encode_tiff(values, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, values, **options)
    return stream.getvalue()


def encode_lif(images, um_per_px=0.5):
    """Return a LIF file of `images`: {name: (axes, 8-bit values)}. RGB is stored as BGR."""
    elements, blocks = [], []
    for index, (name, (axes, values)) in enumerate(images.items()):
        stored = np.ascontiguousarray(values[..., ::-1] if "S" in axes else values)
        channels = "".join(
            f'<ChannelDescription DataType="0" ChannelTag="{tag}" Resolution="8" '
            f'NameOfMeasuredQuantity="" Min="0" Max="255" Unit="" LUTName="" IsLUTInverted="0" '
            f'BytesInc="{offset}" BitInc="0"/>'
            for offset, tag in enumerate((3, 2, 1) if "S" in axes else (0,))
        )
        dimensions = "".join(
            f'<DimensionDescription DimID="{_LIF_DIMENSION_IDS[axis]}" NumberOfElements="{size}" '
            f'Origin="0" Length="{(size - 1) * um_per_px / 1e6}" Unit="m" BytesInc="{stride}" '
            'BitInc="0"/>'
            for axis, size, stride in zip(axes, stored.shape, stored.strides, strict=True)
            if axis != "S"
        )
        elements.append(
            f'<Element Name="{name}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{dimensions}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{stored.nbytes}" MemoryBlockID="MemBlock_{index}"/>'
            "<Children/></Element>"
        )
        block_id = _encode_lif_text(f"MemBlock_{index}")
        header = struct.pack("<BQ", 0x2A, stored.nbytes) + block_id
        blocks.append(_encode_lif_header(header) + stored.tobytes())
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="project"><Data><Experiment/></Data>'
        f"<Children>{''.join(elements)}</Children></Element></LMSDataContainerHeader>"
    )
    return _encode_lif_header(_encode_lif_text(xml)) + b"".join(blocks)


def _encode_lif_text(text):
    return struct.pack("<BI", 0x2A, len(text)) + text.encode("utf-16-le")


def _encode_lif_header(content):
    return struct.pack("<II", 0x70, len(content)) + content
