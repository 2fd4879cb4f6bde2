"""The built-in rules and rule sets, and the verdicts that they give."""

import pytest
from hypothesis import given, strategies as st

from helpers.verdicts import (
    RULE_CATALOG,
    TAXA,
    assess_counts,
    build_observations,
    load_rule_catalog,
)
from pollenlab.cli import honey_formatting
from pollenlab.honey.assessment import assess_observations

MINOR_COUNTS = {"Rubus": 110, "Salix": 110, "Hedera": 110}


def test_default_selection_is_the_rules_of_0_1_0():
    greek = [f"greek-{name}" for name in ("chestnut", "heather", "sunflower", "orange", "cotton")]
    expected = ["greek-thyme", "pefkothymaromelo-pdo", "unifloral", *greek, "eucalyptus"]
    assert list(RULE_CATALOG.active_rules) == expected


def test_every_builtin_rule_names_nectariferous_taxa():
    names = {name for rule in RULE_CATALOG.rules.values() for _, name in rule.list_taxa()}
    assert {TAXA.status(name) for name in names} == {"yes"}


def test_verdicts_of_unverified_sets_are_marked():
    result = assess_counts({"Erica": 500}, ["poland", "spain", "portugal", "kissouri-pdo"])
    assert [v.rule for v in result.verdicts if not v.unverified[0].startswith("the limit")] == []
    assert len(result.verdicts) == 17


@pytest.mark.parametrize(
    ("counts", "outcome", "reason"),
    [
        ({"Myosotis": 275, "Trifolium": 225}, "inconclusive", "Myosotis pollen is over"),
        ({"Myosotis": 900, **MINOR_COUNTS}, "inconclusive", "Myosotis pollen is over"),
        ({"Robinia": 175, **MINOR_COUNTS}, "inconclusive", "polish-robinia"),
        ({"Robinia": 40, "Robinia pseudoacacia": 20, **MINOR_COUNTS}, "inconclusive", "under"),
        ({"Lavandula": 70, **MINOR_COUNTS}, "inconclusive", "Lavandula pollen is under"),
        ({"Tilia": 900, **MINOR_COUNTS}, "inconclusive", "Tilia pollen is under"),
        ({"Myosotis": 200, "Rubus": 190, "Salix": 110}, "inconclusive", "Without it, Rubus"),
        ({"Thymbra": 110, **MINOR_COUNTS}, "not-assessed", "a rule of its own"),
        (
            {"Trifolium repens": 200, "Trifolium": 200, **MINOR_COUNTS},
            "inconclusive",
            "lies within",
        ),
        ({"Robinia": 10, "Myosotis": 20, **MINOR_COUNTS}, "fail", ""),
    ],
)
def test_unifloral_respects_representation(counts, outcome, reason):
    verdict = assess_counts(counts).verdict("unifloral")
    assert verdict.verdict == outcome
    assert reason in " ".join(verdict.reasons)


def test_unverified_representation_is_marked():
    verdict = assess_counts({"Tilia": 900, **MINOR_COUNTS}).verdict("unifloral")
    assert verdict.unverified == ["that Tilia pollen is under-represented"]


@pytest.mark.parametrize(
    ("taxon", "rule", "conductivity", "outcome"),
    [
        ("Thymbra", "greek-thyme", 1.3, "fail"),
        ("Thymbra", "greek-thyme", 0.8, "pass"),
        ("Castanea", "greek-chestnut", 0.3, "fail"),
        ("Castanea", "greek-chestnut", 1.3, "pass"),
        ("Erica", "greek-heather", 1.3, "pass"),
        ("Trifolium", "unifloral", 1.3, "fail"),
        ("Arbutus", "unifloral", 1.3, "pass"),
        ("Xqzv", "unifloral", 1.3, "inconclusive"),
    ],
)
def test_conductivity_that_contradicts_the_type_fails_it(taxon, rule, conductivity, outcome):
    result = assess_counts({taxon: 480, "Rubus": 20}, conductivity=conductivity)
    assert result.verdict(rule).verdict == outcome


def test_verdict_lists_assessed_criteria():
    counts = {"Thymbra": 150, "Rubus": 350}
    result = assess_counts(counts)
    verdict = result.verdict("greek-thyme")
    assert (verdict.verdict, verdict.assessed) == ("pass", ["Thymbra share"])
    assert verdict.not_assessed == ["Conductivity", "The decree's chemical limits"]
    assert "Conductivity; The decree's chemical limits" in honey_formatting.format_assessment(
        result
    )
    measured = assess_counts(counts, conductivity=0.4).verdict("greek-thyme")
    assert measured.assessed == ["Thymbra share", "Conductivity"]


@pytest.mark.parametrize(
    ("measurements", "chestnut", "orange"),
    [
        ({}, "inconclusive", "inconclusive"),
        ({"conductivity": 1.2}, "pass", "fail"),
        ({"conductivity": 0.3}, "fail", "pass"),
    ],
)
def test_conductivity_decides_between_two_origins(measurements, chestnut, orange):
    outcomes = assess_counts({"Castanea": 920, "Citrus": 80}, **measurements).get_outcomes()
    assert (outcomes["greek-chestnut"], outcomes["greek-orange"]) == (chestnut, orange)


@pytest.mark.parametrize(("taxon", "rule"), [("Erica", "greek-heather"), ("Rubus", "unifloral")])
def test_thyme_precedes_unverified_and_general_rules(taxon, rule):
    outcomes = assess_counts({"Thymbra": 150, taxon: 350}).get_outcomes()
    assert (outcomes["greek-thyme"], outcomes[rule]) == ("pass", "inconclusive")


@given(
    st.dictionaries(
        st.sampled_from(["Thymbra", "Erica", "Citrus", "Castanea", "Robinia", "Echium", "Rubus"]),
        st.integers(20, 900),
        min_size=1,
    )
)
def test_passes_share_one_origin(counts):
    passes = {v.taxon for v in assess_counts(counts, ["all"]).verdicts if v.verdict == "pass"}
    assert len(passes) <= 1 or passes == {"Erica", "Ericaceae"}


@pytest.mark.parametrize(
    ("rule", "counts", "outcome"),
    [
        ("polish-rape", {"Brassica napus L.": 700}, "pass"),
        ("polish-rape", {"Brassica": 700}, "inconclusive"),
        ("polish-rape", {"Brassica nappus": 700}, "inconclusive"),
        ("polish-rape", {"Brassica nigra": 700}, "fail"),
        ("polish-robinia", {"Robinia": 350}, "pass"),
        ("granada-chestnut", {"Castanea": 900}, "pass"),
        ("granada-chestnut", {"Castanea": 900, "Erica": 1}, "fail"),
        ("granada-chestnut", {"Castanea": 900, "Ericaceae": 1}, "inconclusive"),
        ("granada-rosemary", {"Rosmarinus": 200}, "pass"),
        ("granada-rosemary", {"Rosmarinus": 124, "Lavandula": 80}, "pass"),
        ("granada-rosemary", {"Rosmarinus": 124, "Lavandula": 10}, "fail"),
        ("barroso", {"Erica": 100, "Calluna": 100, "Eucalyptus": 20}, "pass"),
        ("barroso", {"Erica": 200, "Eucalyptus": 48}, "inconclusive"),
        ("barroso", {"Erica": 200, "Eucalyptus": 90}, "fail"),
        ("barroso", {"Erica": 200, "unknown": 90}, "inconclusive"),
        ("barroso-urze", {"Erica": 200}, "fail"),
        ("kissouri-pdo", {"Erica": 700}, "pass"),
    ],
)
def test_builtin_rule_on_1000_grains(rule, counts, outcome):
    result = assess_counts(counts | {"Rubus": 1000 - sum(counts.values())}, [rule])
    assert result.get_outcomes() == {rule: outcome}


def test_second_taxon_that_the_model_lacks_is_not_assessed():
    observations = build_observations({("Erica", "Erica"): 300, ("Trifolium", "Trifolium"): 200})
    verdict = assess_observations(observations, RULE_CATALOG.select_rules(["barroso"]), {}).verdict(
        "barroso"
    )
    assert verdict.verdict == "not-assessed"
    assert "Eucalyptus share" in verdict.not_assessed


def test_denominator_of_all_pollen_includes_nectarless_pollen(tmp_path):
    rule_catalog = load_rule_catalog(tmp_path, '[rules.greek-thyme]\ndenominator = "all"')
    counts = {"Thymbra": 150, "Rubus": 350, "Olea": 1000, "debris": 500}
    verdict = assess_counts(counts, rule_catalog=rule_catalog).verdict("greek-thyme")
    assert (verdict.verdict, verdict.share, verdict.denominator) == ("fail", 0.1, "all")


def test_rule_with_only_a_maximum_claims_no_origin(tmp_path):
    rule_catalog = load_rule_catalog(
        tmp_path, '[rules.no-olive]\ntaxon = "Olea"\nbelow = 10\nsource = "A buyer"'
    )
    for olive_count, outcome in ((10, "pass"), (200, "fail")):
        counts = {"Thymbra": 150, "Rubus": 350, "Olea": olive_count}
        outcomes = assess_counts(counts, rule_catalog=rule_catalog).get_outcomes()
        assert (outcomes["no-olive"], outcomes["greek-thyme"]) == (outcome, "pass")
