"""Voxel sizes of real stacks, and stacks passed to a model for single images."""

import numpy as np
import pytest

from helpers.encoders import (
    encode_tiff,
)
from helpers.stacks import STACK, STACK_ENCODINGS, create_stack, write_planes
from pollenlab import Lab, PollenlabError
from pollenlab.data.grain_image import read_image_or_volume
from pollenlab.data.volumes import Volume, VolumeOptions, encode_ome_tiff


def test_metadata_voxel_size_is_used_only_if_plausible(real_data):
    metadata = {"axes": "ZYX", "unit": "micron", "spacing": 1.5}
    imagej_tiff = encode_tiff(STACK, imagej=True, resolution=(4, 5), metadata=metadata)
    assert read_image_or_volume(imagej_tiff).spacing == pytest.approx((1.5, 0.2, 0.25))
    assert read_image_or_volume(imagej_tiff, VolumeOptions.parse(None, "2,0.1")).spacing == (
        2,
        0.1,
        0.1,
    )
    assert read_image_or_volume(encode_ome_tiff(Volume(STACK, (1, 0.2, 0.3)))).spacing == (
        1,
        0.2,
        0.3,
    )
    [screen_dpi_file] = (real_data / "as-saved").glob("P_judaica*/*.tif")
    volume = read_image_or_volume(screen_dpi_file)
    assert volume.spacing is None
    assert len(volume.voxels) == 20


def test_stacks_are_rejected_by_2d_models_and_recipes(trained, sample, tmp_path):
    (tmp_path / "stack.tif").write_bytes(STACK_ENCODINGS["plain"])
    write_planes(tmp_path / "planes", STACK, "z{}.png")
    result = trained.predict([tmp_path, min(sample.iterdir())])
    assert len(result.calls) == 1
    assert ["a stack of planes" in file.reason for file in result.skipped] == [True, True]
    for seed in range(6):
        (tmp_path / "data" / "ab"[seed % 2]).mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / "data" / "ab"[seed % 2] / f"{seed}.npy", create_stack(seed))
    with pytest.raises(PollenlabError, match="takes single images"):
        trained.evaluate(tmp_path / "data")
    with pytest.raises(PollenlabError, match=r"choose from: .*stack"):
        Lab(tmp_path / "mlruns").train(tmp_path / "data", "frozen")
