"""Segmentation of real images, and the `segment` command."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from helpers.cli import cli, run_cli_json
from helpers.fields import (
    DISCS,
    draw_discs,
    encode_image,
    list_sources,
    select_at_point,
    simulate_camera,
)
from pollenlab import PollenlabError
from pollenlab.data.image_content import classify_image_kind
from pollenlab.data.volumes import read_volume
from pollenlab.segmentation.input_type import check_fields
from pollenlab.segmentation.pipeline import segment_fields


def test_real_clear_grains_are_followed_through_focus(real_data):
    """A simulated field of real stacks. Clear grains turn from bright to dark on the way."""
    planes = np.ones((5, 600, 900))
    for cell, file in enumerate(sorted((real_data / "urticaceae3d").rglob("*.tif"))[::100]):
        stack = read_volume(file).voxels[2::4].astype(float)
        _, height, width = stack.shape
        radius = np.hypot(*np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j])
        stack /= np.median(stack[:, radius > 1], axis=1)[:, None, None]
        part = planes[:, cell // 3 * 300 :, cell % 3 * 300 :][:, :height, :width]
        part += (stack - 1) * np.clip((1 - radius) * 10, 0, 1)
    images = [Image.fromarray(np.clip(190 * plane, 0, 255).astype("u1")) for plane in planes]
    [field] = segment_fields([(str(z), encode_image(image)) for z, image in enumerate(images)])
    assert (field.plane_count, len(field.grains)) == (5, 6)


def test_segment_command_scores_itself_against_boxes(tmp_path):
    simulate_camera(draw_discs(DISCS)).save(field := tmp_path / "f.png")
    rows = [f"a,{x - r},{y - r},{2 * r},{2 * r},f.png" for x, y, r in [*DISCS[:3], (650, 470, 20)]]
    (boxes := tmp_path / "boxes.csv").write_text("\n".join(rows))
    reply = run_cli_json(
        "segment", field, "--out", tmp_path / "out", "--boxes", boxes, cwd=tmp_path
    )
    assert {"file", "field", "x", "y", "w", "h"} <= set(reply["grains"][0])
    assert (reply["score"]["precision"], reply["score"]["recall"]) == (3 / 5, 3 / 4)
    assert not (tmp_path / "mlruns").exists()
    process = cli("segment", reply["grains"][0]["file"], "--out", tmp_path / "again", exit_code=2)
    assert "are crops" in process.stderr


def test_real_crops_and_fields_are_told_apart(real_data):
    for taxon in sorted(filter(Path.is_dir, (real_data / "pollen73s").iterdir())):
        largest = max(taxon.iterdir(), key=lambda file: file.stat().st_size)
        crop = Image.open(largest).convert("RGB")
        pads = (crop.height // 5, crop.height // 2), (crop.width // 2, crop.width // 4), (0, 0)
        assert classify_image_kind(crop) != "field", largest
        assert classify_image_kind(Image.fromarray(np.pad(crop, pads, "edge"))) != "field", largest
        with pytest.raises(PollenlabError, match="are crops"):
            check_fields(list_sources(*sorted(taxon.iterdir())[:4]))
    for _, file in list_sources(real_data / "fields" / "rice", real_data / "fields" / "sediment"):
        assert classify_image_kind(Image.open(file)) == "field"


def test_crowded_rice_is_split_and_scale_bar_is_not_counted(real_data):
    sources = list_sources(*(real_data / "fields" / "rice" / name for name in ("1.jpg", "21.jpg")))
    with_scale_bar, crowded = segment_fields(sources)
    sizes = np.array([max(grain.w, grain.h) for grain in crowded.grains])
    assert len(sizes) > 330
    assert (sizes > 1.5 * np.median(sizes)).mean() < 0.02
    assert not select_at_point(with_scale_bar.grains, 2131, 1756)


def test_real_sediment_gives_its_three_grains(real_data):
    [field] = segment_fields(list_sources(real_data / "fields" / "sediment"))
    # The three are model-labelled.
    for point in ((1500, 520), (1210, 980), (2170, 1330)):
        assert len(select_at_point(field.grains, *point)) == 1
    assert len(field.grains) <= 4
    assert not any(classify_image_kind(grain.crop) == "field" for grain in field.grains)


def test_real_fields_that_share_only_sensor_dust_are_not_merged(real_data):
    directory = real_data / "boxed-fields" / "ntnu"
    paths = [next(directory.rglob(f"field_{number}.jpg")) for number in (197, 198, 242, 243)]
    results = segment_fields(list_sources(*paths))
    assert [(result.plane_count, result.overlaps) for result in results] == [(1, ())] * 4


def test_the_masked_fossil_grain_is_found_once(real_data):
    [field] = segment_fields(list_sources(real_data / "fields" / "fossil-stack"))
    mask = np.asarray(Image.open(real_data / "fields" / "fossil-mask" / "GT_mask.png"))
    y, x = np.argwhere(mask).mean(axis=0)
    [grain] = select_at_point(field.grains, x, y)
    assert field.plane_count == 9
    assert grain.plane in (3, 4, 5)
    assert mask[grain.y : grain.y + grain.h, grain.x : grain.x + grain.w].sum() > 0.9 * mask.sum()


def test_frame_with_one_central_grain_is_accepted_as_field(real_data):
    path = real_data / "reference-fields/Calystegia macrostegia/CM061715_40X4B_2278.jpg"
    check_fields(list_sources(path))
    [field] = segment_fields(list_sources(path))
    assert len(field.grains) == 1
