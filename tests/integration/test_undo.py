"""Withdraw uploads that a trained model has counted, and upload them again."""

from helpers.cli import run_cli_json
from helpers.fields import draw_discs, simulate_camera
from helpers.records import add_sample, open_repository

DISCS = [(90, 80, 40), (250, 110, 45), (390, 70, 35), (150, 250, 45), (360, 260, 40)]


def test_retaken_field_counts_each_grain_once_through_withdrawals(module_lab, tmp_path):
    def upload_field(file_name):
        return module_lab.honey(tmp_path / file_name, fields=True, sample="retaken")

    image = draw_discs(DISCS, (480, 340))
    simulate_camera(image).save(tmp_path / "first.png")
    simulate_camera(image.crop((22, 11, 480, 340))).save(tmp_path / "second.png")
    upload_field("first.png")
    upload_field("second.png")
    sample = module_lab.sample("retaken")
    sample.undo_change(1)
    assert sample.assess().grains == len(DISCS)
    assert sample.assess().overlaps == {}
    assert upload_field("first.png").grains == len(DISCS)
    sample.withdraw_fields(2, 3)
    assert sample.assess().grains == 0
    assert upload_field("first.png").grains == len(DISCS)
    assert [region.name for region in sample.load_snapshot().regions] == ["4"]


def test_undo_command_prints_the_new_change(tmp_path):
    add_sample(open_repository(tmp_path), "a").review({1: "Citrus"})
    [change] = run_cli_json("undo", "a", "--answer", 1, "--workspace", tmp_path)["changes"]
    assert change["description"] == "Withdrew the answer of grain 1."
