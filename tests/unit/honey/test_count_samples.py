"""Divided lists, unmarked percentages and unusual spellings. ' / ' ends a line."""

import pytest

from helpers.count_sheets import read_sheet
from pollenlab.honey.manual_counts import CountSheetError

TRAVERSES = "Taxon,Traverse 1,Traverse 2 / Thymbra,10,10 / Erica,190,190 / "


@pytest.mark.parametrize("divider", ["Sfakia", "Total,200,200"])
def test_divided_list_with_several_count_columns_is_refused(divider):
    text = f"{TRAVERSES}{divider} / Citrus,190,210"
    with pytest.raises(CountSheetError, match="B5 may start a second sample: row 4") as refusal:
        read_sheet(text)
    sheet = read_sheet(text, **vars(refusal.value.fixes[0].mapping))
    assert sheet.samples == {"": {"Thymbra": 20, "Erica": 380, "Citrus": 400}}


def test_total_of_both_lists_joins_them():
    sheet = read_sheet(f"{TRAVERSES}Sfakia / Citrus,190,210 / Total,390,410")
    assert sheet.samples == {"": {"Thymbra": 20, "Erica": 380, "Citrus": 400}}


def test_columns_of_different_samples_are_not_added_to_find_a_second_list():
    sheet = read_sheet("Taxon,Hive 1,Hive 2 / Erica,400,380 / Minor forms / Citrus,190,210")
    assert sheet.samples["Hive 2"] == {"Erica": 380, "Citrus": 210}


@pytest.mark.parametrize(
    "text",
    [
        "Taxon,Hive 1,Hive 2 / Thymbra,30,55 / Erica,70,44",
        "Taxon,Hive 1,Hive 2 / Thymbra,30,55 / Erica,70,44 / Total,100,99",
        "Sample,Thymbra,Erica / Hive 1,30,70 / Hive 2,55,44",
    ],
)
def test_unmarked_percentages_are_refused_until_mapped_as_counts(text):
    with pytest.raises(CountSheetError, match=r"B2.*may be a percentage") as refusal:
        read_sheet(text)
    sheet = read_sheet(text, **vars(refusal.value.fixes[0].mapping))
    assert sheet.samples["Hive 2"] == {"Thymbra": 55, "Erica": 44}


@pytest.mark.parametrize(
    ("text", "expected_totals"),
    [
        ("taxon,count / Thymbra,30 / Erica,70", [100]),
        ("Taxon,Hive 1 (count),Hive 2 (count) / Thymbra,30,55 / Erica,70,45", [100, 100]),
        ("Taxon,Hive 1,Hive 2 / Thymbra,30,55 / Erica,70,445", [100, 500]),
        ("Taxon,Traverse 1,Traverse 2 / Thymbra,30,35 / Erica,70,65", [200]),
    ],
)
def test_counts_of_100_grains_are_read(text, expected_totals):
    assert [sum(counts.values()) for counts in read_sheet(text).samples.values()] == expected_totals


@pytest.mark.parametrize(
    "text",
    [
        "taxon,count / Honey locust,150 / Erica,350",
        "Honey locust,150 / Erica,350",
        "Sample,Honey locust,Erica / A,150,350",
    ],
)
def test_synonym_with_a_sample_word_is_a_taxon(text):
    assert list(read_sheet(text).samples.values()) == [{"Honey locust": 150, "Erica": 350}]


def test_synonym_in_the_position_of_a_title_is_refused():
    with pytest.raises(CountSheetError, match=r"A4.*a taxon or the title"):
        read_sheet("taxon,count / Honey heather / Erica,350 / Honey locust / Robinia,400")


@pytest.mark.parametrize(
    ("text", "expected"), [("1.52E+02", 152), ("1,52E+02", 152), ("5.00E+00", 5), ("1.20e+01", 12)]
)
def test_exact_scientific_notation_is_a_count(text, expected):
    sheet = read_sheet(f"taxon;count / Thymbra;{text} / Erica;350")
    assert sheet.samples == {"": {"Thymbra": expected, "Erica": 350}}


@pytest.mark.parametrize(
    ("text", "message"), [("1.52E+03", "may be rounded"), ("1.52E+01", "whole number")]
)
def test_inexact_scientific_notation_is_refused(text, message):
    with pytest.raises(CountSheetError, match=f"B2.*{message}"):
        read_sheet(f"taxon;count / Thymbra;{text} / Erica;350")
