"""Parsing of taxon names, and the effect of unrecognised names on verdicts."""

from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies as st

from helpers.verdicts import RULE_CATALOG, TAXA, assess_counts, build_observations
from pollenlab.honey.assessment import assess_observations


@pytest.mark.parametrize(
    "name",
    [
        *("Thymus (Lamiaceae)", "Lamiaceae: Thymus", "Lamiaceae (Thymus sp.)", "Thymus spp."),
        *("Tipo Thymus", "Thymus-Typ", "Type Thymus", "τύπος Thymus", "Thymus t.", "Thymus s.l."),
        *("12) Thymus", "03_Thymbra", "No. 4 Thymbra", "7 - Thymbra", "b) Thymbra"),
        *("Thymus L.", "Thymbra capitata (L.) Cav.", "Thymus vulgaris L., 1753"),
        *("Thymus capitatus Hoffmanns. et Link", "Thymus (Quendel)", "Kekik (Thymus sp.)"),
        *("ΘΥΜΑΡΙ", "Thymian", "pollen de thym", "Thymbra\u200b", "Thymus - thyme"),
    ],
)
def test_name_form_has_the_key_of_its_taxon(name):
    assert TAXA.key(name) == "thymbra"


@pytest.mark.parametrize(
    ("name", "genus"),
    [
        ("Citrus × sinensis", "Citrus"),
        ("Citrus x aurantium L.", "Citrus"),
        ("Thymus serpyllum", "Thymbra"),
        ("Thymus cf. vulgaris", "Thymbra"),
        ("Erica type 2", "Erica"),
        ("Paliurus spina-christi Mill.", "Paliurus"),
        ("Satureja thymbra L.", "Satureja"),
        ("S. thymbra", "Satureja"),
        ("3. S.thymbra L.", "Satureja"),
        ("T. Thymus", "Thymbra"),
        ("Thymus/Thymbra", "Thymbra"),
        ("Erica arborea group", "Erica"),
        ("Trifolium repens-Gruppe", "Trifolium"),
        ("Cytisus supranubius", "Spartocytisus"),
        ("Salvia rosmarinus Spenn.", "Rosmarinus"),
        ("Myosotis (forget-me-not)", "Myosotis"),
        ("Aesculus (horse chestnut)", "Aesculus"),
    ],
)
def test_name_resolves_to_genus(name, genus):
    assert TAXA.get_lineage(name)[0].name == genus


@pytest.mark.parametrize(
    ("name", "taxon"),
    [
        ("orange hawkweed", "Citrus"),
        ("cotton grass", "Gossypium"),
        ("Thymbra Satureia", "Thymbra"),
        ("Thymbra Satureia group", "Thymbra"),
        ("Thymus like group", "Thymbra"),
        ("Thymbra/S. thymbra", "Thymbra"),
        ("Thymus sp. & Ziziphora", "Thymbra"),
        ("Thymus oder Origanum", "Thymbra"),
        ("Thymus (unsicher)", "Thymbra"),
        ("Lamiaceae (ohne Thymus)", "Thymbra"),
        ("Ziziphora (thyme)", "Thymbra"),
    ],
)
def test_mention_of_a_taxon_does_not_count_for_it(name, taxon):
    assert not TAXA.belongs_to(name, taxon)
    assert TAXA.may_belong_to(name, taxon)


def test_abbreviated_satureja_thymbra_does_not_count_as_thyme():
    result = assess_counts({"Thymbra": 25, "S. thymbra": 150, "Rubus": 325})
    assert result.verdict("greek-thyme").verdict == "fail"


@pytest.mark.parametrize(
    ("name", "genus", "expected_status"),
    [
        ("Quercus ilex L.", "Quercus", "no"),
        ("F. alnus", "Frangula", "yes"),
        ("Vaccinium vitis-idaea", "Vaccinium", "yes"),
        ("Citrus medica", "Citrus", "yes"),
        ("Brassica oleracea", "Brassica", "yes"),
        ("Gossypium herbaceum", "Gossypium", "yes"),
    ],
)
def test_epithet_that_resembles_a_genus_is_not_a_mixture(name, genus, expected_status):
    assert TAXA.belongs_to(name, genus)
    assert TAXA.status(name) == expected_status


COMMON_MINOR_TAXA = dict.fromkeys(
    [
        *("Genista", "Ranunculus", "Verbascum", "Reseda", "Smilax", "Anthemis", "Convolvulus"),
        *("Frangula alnus", "Potentilla", "Achillea", "Caryophyllaceae", "Carpinus"),
    ],
    10,
)


@pytest.mark.parametrize(
    ("major_counts", "rule", "expected"),
    [
        ({"Erica": 380}, "greek-heather", "pass"),
        ({"Erica": 380}, "greek-orange", "fail"),
        ({"Rubus": 130, "Trifolium": 130, "Salix": 120}, "unifloral", "fail"),
    ],
)
def test_common_minor_taxa_do_not_block_a_verdict(major_counts, rule, expected):
    assert assess_counts(major_counts | COMMON_MINOR_TAXA).verdict(rule).verdict == expected


@pytest.mark.parametrize(
    "name", ["unbestimmt", "Indéterminés", "no identificado", "non identificati", "ΑΓΝΩΣΤΑ"]
)
def test_word_for_unknown_is_unknown(name):
    assert TAXA.key(name) == "unknown"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Thymbar", "Thymbra"),
        ("2. Tymus sp. (Lamiaceae)", "Thymbra"),
        ("T. capitata", "Thymbra"),
        ("Castanae sativa", "Castanea"),
        ("Brassica nappus", "Brassica napus"),
        ("Ziziphus", None),
        ("Erica arborea", None),
        ("Salix", None),
    ],
)
def test_suggest_returns_nearest_taxon(name, expected):
    assert TAXA.suggest_name(name) == expected


def test_misspelling_gets_a_suggestion_instead_of_a_nectar_status_request():
    result = assess_counts({"Thymbar": 150, "Erica": 350})
    reasons = " ".join(result.verdict("greek-thyme").reasons)
    assert "Did you mean Thymbra?" in reasons
    assert "Set the nectar status" not in reasons
    assert [(n.name, n.count) for n in result.unrecognised] == [("Thymbar", 150)]


def test_unrecognised_name_blocks_only_verdicts_that_it_could_change():
    outcomes = assess_counts({"Thymbra": 20, "Kekik": 130, "Rubus": 350}).get_outcomes()
    assert outcomes["greek-thyme"] == "inconclusive"
    assert outcomes["greek-chestnut"] == "fail"


def test_unrecognised_model_class_blocks_a_fail():
    observations = build_observations({("Trifolium",) * 2: 200, ("Erica",) * 2: 400}, audit=600)
    reviewed_labels = observations.reviewed_labels.copy()
    reviewed_labels[reviewed_labels == "Trifolium"] = "Thymbar"
    renamed = replace(
        observations,
        classes=(*observations.classes[:4], "Thymbar"),
        reviewed_labels=reviewed_labels,
    )
    assert (
        assess_observations(renamed, RULE_CATALOG, {}).verdict("greek-thyme").verdict
        == "inconclusive"
    )


def test_unrecognised_name_may_be_the_forbidden_spore():
    measurements = {"honeydew_per_pollen": 2, "conductivity": 0.7, "other_chemistry": 1}
    counts = {"Thymbra": 150, "Rubus": 350, "Coleosporum": 2}
    result = assess_counts(counts, coleosporium_spores=0, **measurements)
    assert result.verdict("pefkothymaromelo-pdo").verdict == "inconclusive"


CANDIDATE_TAXA = (
    *("Thymbra", "Erica", "Citrus", "Castanea", "Eucalyptus", "Rosmarinus", "Salvia", "Robinia"),
    *("Myosotis", "Trifolium", "Rubus", "Olea", "debris"),
)


@settings(max_examples=25)
@given(
    st.dictionaries(st.sampled_from(CANDIDATE_TAXA), st.integers(5, 500), min_size=2, max_size=5),
    st.integers(1, 200),
    st.sampled_from([["standard"], ["general"], ["granada-pdo", "portugal"]]),
)
def test_conclusive_verdict_holds_for_every_resolution_of_an_unrecognised_name(
    counts, count, rules
):
    outcomes = assess_counts(counts | {"Xqzv": count}, rules).get_outcomes()
    conclusive_outcomes = {
        rule: outcome for rule, outcome in outcomes.items() if outcome in ("pass", "fail")
    }
    for taxon in CANDIDATE_TAXA:
        resolved = counts | {taxon: counts.get(taxon, 0) + count}
        assert (
            conclusive_outcomes.items() <= assess_counts(resolved, rules).get_outcomes().items()
        ), taxon
