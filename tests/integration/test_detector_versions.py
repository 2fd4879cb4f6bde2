"""Detectors as registry versions: training, promotion, and their use by `segment` and `honey`."""

import json
import subprocess
import sys

import pytest

from helpers.fields import DISCS, draw_discs, simulate_camera
from pollenlab import PollenlabError

SEGMENT_PROGRAM = """
import sys
from pollenlab import Lab
print(Lab(sys.argv[1]).segment(sys.argv[2], sys.argv[3]).detector, "mlflow" in sys.modules)
"""


@pytest.fixture
def field_path(tmp_path):
    simulate_camera(draw_discs(DISCS)).save(tmp_path / "field.bmp")
    return tmp_path / "field.bmp"


def get_detector_directory(lab):
    return lab.detector_service.load_detector(1).detector.directory


def test_version_is_trained_on_boxes_and_corrections(detector_lab):
    [version] = detector_lab.detectors()
    assert version.metrics["training_fields"] + version.metrics["holdout_fields"] == 3
    assert version.metrics["base_f1"] > 0.8
    assert version.metrics["average_precision"] > 0.3
    assert (version.version, version.base, version.champion) == (1, 0, False)


def test_classifier_commands_ignore_detectors(detector_lab):
    detector_lab.promote_detector(1, "a test")
    assert sorted(run.version for run in detector_lab.runs(fold=False)) == [1, 2]
    assert detector_lab.champion() == 2
    detector_lab.clean([1], remove=True)
    assert get_detector_directory(detector_lab).is_dir()


def test_sample_records_the_champion_until_rollback(detector_lab, field_path):
    promotion = detector_lab.promote_detector(1, "a test")
    assert promotion.comparison.challenger.marked == promotion.comparison.champion.marked > 0
    [name] = detector_lab.honey(field_path, fields=True, sample="new").detectors
    assert name.startswith("version 1 (")
    detector_lab.rollback_detector()
    assert detector_lab.detector_service.load_detector().name.startswith("built-in (")
    history = [(event.action, event.version) for event in detector_lab.detector_history()]
    assert history == [("promote", 1), ("rollback", 0)]
    with pytest.raises(PollenlabError, match="no earlier champion"):
        detector_lab.rollback_detector()


def test_detector_that_loses_pollen_needs_a_reason(detector_lab):
    settings_file = get_detector_directory(detector_lab) / "detector.json"
    settings_file.write_text(json.dumps({"grain_threshold": 0.999999}))
    with pytest.raises(PollenlabError, match="finds 0 of") as error:
        detector_lab.promote_detector(1)
    assert error.value.parameter == "reason"
    assert detector_lab.promote_detector(1, "a test").overruled
    assert detector_lab.promote_detector("built-in").overruled is None


@pytest.mark.parametrize("detector", [7, "nothing"])
def test_unknown_detector_is_refused(detector_lab, field_path, tmp_path, detector):
    with pytest.raises(PollenlabError, match=str(detector)) as error:
        detector_lab.segment(field_path, tmp_path / "out", detector=detector)
    assert error.value.parameter == "detector"


def test_honey_counts_the_boxes_of_another_tool(lab, field_path, tmp_path):
    (box_file := tmp_path / "boxes.csv").write_text("file,x,y,w,h\nfield.bmp,80,70,80,80")
    assessment = lab.honey(field_path, fields=True, use_boxes=box_file)
    assert assessment.detectors[0].startswith("boxes from boxes.csv (")
    assert [grain.box for grain in lab.sample(assessment.sample).grains()] == [[80, 70, 80, 80]]


def test_segment_finds_the_default_detector_without_mlflow(detector_lab, field_path, tmp_path):
    arguments = [detector_lab.workspace, field_path, tmp_path / "out"]
    output = subprocess.check_output([sys.executable, "-c", SEGMENT_PROGRAM, *arguments], text=True)
    assert output.split()[::2] == ["built-in", "False"]
