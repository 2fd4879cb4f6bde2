"""Detection of whole fields among images that should be crops."""

import numpy as np
import pytest
from PIL import Image

from pollenlab import Lab, PollenlabError
from pollenlab.data.loader import load_dataset
from pollenlab.data.whole_fields import ImageKind, check_single_grains, select_field_kinds
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, STAINS, draw_grain


def draw_crop(seed, size=None):
    crop = draw_grain(MORPHOLOGIES["simulated spiny"], STAINS[0], np.random.default_rng(seed))
    return crop.resize((size, size)) if size else crop


def draw_field(seed, width=640):
    crop = draw_crop(seed, 90)
    field = Image.new("RGB", (640, 480), crop.getpixel((0, 0)))
    for position in [(30 + seed, 40), (450, 60), (120, 330), (500, 350)]:
        field.paste(crop, position)
    return field.resize((width, width * 3 // 4))


def write_classes(root, **images_by_class):
    for name, images in images_by_class.items():
        (root / name).mkdir(parents=True)
        for number, image in enumerate(images):
            image.save(root / name / f"{number}.bmp")
    return root


@pytest.mark.parametrize("width", [640, 224])
def test_training_on_directories_of_fields_is_refused(tmp_path, width):
    fields = [draw_field(seed, width) for seed in range(6)]
    data = write_classes(tmp_path / "data", a=fields[:3], b=fields[3:])
    with pytest.raises(PollenlabError, match=r"holds whole fields"):
        Lab(tmp_path / "mlruns").train(data)
    assert not (tmp_path / "mlruns").exists()


@pytest.mark.parametrize("crop_count", [0, 6], ids=["class of fields", "single field"])
def test_fields_among_crops_are_reported(tmp_path, crop_count):
    crops = [draw_crop(seed) for seed in range(16)]
    fields = [draw_field(seed) for seed in range(1 if crop_count else 3)]
    write_classes(tmp_path, a=crops[6:], b=[*fields, *crops[:crop_count]])
    with pytest.raises(PollenlabError, match=r"whole fields.*b.0\.bmp"):
        check_single_grains(load_dataset(tmp_path))


def test_large_crops_are_accepted(tmp_path):
    write_classes(tmp_path, a=[draw_crop(seed, 600) for seed in range(3)], b=[draw_crop(3, 300)])
    check_single_grains(load_dataset(tmp_path))


def test_camera_frames_with_one_central_grain_are_accepted(tmp_path):
    frames = []
    for seed in range(6):
        crop = draw_crop(seed, 100)
        frames.append(Image.new("RGB", (640, 480), crop.getpixel((0, 0))))
        frames[-1].paste(crop, (265 + seed, 190))
    check_single_grains(load_dataset(write_classes(tmp_path, a=frames[:3], b=frames[3:])))


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ([None], set()),
        ([None, "field"], {None, "field"}),
        ([None] * 3, {None}),
        ([None] * 3 + ["crop"] * 4, set()),
        ([None, "field"] + ["crop"] * 4, {"field"}),
    ],
)
def test_undecided_images_follow_others_of_their_size(kinds, expected):
    selected = select_field_kinds([ImageKind(kind, (640, 480)) for kind in kinds])
    assert {image.kind for image in selected} == expected
