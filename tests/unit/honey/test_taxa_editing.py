"""Adding and removing rows of a laboratory's table of taxa."""

import pytest

from helpers.verdicts import TAXA, assess_counts
from pollenlab import PollenlabError
from pollenlab.honey.taxonomy.editing import (
    PossibleMisspellingError,
    add_taxa,
    read_custom_taxa,
    remove_names,
)
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.honey.taxonomy.taxa_file import Taxon

HEADER_0_1_0 = "taxon,synonyms,family,nectar,group,verified,source\n"


def get_thyme_outcome(directory, name):
    result = assess_counts({name: 150, "Rubus": 350}, taxa=TaxonTable.load(directory))
    return result.verdict("greek-thyme").verdict


def load_rows(directory, rows):
    (directory / "taxa.csv").write_text(HEADER_0_1_0 + rows, encoding="utf-8")
    return TaxonTable.load(directory)


def test_adding_a_misspelling_is_refused_atomically(tmp_path):
    with pytest.raises(PossibleMisspellingError, match=r"Did you mean Thymbra\?"):
        add_taxa(tmp_path, [Taxon("Ziziphus", nectar="yes"), Taxon("Thymbar", nectar="yes")])
    assert read_custom_taxa(tmp_path) == []


def test_distinct_confirms_a_similar_name(tmp_path):
    add_taxa(
        tmp_path, [Taxon("Thymelaea", nectar="yes"), Taxon("Thymbar", nectar="yes", distinct=True)]
    )
    assert get_thyme_outcome(tmp_path, "Thymbar") == "fail"


def test_names_that_differ_in_a_word_or_number_are_accepted(tmp_path):
    names = ["Simulated spiny", "Simulated pored", "class 10", "class 11"]
    add_taxa(tmp_path, [Taxon(name, nectar="yes") for name in names])
    assert [row.name for row in read_custom_taxa(tmp_path)] == names


@pytest.mark.parametrize("nectar", ["yes", "no"])
def test_stored_misspelling_does_not_fail_its_taxon(nectar, tmp_path):
    load_rows(tmp_path, f"Thymbar,,,{nectar},,false,No source\n")
    assert get_thyme_outcome(tmp_path, "Thymbar") == "inconclusive"


def test_stored_misspelling_does_not_pass_unifloral(tmp_path):
    taxa = load_rows(tmp_path, "Castanae,,,yes,,false,No source\n")
    verdict = assess_counts({"Castanae": 350, "Rubus": 150}, taxa=taxa).verdict("unifloral")
    assert verdict.verdict == "inconclusive"
    assert verdict.reasons == ["'Castanae' is not recognised. Did you mean Castanea?"]


def test_synonym_replaces_a_stored_misspelling(tmp_path):
    load_rows(tmp_path, "Thymbar,,,yes,,false,No source\n")
    add_taxa(tmp_path, [Taxon("thyme", synonyms=("Thymbar",))])
    assert get_thyme_outcome(tmp_path, "Thymbar") == "pass"


def test_removing_a_synonym_keeps_other_synonyms(tmp_path):
    add_taxa(tmp_path, [Taxon("Thymbra", synonyms=("Kekik", "Zaatar"))])
    assert remove_names(tmp_path, ["kekik", "Erica"]) == ["kekik"]
    assert get_thyme_outcome(tmp_path, "Kekik") == "inconclusive"
    assert get_thyme_outcome(tmp_path, "Zaatar") == "pass"


def test_removing_an_entry_restores_the_builtin_status(tmp_path):
    add_taxa(tmp_path, [Taxon("Cistus", nectar="yes"), Taxon("rockrose", group="Cistaceae")])
    assert TaxonTable.load(tmp_path).status("Cistus") == "yes"
    remove_names(tmp_path, ["Cistus"])
    assert TaxonTable.load(tmp_path).entries == TAXA.entries


def test_repeated_entry_adds_one_row(tmp_path):
    for _ in range(2):
        add_taxa(tmp_path, [Taxon("Ziziphus", nectar="yes")])
    assert len(read_custom_taxa(tmp_path)) == 1


def test_table_of_0_1_0_overrides_newer_builtin_names(tmp_path):
    rows = "Hedysarum,Sulla,,,,,\nLepto,Leptospermum,,yes,,,\nBrassica,Raps,,,,,\n"
    taxa = load_rows(tmp_path, rows + "unbestimmt,,,yes,,,\nTipo Thymus,,,yes,,,\n")
    assert [taxa.key(n) for n in ("Sulla", "Leptospermum", "Raps")] == [
        "hedysarum",
        "lepto",
        "brassica",
    ]
    assert taxa.key("unbestimmt") == "unknown"
    assert taxa.belongs_to("Tipo Thymus", "Thymbra")


def test_synonym_cannot_merge_two_builtin_taxa(tmp_path):
    with pytest.raises(PollenlabError, match="already a name of Salvia"):
        load_rows(tmp_path, "Thymbra,Salvia,,,,,\n")


@pytest.mark.parametrize(
    ("names", "status", "is_verified"),
    [
        ("Artemisia,Rumex,Fraxinus,Sambucus nigra,Chelidonium,Luzula", "no", True),
        ("Juglans", "no", False),
        ("Aesculus,Ailanthus,Parthenocissus,Coriandrum,Galactites,Sulla", "yes", False),
        ("Leptospermum,Thymus vulgaris,Spartocytisus,Mesembryanthemum,Persea", "yes", False),
    ],
)
def test_builtin_nectar_status(names, status, is_verified):
    actual = {(TAXA.status(name), TAXA.is_verified(name)) for name in names.split(",")}
    assert actual == {(status, is_verified)}


def test_remarks_column_survives_an_edit(tmp_path):
    (tmp_path / "taxa.csv").write_text(
        'Taxon;Synonym;Remarks\nThymbra;"Kekik\nZaatar";From Crete\n'
    )
    add_taxa(tmp_path, [Taxon("Ziziphus", nectar="yes")])
    first = read_custom_taxa(tmp_path)[0]
    assert (first.synonyms, first.notes) == (("Kekik", "Zaatar"), "From Crete")
