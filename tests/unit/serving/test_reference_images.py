"""Redaction of the reference images in an export."""

import io

from PIL import Image

from helpers.factories import create_image
from pollenlab.serving.reference_images import ReferenceImages


def test_exported_reference_image_loses_its_comment():
    create_image(0).save(stream := io.BytesIO(), "JPEG", comment=b"D:\\slides\\Hive 7.jpg")
    redacted = ReferenceImages({"Erica": [stream.getvalue()]}).to_redacted(include_images=True)
    (jpeg,) = redacted.images_by_taxon["Erica"]
    assert b"Hive 7" not in jpeg
    assert Image.open(io.BytesIO(jpeg)).size == create_image(0).size
