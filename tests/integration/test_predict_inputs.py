"""`predict` reads a file as training did, and gives a whole field no label."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from helpers.factories import WEAK_SETTINGS, create_image
from pollenlab import PollenlabError
from pollenlab.data.loader import load_dataset
from pollenlab.demo.synthetic_fields import write_sample_fields


def test_single_dark_file_has_its_training_pixels(lab, tmp_path):
    data = tmp_path / "data"
    for index in range(8):
        (directory := data / "ab"[index % 2]).mkdir(parents=True, exist_ok=True)
        values = np.asarray(create_image(index), np.uint16) * (16 if index else 3)
        tifffile.imwrite(directory / f"{index}.tif", values, photometric="rgb")
    version = lab.train(data, settings=WEAK_SETTINGS).version
    dark_grain = load_dataset(data).grains[0]
    assert np.max(dark_grain.read_image()) < 64
    for model in (version, lab.export(tmp_path / "export", version)):
        assert lab.predict(dark_grain.path, model).calls[0].grain == dark_grain.id


def test_whole_field_is_skipped(module_lab, reference, tmp_path):
    write_sample_fields(tmp_path / "fields")
    field, crop = min((tmp_path / "fields").iterdir()), min(reference.rglob("*.png"))
    Image.open(crop).resize((640, 480)).save(large_crop := tmp_path / "large.png")
    result = module_lab.predict([field, large_crop], 1)
    assert [prediction.file for prediction in result.calls] == [str(large_crop)]
    assert [skipped.file for skipped in result.skipped] == [str(field)]
    with pytest.raises(PollenlabError, match=r"a whole field.*segment"):
        module_lab.predict(field, 1)
