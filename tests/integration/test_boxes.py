"""Training and evaluation on box annotations."""

import numpy as np
from PIL import Image

from helpers.factories import SMALL_SETTINGS
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, draw_grain


def test_model_trained_on_boxes_without_slides_has_same_slide_scores(empty_lab, tmp_path):
    rng, rows = np.random.default_rng(0), []
    for number in range(6):
        field = Image.new("RGB", (640, 160), (228, 228, 228))
        for column, name in enumerate(["simulated spiny", "simulated oval"] * 2):
            grain = draw_grain(MORPHOLOGIES[name], (0.25, 1.0, 0.45), rng)
            field.paste(grain, (160 * column + 8, 8))
            rows.append(f"{name},{160 * column + 8},8,{grain.width},{grain.height},{number}.png")
        field.save(tmp_path / f"{number}.png")
    (table := tmp_path / "boxes.csv").write_text("\n".join(rows))
    version = empty_lab.train(
        table, settings=SMALL_SETTINGS | {"colour": False, "copies": 0}
    ).version
    result = empty_lab.evaluate(table, version)
    assert not empty_lab.predictions(version).has_slides
    assert result.n == 24
    assert result.accuracy > 0.9
