"""Verdicts on manual counts and on simulated predictions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from helpers.verdicts import RULE_CATALOG, TAXA, assess_counts, build_observations
from pollenlab import PollenlabError
from pollenlab.evaluation.intervals import compute_wilson_interval
from pollenlab.honey.assessment import assess_observations
from pollenlab.honey.review.plan import plan_review
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.statistics.spectrum import get_frequency_class

MEASUREMENTS = {
    "honeydew_per_pollen": 2,
    "coleosporium_spores": 0,
    "conductivity": 0.8,
    "other_chemistry": 1,
}


def build_correct_pairs(**counts):
    """Return correct predictions for `build_observations`. Unknown grains are of another taxon."""
    return {(name, "other" if name == "unknown" else name): n for name, n in counts.items()}


def get_thyme_verdict(observations):
    return assess_observations(observations, RULE_CATALOG, {}).verdict("greek-thyme")


@given(st.integers(0, 20000))
@pytest.mark.parametrize(("count", "outcome"), [(150, "pass"), (90, "inconclusive"), (40, "fail")])
def test_nectarless_pollen_changes_no_verdict(count, outcome, olea_count):
    verdict = assess_counts({"thyme": count, "Erica": 500 - count, "Olea": olea_count}).verdict(
        "greek-thyme"
    )
    assert verdict.verdict == outcome
    assert verdict.share == count / 500
    assert (verdict.low, verdict.high) == compute_wilson_interval(count, 500)


def test_small_count_is_inconclusive_with_additional_grain_count():
    verdict = assess_counts({"thyme": 5, "Erica": 5}).verdict("greek-thyme")
    assert verdict.verdict == "inconclusive"
    assert verdict.more_grains == 290


def test_additional_grain_count_decides_the_verdict():
    additional_count = (
        assess_counts({"thyme": 100, "Erica": 400}).verdict("greek-thyme").more_grains
    )
    for total, outcome in (
        (500 + additional_count, "pass"),
        (400 + additional_count, "inconclusive"),
    ):
        counts = {"thyme": total // 5, "Erica": total - total // 5}
        assert assess_counts(counts).verdict("greek-thyme").verdict == outcome


def test_denominator_includes_unknown_grains_and_excludes_debris():
    result = assess_counts({"thyme": 75, "Erica": 225, "unknown": 200, "starch": 90})
    verdict = result.verdict("greek-thyme")
    assert result.grains == 500
    assert result.unknown == 200
    assert result.not_pollen == 90
    assert verdict.share == 0.15
    assert verdict.verdict == "inconclusive"


@pytest.mark.parametrize(
    "name",
    [
        "Lamiaceae",
        "Lamiaceae indet",
        "Lamiaceae hexacolpate",
        "Thymbr",
        "T. capitata",
        "Thymbra/Origanum",
        "Thymbra Origanum",
        "Thymbra (?)",
        "Thymbra (or Satureja)",
        "Thymbra cf",
        "thyme group",
        "Kekik",
        "Unknown type A",
        "Not identified",
    ],
)
def test_ambiguous_thyme_name_is_inconclusive(name):
    counts = {"Thymbra": 40, name: 110, "Erica": 350}
    assert assess_counts(counts).verdict("greek-thyme").verdict == "inconclusive"


def test_unrecognized_name_prevents_a_fail():
    assert (
        assess_counts({"èõìÜñé": 150, "Erica": 350}).verdict("greek-thyme").verdict
        == "inconclusive"
    )
    assert assess_counts({"Salvia": 150, "Erica": 350}).verdict("greek-thyme").verdict == "fail"


def test_thyme_synonyms_share_one_key():
    names = "1.Thymbra", "THYME", "Thymbra capitata", "thymus_capitatus", "Coridothymus capitatus"
    names += "Thymus capitatus (L.) Hoffmanns. & Link", "Thymbra (thyme)", "Thymbra-type"
    assert {TAXA.key(name) for name in names} == {"thymbra"}
    assert not TAXA.belongs_to("Satureja thymbra", "Thymbra")


def test_nectar_status_is_inherited_from_genus_or_family():
    assert [TAXA.status(name) for name in ("Zea", "Quercus ilex", "Nova")] == ["no", "no", None]


@pytest.mark.parametrize(
    ("share", "expected"),
    [
        (0.029, "minor"),
        (0.03, "important minor"),
        (0.155, "important minor"),
        (0.16, "secondary"),
        (0.45, "secondary"),
        (0.451, "predominant"),
    ],
)
def test_frequency_class_boundaries(share, expected):
    assert get_frequency_class(share) == expected


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({}, "pass"),
        ({"conductivity": None}, "not-assessed"),
        ({"conductivity": 0.5}, "fail"),
        ({"coleosporium_spores": 1}, "fail"),
        ({"honeydew_per_pollen": None, "honeydew_elements": 100}, "fail"),
        ({"honeydew_elements": 5000}, "not-assessed"),
    ],
)
def test_pass_requires_all_measurements(change, outcome):
    measurements = {
        key: value for key, value in (MEASUREMENTS | change).items() if value is not None
    }
    result = assess_counts({"thyme": 100, "Erica": 400}, **measurements)
    assert result.verdict("pefkothymaromelo-pdo").verdict == outcome


@pytest.mark.parametrize(
    ("taxon", "outcome"),
    [
        ("Trifolium", "pass"),
        ("Castanea", "not-assessed"),
        ("Nova", "inconclusive"),
        ("Fabaceae other", "inconclusive"),
        ("unknown", "inconclusive"),
        ("Olea", "fail"),
    ],
)
def test_unifloral_requires_one_nectariferous_taxon_without_specific_rule(taxon, outcome):
    counts = {taxon: 500, "Rubus": 110, "Salix": 110, "Hedera": 110}
    assert assess_counts(counts).verdict("unifloral").verdict == outcome


def test_unverified_limit_and_other_denominator_are_reported():
    result = assess_counts({"thyme": 150, "Erica": 350, "Olea": 900})
    assert "the limit of 45%" in result.verdict("greek-heather").unverified
    assert "would be: fail" in result.verdict("greek-thyme").reasons[0]


def test_custom_limit_overrides_builtin_and_invalid_values_are_rejected(tmp_path):
    for text, message in (("at_least = 0.25", "per cent"), ("at_leats = 25", "'at_least'")):
        (tmp_path / "rules.toml").write_text(f"[rules.greek-thyme]\n{text}")
        with pytest.raises(PollenlabError, match=message):
            RuleCatalog.load(tmp_path)
    (tmp_path / "rules.toml").write_text("[rules.Greek_Thyme]\nat_least = 25")
    rule = RuleCatalog.load(tmp_path).rules["greek-thyme"]
    assert rule.limit == 0.25
    assert not rule.verified
    with pytest.raises(PollenlabError, match="up to 5 mS/cm"):
        RULE_CATALOG.parse_measurements({"conductivity": "450"})


def test_model_count_is_decided_with_wider_intervals():
    result = assess_observations(
        build_observations(build_correct_pairs(Thymbra=200, Erica=285, unknown=15)),
        RULE_CATALOG,
        {},
    )
    assert result.verdict("greek-thyme").verdict == "pass"
    assert result.verdict("greek-chestnut").verdict == "not-assessed"
    assert result.taxa[1].low < compute_wilson_interval(200, 500)[0]
    assert (
        get_thyme_verdict(
            build_observations(build_correct_pairs(Thymbra=20, Erica=470, unknown=10))
        ).verdict
        == "fail"
    )


def test_unreviewed_unknown_grains_prevent_pass_and_fail():
    pair_counts = {("unknown", "Thymbra"): 200} | build_correct_pairs(Thymbra=75, Erica=225)
    assert [
        get_thyme_verdict(build_observations(pair_counts, audit)).verdict for audit in (0, 60)
    ] == ["inconclusive"] * 2
    assert (
        get_thyme_verdict(
            build_observations(pair_counts, reviewed_pairs=[("unknown", "Thymbra")])
        ).verdict
        == "pass"
    )


def test_unreviewed_look_alikes_over_the_limit_prevent_a_fail():
    pair_counts = build_correct_pairs(Thymbra=20, Salvia=150, Erica=330)
    assert get_thyme_verdict(build_observations(pair_counts)).verdict == "inconclusive"
    assert (
        get_thyme_verdict(
            build_observations(pair_counts, reviewed_pairs=[("Salvia", "Salvia")])
        ).verdict
        == "fail"
    )
    observations = build_observations(pair_counts)
    queue_rows = plan_review(observations, RULE_CATALOG, {}, "greek-thyme").order[:10]
    assert {observations.predicted_labels[row] for row in queue_rows} == {"Salvia"}


def test_out_of_domain_sample_requires_audit_of_50_grains():
    pair_counts = build_correct_pairs(Thymbra=250, Erica=250)
    assert [
        get_thyme_verdict(build_observations(pair_counts, n, domain_confidence=0)).verdict
        for n in (49, 50)
    ] == [
        "inconclusive",
        "pass",
    ]
    targeted = build_observations(
        pair_counts, reviewed_pairs=[("Thymbra", "Thymbra")], domain_confidence=0
    )
    assert get_thyme_verdict(targeted).verdict == "inconclusive"


def test_targeted_review_does_not_mask_false_positives_in_audit():
    pair_counts = {("Thymbra", "other"): 120} | build_correct_pairs(Thymbra=70, Erica=310)
    for reviewed_pairs in ((), [("Thymbra", "Thymbra")]):
        verdict = get_thyme_verdict(build_observations(pair_counts, 50, reviewed_pairs))
        assert verdict.verdict != "pass"
        assert verdict.low < 0.16


def test_uniformly_low_margins_lower_the_threshold_and_flag_the_sample():
    observations = build_observations(build_correct_pairs(Thymbra=200, Trifolium=200, unknown=100))
    observations.margins[observations.margins > 0] = np.linspace(-0.25, 0.75, 400)
    result = assess_observations(observations, RULE_CATALOG, {})
    assert result.unknown == 100
    assert result.flagged


def test_uncertain_genus_is_reported_as_its_group():
    observations = build_observations(build_correct_pairs(Thymbra=100, Erica=400))
    observations.probabilities[observations.probabilities[:, 3] > 0.5] = [
        0.01,
        0.01,
        0.45,
        0.52,
        0.01,
    ]
    result = assess_observations(observations, RULE_CATALOG, {})
    assert [row.taxon for row in result.taxa] == ["Erica", "thyme-like Lamiaceae group"]
    assert result.verdict("greek-thyme").verdict == "inconclusive"


def test_size_filtered_objects_block_a_pass_that_they_could_change():
    observations = build_observations(build_correct_pairs(Thymbra=200, Erica=300))
    outcomes = [
        get_thyme_verdict(replace(observations, size_filtered_count=n)).verdict for n in (20, 600)
    ]
    assert outcomes == ["pass", "inconclusive"]
