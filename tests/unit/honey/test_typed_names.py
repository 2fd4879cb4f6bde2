"""Typed taxon names, and renamed taxa."""

import pytest

from helpers.reports import add_manual_sample, read_html_texts
from pollenlab import Lab, PollenlabError
from pollenlab.honey import TaxonTable, match_typed_name, remove_names, rename_taxon

USED_NAMES = ["trema_micrantha", "Erica arborea", "Myrcia 1", "acacia_a", "acacia_b", "Thymbra"]
USED_NAMES += ["Serjania erecta", "Serjania hebecarpa"]


@pytest.mark.parametrize(
    ("name", "expected_name", "expected_suggestions"),
    [
        ("trema", "trema_micrantha", ()),
        ("Trema micrantha", "trema_micrantha", ()),
        ("THYMBRA", "Thymbra", ()),
        ("Timbra", "Thymbra", ()),
        ("Eucaliptus", "Eucalyptus", ()),
        ("Eucalyptsu", "Eucalyptsu", ("Eucalyptus",)),
        ("Cissus", "Cissus", ("Cistus",)),
        ("Serjania", "Serjania", ("Serjania erecta", "Serjania hebecarpa")),
        ("Thymus", "Thymus", ("Thymbra",)),
        ("Erica", "Erica", ()),
        ("Erica scoparia", "Erica scoparia", ()),
        ("Trema orientalis", "Trema orientalis", ()),
        ("Myrcia 11", "Myrcia 11", ()),
    ],
)
def test_match_typed_name(name, expected_name, expected_suggestions):
    match = match_typed_name(TaxonTable.load(), name, USED_NAMES)
    assert match.name == expected_name
    assert match.suggestions == expected_suggestions


@pytest.mark.parametrize("name", ["Trema?", "cf. Trema", "Trema/Celtis", "Trema group"])
def test_hedged_name_is_kept(name):
    assert match_typed_name(TaxonTable.load(), name, USED_NAMES).name == name


def test_misspelt_answer_is_stored_as_the_known_taxon(stored_sample):
    stored_sample.review({1: "Eucaliptus", 2: "Errica"})
    assert [grain.answer for grain in stored_sample.grains()[:2]] == ["Eucalyptus", "Erica"]


def test_renamed_taxon_applies_to_classes_answers_and_counts(repository, stored_sample):
    repository.add_counts({"a": {"Thymbra": 300, "Olea": 100}}, "chosen", False)
    stored_sample.review({2: "Thymbra"})
    files, outcomes = stored_sample.sign("A").files, stored_sample.assess(True).get_outcomes()
    rename_taxon(repository.rules_directory, "Thymbra", "Θυμάρι Κρήτης", "A")
    stored_sample.review({4: "thymbra"})
    assert [grain.label for grain in stored_sample.grains()] == ["Θυμάρι Κρήτης"] * 4
    assert stored_sample.assess(True).taxa[0].taxon == "Θυμάρι Κρήτης"
    assert stored_sample.assess(True).get_outcomes() == outcomes
    assert stored_sample.reports()[0].files == files
    rename_taxon(repository.rules_directory, "Θυμάρι Κρήτης", "Thymbra", "A")
    assert [grain.label for grain in stored_sample.grains()] == ["Thymbra"] * 4


def test_provisional_name_takes_the_status_of_its_new_genus(repository, stored_sample):
    stored_sample.review({1: "type 3"})
    rename_taxon(repository.rules_directory, "type 3", "Olea cuspidata", "A")
    assert stored_sample.grains()[0].label == "Olea cuspidata"
    assert stored_sample.assess().nectariferous == 3


@pytest.mark.parametrize("new_name", ["Erica", "heather", "unknown", "debris"])
def test_rename_to_another_taxon_or_reserved_name_is_refused(tmp_path, new_name):
    with pytest.raises(PollenlabError):
        rename_taxon(tmp_path, "Thymbra", new_name, "A")
    assert not (tmp_path / "taxa.csv").exists()


@pytest.mark.parametrize(
    ("name", "new_name"),
    [
        ("Thymbra", "Trifolium repens"),
        ("Lamiaceae", "Salvia officinalis"),
        ("Trifolium repens", "Thymbra"),
    ],
)
def test_rename_across_genera_is_refused(tmp_path, name, new_name):
    with pytest.raises(PollenlabError, match="another taxon"):
        rename_taxon(tmp_path, name, new_name, "A")


def test_renamed_species_keeps_its_genus_and_nectar_status(repository):
    counts = {"Erica manipuliflora": 300, "Trifolium": 100, "Quercus coccifera": 600}
    sample = add_manual_sample(repository, counts)
    rename_taxon(repository.rules_directory, "Erica manipuliflora", "Σουσούρα", "A")
    rename_taxon(repository.rules_directory, "Quercus coccifera", "Πουρνάρι", "A")
    assessment = sample.assess()
    assert [row.taxon for row in assessment.taxa] == ["Πουρνάρι", "Σουσούρα", "Trifolium"]
    assert assessment.verdict("greek-heather").share == 0.75


def test_verdict_and_season_show_the_new_name(repository):
    sample = add_manual_sample(repository, declared_type="greek-thyme")
    rename_taxon(repository.rules_directory, "Thymbra", "Cretan thyme", "A")
    assert [text for text in read_html_texts(sample.draft()) if "Thymbra" in text] == []
    assert "share:Cretan thyme" in Lab(repository.workspace.root_directory).season().columns


def test_answer_under_a_removed_new_name_keeps_its_taxon(repository, stored_sample):
    rename_taxon(repository.rules_directory, "Thymbra", "Cretan thyme", "A")
    stored_sample.review({2: "Cretan thyme"})
    remove_names(repository.rules_directory, ["Cretan thyme"])
    assert stored_sample.grains()[1].label == "Thymbra"
