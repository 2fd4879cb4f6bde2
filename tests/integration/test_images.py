"""Decoding real and high-bit-depth images, and detecting whole fields among real images."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from helpers.encoders import (
    scale_to_12_bits,
)
from pollenlab import PollenlabError
from pollenlab.data.duplicates import hash_pixels
from pollenlab.data.loader import load_dataset
from pollenlab.data.whole_fields import check_single_grains
from pollenlab.io.image import read_image


def test_original_files_match_reencoded_files(real_data):
    originals = [p for p in (real_data / "as-saved").glob("*/*") if "judaica" not in p.name]
    assert len(originals) == 6
    for path in originals:
        reencoded = real_data / "pollen73s" / path.parent.name / f"{path.stem}.jpg"
        assert np.abs(np.asarray(read_image(path), int) - read_image(reencoded)).mean() < 3


def link_classes(source, names, target):
    for name in names:
        (target / name).symlink_to(source / name)
    return target


def test_real_fields_are_refused_as_grains(real_data, tmp_path):
    link_classes(real_data / "reference-fields", ["Croton setigerus", "Salvia apiana"], tmp_path)
    with pytest.raises(PollenlabError, match="holds whole fields"):
        check_single_grains(load_dataset(tmp_path))


def test_real_symmetric_grains_are_crops_and_not_duplicates(real_data, tmp_path):
    dataset = load_dataset(link_classes(real_data / "new-zealand", ["Knightia", "Lepto"], tmp_path))
    check_single_grains(dataset)
    assert dataset.duplicate_groups == []


def test_predict_infers_one_bit_depth_and_skips_multi_series_tiff(trained, sample, tmp_path):
    grain = np.asarray(read_image(min(sample.iterdir())))
    for name, values in (("bright", grain), ("dark", grain // 5)):
        tifffile.imwrite(tmp_path / f"{name}.tif", scale_to_12_bits(values))
    with tifffile.TiffWriter(tmp_path / "two.ome.tif") as writer:
        writer.write(grain)
        writer.write(grain[:40, :60])
    result = trained.predict(tmp_path)
    assert result.calls[1].grain == hash_pixels(Image.fromarray(grain // 5))
    assert "contains 2 images or stacks" in result.skipped[0].reason
