"""The cache of a sample's grains and predictions."""

import pytest

from helpers.records import EMPTY_BOX, add_inference_run, add_sample
from pollenlab import PollenlabError


def test_answer_reuses_the_cached_grains(repository):
    sample = add_sample(repository, "a")
    grains = sample.load_snapshot().records.grains
    sample.review({1: "debris"})
    assert sample.load_snapshot().records.grains is grains


def test_mark_of_a_failed_transaction_is_not_cached(repository):
    sample = add_sample(repository, "a")
    field_id = min(sample.list_field_names())
    with pytest.raises(PollenlabError, match="not a label"):
        sample.add_grain(field_id, EMPTY_BOX, "no")
    sample.add_grain(field_id, (200, 320, 30, 30), "Citrus")
    assert sample.grains()[-1].box == [200, 320, 30, 30]


def test_new_predictions_and_withdrawn_grains_are_read(repository):
    sample = add_sample(repository, "a")
    assert not sample.assess().flagged
    add_inference_run(sample, "b" * 32, domain_confidence=0.1)
    assert sample.assess().flagged
    sample.withdraw_fields(1)
    assert sample.grains() == []
