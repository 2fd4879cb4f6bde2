"""Compare a sample with the others, and tabulate a season."""

import csv
import io

import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from scipy.stats import ttest_rel

from helpers.records import add_sample
from pollenlab import Lab, PollenlabError
from pollenlab.honey.season import cache
from pollenlab.honey.season.unusual_taxa import MIN_REFERENCE_COUNT

CRETAN_COUNT = {"Thymbra": 150, "Erica": 100, "Olea": 250}


@pytest.fixture
def lab(repository):
    return Lab(repository.workspace.root_directory)


def add_count(repository, name, counts, **details):
    [sample] = repository.add_counts({name: counts}, "chosen", False)
    sample.describe(details)
    return sample


def add_references(repository, sample_count):
    for index in range(sample_count):
        counts = CRETAN_COUNT | {"Thymbra": 120 + 6 * index}
        add_count(repository, f"reference {index}", counts, origin="Crete")


def read_table(season):
    return list(csv.DictReader(io.StringIO(season.encode_file("season.csv").decode("utf-8-sig"))))


def find_accuracy(season, method, taxon):
    return next(row for row in season.accuracy if (row.method, row.taxon) == (method, taxon))


def test_similarity_matches_synonyms_and_species(lab, repository):
    add_count(repository, "target", CRETAN_COUNT, replicate_group="jar")
    add_count(repository, "far", {"Castanea": 450, "Erica": 50})
    add_count(repository, "near", {"thyme": 300, "Erica arborea": 200, "olive": 500, "starch": 90})
    add_count(repository, "too small", {"Thymbra": 3, "Erica": 2, "Olea": 5})
    add_count(repository, "replicate", CRETAN_COUNT, replicate_group="Jar")
    add_count(repository, "archived", CRETAN_COUNT).move_to_archive()
    near, far = lab.compare_sample("target").similar
    assert (near.sample, near.similarity) == ("near", pytest.approx(1))
    assert (far.similarity, far.largest_difference) == (pytest.approx(0.1), "Castanea")


def test_unusual_taxa_need_enough_references(lab, repository):
    add_count(repository, "target", {"Thymbra": 150, "Olea": 250, "Tilia": 100}, origin="crete")
    add_references(repository, MIN_REFERENCE_COUNT - 1)
    origin_check, type_check = lab.compare_sample("target").checks
    assert origin_check.unusual == []
    assert "too few" in origin_check.describe_result()
    assert type_check.describe_result() == "The sample has no declared type."
    add_count(repository, "last reference", CRETAN_COUNT, origin="CRETE")
    unusual = lab.compare_sample("target").checks[0].unusual
    assert {row.taxon: row.direction for row in unusual} == {"Tilia": "high", "Erica": "low"}


def test_taxon_that_model_lacks_is_not_missing(lab, repository):
    add_references(repository, MIN_REFERENCE_COUNT)
    add_sample(repository, "target", 70).describe({"origin": "Crete"})
    unusual = lab.compare_sample("target").checks[0].unusual
    assert {row.taxon for row in unusual} == {"Erica", "Thymbra"}


def test_count_that_awaits_audit_has_no_shares(lab, repository):
    add_sample(repository, "a", domain_confidence=0)
    with pytest.raises(PollenlabError, match="audit"):
        lab.compare_sample("a")
    [row] = read_table(lab.season())
    assert (row["count"], row["grains"]) == ("images, audit due", "")


def test_bias_matches_paired_t_interval(lab, repository):
    manual_shares = [0.40, 0.46, 0.37]
    for name, share in zip("abc", manual_shares, strict=True):
        add_sample(repository, name, 10).review({1: "Erica"})
        add_count(
            repository, name, {"thyme": round(100 * share), "Erica": round(100 - 100 * share)}
        )
    season = lab.season()
    row = find_accuracy(season, "model alone", "Thymbra")
    expected = ttest_rel([0.5] * 3, manual_shares).confidence_interval()
    assert (row.pairs, row.bias) == (3, pytest.approx(0.09))
    assert (row.bias_low, row.bias_high) == pytest.approx(expected)
    assert find_accuracy(season, "model with review", "Thymbra").bias == pytest.approx(-0.01)
    # The odd grains are all Thymbra, and the even ones none.
    assert row.split_sd == pytest.approx(0.5)


def test_repeatability_pools_variance_within_groups(lab, repository):
    groups = {"jar 1": [20, 24, 22], "jar 2": [50, 56], "jar 3": [70]}
    for group, counts in groups.items():
        for count in counts:
            spectrum = {"Thymbra": count, "Erica": 100 - count}
            add_count(repository, f"{group} {count}", spectrum, replicate_group=group)
    row = find_accuracy(lab.season(), "manual", "Thymbra")
    assert row.replicate_groups == 2
    assert row.repeatability_sd == pytest.approx(np.sqrt((8 + 18) / 3) / 100)


def test_period_selects_by_date_of_analysis(lab, repository):
    for name in ("2019-12-31", "2020-01-01", "2020-12-31", "2021-01-01"):
        add_count(repository, name, CRETAN_COUNT, date_analyzed=name)
    assert [row["sample"] for row in read_table(lab.season(2020, "2020"))] == [
        "2020-01-01",
        "2020-12-31",
    ]
    with pytest.raises(PollenlabError, match="is after"):
        lab.season("2021", "2020")


def test_row_holds_signed_verdict_and_quantitative_result(lab, repository):
    sample = add_count(repository, "a", {"thyme": 300, "Erica": 200}, declared_type="greek-thyme")
    sample.quantify_pollen(10, total_area=100, counted_area=1)
    sample.sign("Analyst")
    [row] = read_table(lab.season())
    assert (row["signed_verdict"], row["changed_since_signing"]) == ("pass", "false")
    assert (row["grains_per_10g"], row["share:Thymbra"]) == ("50000", "0.6")
    sample.remove_quantitative_analysis()
    assert read_table(lab.season())[0]["changed_since_signing"] == "true"


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "<r>Θυμάρι</r>", "007", "mailto:a"])
def test_workbook_keeps_text(lab, repository, text):
    add_count(repository, text, CRETAN_COUNT)
    stream = io.BytesIO(lab.season().encode_file("season.xlsx"))
    workbook = CalamineWorkbook.from_filelike(stream)
    assert workbook.get_sheet_by_name("Season", load_merged_cells=True).to_python()[1][0] == text


def test_csv_escapes_formula(lab, repository):
    add_count(repository, "=1+1", CRETAN_COUNT)
    assert read_table(lab.season())[0]["sample"] == "'=1+1"


def test_cache_is_reused_until_sample_or_its_taxa_change(lab, repository, monkeypatch):
    sample, read_names = add_sample(repository, "a"), []
    add_sample(repository, "b")
    compute_figures = cache.compute_sample_figures
    monkeypatch.setattr(
        cache,
        "compute_sample_figures",
        lambda snapshot: read_names.append(snapshot.sample.name) or compute_figures(snapshot),
    )
    expected = lab.season()
    lab.class_taxon("Tilia", "no")
    assert lab.season() == expected
    assert read_names == ["a", "b"]
    sample.review({1: "Tilia"})
    assert read_table(lab.season())[0]["share:Tilia"] == "0.25"
    lab.class_taxon("Tilia", "not pollen")
    assert read_table(lab.season())[0]["grains"] == "3"
    assert read_names == ["a", "b", "a", "a"]
    (lab.workspace / "cache" / "sample-figures.json").write_text("{")
    assert lab.season().samples == 2


def test_later_samples_are_no_references(lab, repository):
    add_count(repository, "undated import", CRETAN_COUNT)
    for day in ("01", "02", "03"):
        add_count(repository, day, CRETAN_COUNT, date_analyzed=f"2020-05-{day}")
    add_count(repository, "stored later", CRETAN_COUNT)
    assert [row.sample for row in lab.compare_sample("02").similar] == ["undated import", "01"]


def test_detail_key_is_read_in_any_spelling(lab, repository):
    add_count(repository, "a", CRETAN_COUNT, origin="Crete")
    add_count(repository, "b", CRETAN_COUNT, Origin="Crete")
    assert lab.compare_sample("b").checks[0].references == 1
    assert [row["origin"] for row in read_table(lab.season())] == ["Crete", "Crete"]


def test_new_taxon_is_not_unusual_if_references_have_their_own_too(lab, repository):
    add_count(repository, "target", CRETAN_COUNT | {"Tilia": 10}, origin="Crete")
    add_references(repository, MIN_REFERENCE_COUNT)
    assert [row.taxon for row in lab.compare_sample("target").checks[0].unusual] == ["Tilia"]
    add_count(repository, "with Rubus", CRETAN_COUNT | {"Rubus": 20}, origin="Crete")
    assert lab.compare_sample("target").checks[0].unusual == []
