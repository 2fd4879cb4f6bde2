"""Candidates and prediction sets, for every kind of model."""

import csv
import io

import pytest

from helpers.release_fixtures import release_lab as release_lab
from helpers.releases import MODELS, list_input_files


def assert_ranked(result):
    for call in result.calls:
        labels = [candidate.label for candidate in call.candidates]
        assert labels[0] == call.label
        assert len(set(labels)) == 3
        assert call.candidates[1].confidence >= call.candidates[2].confidence
        if call.prediction_set is not None:
            assert call.prediction_set[:3] == labels[: len(call.prediction_set)]


@pytest.mark.parametrize("name", MODELS)
def test_released_model_has_sets_if_its_predictions_allow(release_lab, name):
    version = MODELS[name]["version"]
    result = release_lab.predict(list_input_files(name)[:1], version)
    table = release_lab.predictions(version).select("val", "clean")
    assert (result.coverage == 0.95) == (table.has_probabilities and len(table) >= 19)
    assert (result.calls[0].prediction_set is None) == (result.coverage is None)
    assert len(result.calls[0].candidates) == min(3, len(table.classes))


def test_hard_vote_ranks_the_losing_classes(lab, sample):
    [ensemble] = lab.ensemble([1, 2], ["hard"])
    result = lab.predict(sorted(sample.iterdir())[:8], ensemble.version)
    assert_ranked(result)
    assert result.coverage == 0.95
    assert all(call.candidates[1].confidence > 0 for call in result.calls)


def test_weak_model_has_larger_sets(trained, sample):
    weak, good = (trained.predict(sorted(sample.iterdir())[:16], version) for version in (1, 2))
    assert_ranked(weak)
    weak_size, good_size = (sum(len(c.prediction_set) for c in r.calls) for r in (weak, good))
    assert weak_size > good_size
    row = next(csv.DictReader(io.StringIO(weak.csv(candidates=True).decode())))
    assert row["prediction_set"].split("|") == weak.calls[0].prediction_set
    assert row["label_3"] == weak.calls[0].candidates[2].label
