"""List grains for review, and read the answers in a review sheet."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from helpers.records import add_sample
from pollenlab import PollenlabError
from pollenlab.cli.commands.review_lists import list_grains
from pollenlab.honey.review.grain_view import GrainView
from pollenlab.honey.review.sheet import read_review_answers


def read_rows(directory, rows):
    (path := directory / "review.csv").write_text(f"sample;grain;call;answer\n{rows}")
    return read_review_answers(SimpleNamespace(name="Hive 7"), path)


@pytest.mark.parametrize("number", ["1003", "1003.0", "1003,00", "1,003", "1.003", "1 003"])
def test_spreadsheet_number_formats_are_parsed(tmp_path, number):
    assert read_rows(tmp_path, f"Hive 7;{number};Erica;ok\nTotal;1;;\n") == {1003: "Erica"}


def test_answer_for_another_sample_is_refused(tmp_path):
    with pytest.raises(PollenlabError, match="row 2 belongs to the sample Hive 8"):
        read_rows(tmp_path, "Hive 8;1;Erica;ok\n")


def test_audit_is_listed_without_predictions(repository, tmp_path):
    sample = add_sample(repository, "a", 60)
    text = list_grains(sample, "audit", 30, None).text
    list_grains(sample, "audit", 30, tmp_path / "sheet")
    html, table = ((tmp_path / "sheet" / f"review.{end}").read_text() for end in ("html", "csv"))
    assert [output for output in (text, html, table) if "Thymbra" in output] == []
    assert html.count("Its position in the field") == 50


def test_queue_is_listed_with_suggestions_and_progress(repository):
    text = list_grains(add_sample(repository, "a", 400), "queue", 30, None).text
    assert "Erica 100%, Thymbra 0%" in text
    assert "Testing greek-heather, the closest verdict" in text


@pytest.mark.parametrize(
    ("um_per_px", "expected_scale", "expected_bar_px"),
    [(0.25, "10 µm", 120), (None, "50 pixels", 150)],
)
def test_scale_bar_has_its_stated_length(um_per_px, expected_scale, expected_bar_px):
    view = GrainView.render(Image.new("RGB", (100, 60), "white"), um_per_px, None, None)
    pixels = np.asarray(Image.open(io.BytesIO(view.image)).convert("L"))
    assert view.scale == expected_scale
    assert (pixels < 128).any(axis=0).sum() == expected_bar_px
