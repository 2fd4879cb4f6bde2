"""The order of the review queue, and the rule that ends the review."""

from dataclasses import replace

import numpy as np
import pytest

from helpers.verdicts import (
    CLASSES,
    RULE_CATALOG,
    TAXA,
    build_observations,
    load_rule_catalog,
    shuffle_pairs,
)
from pollenlab.honey.assessment import assess_observations
from pollenlab.honey.review.plan import plan_review
from pollenlab.honey.statistics.observations import Observations


def answer_rows(observations, pair_counts, rows):
    is_answered = observations.is_reviewed | np.isin(range(len(observations.margins)), rows)
    labels = np.where(is_answered, shuffle_pairs(pair_counts)[1], "")
    return replace(observations, reviewed_labels=labels)


def review_until_settled(pair_counts, rule, rule_catalog=RULE_CATALOG):
    """Answer the queue with the true labels. Return the observations and the last progress."""
    observations = build_observations(pair_counts)
    while not (plan := plan_review(observations, rule_catalog, {}, rule)).progress.is_settled:
        observations = answer_rows(observations, pair_counts, plan.order[:3])
    return observations, plan.progress


@pytest.mark.parametrize(
    ("pair_counts", "rule", "expected_outcome"),
    [
        ({("Thymbra", "Thymbra"): 140, ("Erica", "Erica"): 360}, "greek-thyme", "pass"),
        (
            {("Thymbra", "Thymbra"): 40, ("Erica", "Erica"): 310, ("unknown", "other"): 150},
            "greek-thyme",
            "fail",
        ),
        (
            {("Thymbra", "Thymbra"): 40, ("Thymbra", "other"): 140, ("Erica", "Erica"): 320},
            "greek-thyme",
            "fail",
        ),
        (
            {("Erica", "Erica"): 160, ("Erica", "Rubus"): 90, ("Trifolium", "Trifolium"): 250},
            "greek-heather",
            "fail",
        ),
    ],
    ids=["correct", "many unknown", "unseen look-alike", "over-predicted"],
)
def test_clear_sample_is_settled_within_60_answers(pair_counts, rule, expected_outcome):
    observations, progress = review_until_settled(pair_counts, rule)
    assert progress.outcome == expected_outcome
    assert assess_observations(observations, RULE_CATALOG, {}).verdict(rule).verdict == (
        expected_outcome
    )
    assert observations.is_reviewed.sum() <= 60


def test_missed_grains_are_reviewed_until_the_sample_passes():
    pair_counts = {("Thymbra", "Thymbra"): 95, ("Salvia", "Thymbra"): 55, ("Erica", "Erica"): 350}
    observations, progress = review_until_settled(pair_counts, "greek-thyme")
    assert progress.outcome == "pass"
    assert observations.is_reviewed.sum() <= 60


def test_sample_at_its_limit_is_settled_as_inconclusive():
    pair_counts = {("Thymbra", "Thymbra"): 90, ("Erica", "Erica"): 410}
    observations, progress = review_until_settled(pair_counts, "greek-thyme")
    assert progress.outcome == "inconclusive"
    assert observations.is_reviewed.sum() <= 60


def test_pass_is_not_settled_by_answers_that_false_positives_could_give():
    """A share at the limit means 25% false positives. 10 answers miss those in 5% of samples."""
    pair_counts = {("Erica", "Erica"): 300, ("Trifolium", "Trifolium"): 200}
    erica_rows = np.flatnonzero(shuffle_pairs(pair_counts)[0] == "Erica")
    observations = build_observations(pair_counts)
    before, after = (
        plan_review(
            answer_rows(observations, pair_counts, rows), RULE_CATALOG, {}, "greek-heather"
        ).progress
        for rows in (erica_rows[-10:], erica_rows[-25:])
    )
    assert before.outcome == "pass"
    assert not before.is_settled
    assert after.is_settled


def test_selected_correct_grains_do_not_settle_a_pass():
    pair_counts = {("Thymbra", "Thymbra"): 70, ("Thymbra", "other"): 110, ("Erica", "Erica"): 320}
    observations = build_observations(pair_counts, reviewed_pairs=[("Thymbra", "Thymbra")])
    assert not plan_review(observations, RULE_CATALOG, {}, "greek-thyme").progress.is_settled


def test_stratified_answers_correct_one_class_and_are_no_audit():
    pair_counts = {("Erica", "Erica"): 160, ("Erica", "Rubus"): 90, ("Salvia", "Salvia"): 250}
    erica_rows = np.flatnonzero(shuffle_pairs(pair_counts)[0] == "Erica")
    observations = answer_rows(build_observations(pair_counts), pair_counts, erica_rows[-60:])
    result = assess_observations(observations, RULE_CATALOG, {})
    counts = {row.taxon: row.count for row in result.taxa}
    assert result.audit.grains == 0
    assert result.audit.corrected
    assert counts["Salvia"] == 250
    assert counts["Erica"] == pytest.approx(160, abs=25)


@pytest.mark.parametrize(
    ("declared_type", "expected_rule"),
    [(None, "greek-heather"), ("multifloral", "greek-heather"), ("greek-thyme", "greek-thyme")],
)
def test_claim_is_the_declared_type_or_the_closest_verdict(declared_type, expected_rule):
    pair_counts = {("Thymbra", "Thymbra"): 50, ("Erica", "Erica"): 200, ("unknown", "other"): 240}
    plan = plan_review(build_observations(pair_counts), RULE_CATALOG, {}, declared_type)
    assert plan.progress.rule == expected_rule
    assert sorted(plan.order) == [*range(490)]


def test_required_audit_precedes_the_queue_and_withholds_the_share():
    pair_counts = {("Thymbra", "Thymbra"): 250, ("Erica", "Erica"): 250}
    observations = build_observations(pair_counts, audit=20, domain_confidence=0)
    plan = plan_review(observations, RULE_CATALOG, {})
    assert plan.order[:30].tolist() == [*range(20, 50)]
    assert plan.progress.describe_audit() == "Audited: 20 of 50."
    assert plan.progress.share is None


def test_too_few_grains_need_no_answers():
    observations = build_observations({("Thymbra", "Thymbra"): 100})
    progress = plan_review(observations, RULE_CATALOG, {}).progress
    assert progress.is_settled
    assert "a verdict requires 300" in progress.describe_next_step()


def test_size_filtered_objects_that_block_a_pass_are_queued():
    observations = build_observations({("Thymbra", "Thymbra"): 200, ("Erica", "Erica"): 300})
    observations = replace(observations, size_filtered_count=600)
    plan = plan_review(observations, RULE_CATALOG, {}, "greek-thyme")
    assert plan.progress.outcome == "inconclusive"
    assert (plan.order[: plan.progress.answers_needed] >= 500).mean() > 0.5


def test_sample_without_grains_is_settled():
    observations = Observations(TAXA, classes=CLASSES, probabilities=np.zeros((0, len(CLASSES))))
    plan = plan_review(observations, RULE_CATALOG, {})
    assert plan.progress.is_settled
    assert plan.order.tolist() == []


@pytest.mark.parametrize(
    ("limits", "expected_outcome"),
    [
        ("at_least = 30\nalso = { Salvia = { below = 5 } }", "fail"),
        ("at_least = 30\nalso = { Salvia = { at_most = 0 } }", "fail"),
        ("at_least = 30\nalso = { Salvia = { below = 40 } }", "pass"),
        (
            "at_least = 80\nalternative = { at_least = 30, also = { Salvia = { above = 5 } } }",
            "pass",
        ),
    ],
)
def test_rule_with_several_limits_is_settled_on_its_verdict(tmp_path, limits, expected_outcome):
    rule_catalog = load_rule_catalog(
        tmp_path, f'[rules.own]\ntaxon = "Erica"\nsource = "A"\n{limits}'
    )
    pair_counts = {("Erica", "Erica"): 250, ("Salvia", "Salvia"): 100, ("Trifolium", "Rubus"): 150}
    observations, progress = review_until_settled(pair_counts, "own", rule_catalog)
    assert progress.outcome == expected_outcome
    assert observations.is_reviewed.sum() <= 60
