"""Failed audits: corrected counts, the extended audit, and blocked signing."""

import numpy as np
import pytest

from helpers.records import add_sample, review_audit
from helpers.verdicts import RULE_CATALOG, build_observations
from pollenlab import PollenlabError
from pollenlab.cli.honey_formatting import format_assessment
from pollenlab.honey.assessment import assess_observations
from pollenlab.honey.review.plan import plan_review
from pollenlab.honey.statistics.audit_correction import reassign_predictions, round_counts


def get_counts(assessment):
    return {row.taxon: row.count for row in assessment.taxa}


def test_audit_of_only_debris_leaves_no_grains():
    pair_counts = {("Thymbra", "debris"): 360, ("Erica", "debris"): 250, ("unknown", "debris"): 60}
    result = assess_observations(build_observations(pair_counts, audit=50), RULE_CATALOG, {})
    assert result.grains == 0
    assert result.not_pollen == 670
    assert result.taxa == []
    assert "cannot be signed" in result.signing_error


def test_mostly_wrong_audit_is_extended_to_300_grains():
    pair_counts = {("Thymbra", "Rubus"): 400, ("Erica", "Erica"): 200}
    observations = build_observations(pair_counts, audit=50)
    blocked = assess_observations(observations, RULE_CATALOG, {})
    assert blocked.audit.failed
    assert blocked.audit.due == 250
    assert {verdict.verdict for verdict in blocked.verdicts} <= {"inconclusive", "not-assessed"}
    assert plan_review(observations, RULE_CATALOG, {}).order[:250].tolist() == [*range(50, 300)]
    extended = assess_observations(build_observations(pair_counts, audit=300), RULE_CATALOG, {})
    assert extended.signing_error == ""
    assert extended.verdict("greek-thyme").verdict == "fail"
    assert get_counts(extended) == pytest.approx({"Rubus": 400, "Erica": 200}, abs=2)


def test_one_wrong_class_is_corrected_without_blocking():
    pair_counts = {("Thymbra", "Rubus"): 100, ("Erica", "Erica"): 400}
    result = assess_observations(build_observations(pair_counts, audit=50), RULE_CATALOG, {})
    assert result.audit.corrected
    assert result.signing_error == ""
    assert result.grains == 500
    assert get_counts(result) == pytest.approx({"Erica": 400, "Rubus": 100, "Thymbra": 0}, abs=12)
    assert all(row.low <= row.share <= row.high for row in result.taxa)


def test_unknown_grains_that_are_debris_leave_the_grain_count():
    pair_counts = {("unknown", "debris"): 200, ("Erica", "Erica"): 400}
    result = assess_observations(build_observations(pair_counts, audit=50), RULE_CATALOG, {})
    assert result.grains == 400
    assert result.unknown == 0


@pytest.mark.parametrize("answer", ["Erica arborea", "Erica"])
def test_audit_with_few_errors_keeps_the_counts(answer):
    pair_counts = {("Erica", answer): 470, ("Erica", "Rubus"): 30}
    result = assess_observations(build_observations(pair_counts, audit=50), RULE_CATALOG, {})
    assert not result.audit.failed
    assert get_counts(result).get("Rubus", 0) == result.audit.wrong


def test_failing_partial_audit_must_be_completed():
    result = assess_observations(
        build_observations({("Thymbra", "Rubus"): 500}, audit=12), RULE_CATALOG, {}
    )
    assert not result.flagged
    assert "of which 12 are reviewed" in result.signing_error


def test_errors_found_by_targeted_review_are_not_counted_twice():
    audit_counts, targeted_counts = np.array([[10.0, 10.0]]), np.array([[0.0, 100.0]])
    counts = reassign_predictions(
        np.array([0]), np.array([100]), audit_counts, np.zeros((1, 2)), targeted_counts
    )
    assert counts.tolist() == [100, 0]


def test_round_counts_keeps_the_sum():
    assert round_counts(np.array([1.4, 1.35, 1.25])).tolist() == [2, 1, 1]


def test_flagged_sample_is_signed_only_after_its_audit(repository):
    sample = add_sample(repository, "a", 60, domain_confidence=0.1)
    with pytest.raises(PollenlabError, match="random audit of 50 grains, of which 0 are reviewed"):
        sample.sign("Analyst")
    review_audit(sample, "ok")
    assert sample.sign("Analyst").signature.number == 1


def test_flagged_sample_shows_shares_only_after_its_audit(repository):
    def render_outputs():
        files = sample.draft().files
        return format_assessment(sample.assess()), files["html"].decode(), files["csv"].decode()

    sample = add_sample(repository, "a", 60, domain_confidence=0.1)
    share = f"{sample.assess().taxa[0].share:.1%}"
    text, html, table = render_outputs()
    assert sample.assess().spectrum_unverified
    assert share not in text
    assert f">{share}<" not in html
    assert all("unverified model output" in output for output in (text, html, table))
    review_audit(sample, "ok")
    text, html, table = render_outputs()
    assert share in text
    assert f">{share}<" in html
    assert not any("unverified model output" in output for output in (text, html, table))


def test_report_after_a_failed_audit_has_corrected_counts(repository):
    sample = add_sample(repository, "a", 70)
    review_audit(sample, "debris")
    html = sample.draft().files["html"].decode()
    assert "The counts are estimates" in html
    assert "cannot be signed" in html
    with pytest.raises(PollenlabError, match="too many wrong predictions"):
        sample.sign("Analyst")
