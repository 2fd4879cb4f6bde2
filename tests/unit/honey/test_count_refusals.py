"""Count sheets that must be refused, and the mappings that resolve them. ' / ' ends a line."""

import pytest

from helpers.count_sheets import make_workbook, read_sheet
from pollenlab import PollenlabError
from pollenlab.honey.manual_counts import CountSheetError

HEADER = "taxon,count / "
ROWS = [["taxon", "count"], ["Thymbra", 150], ["Erica", 350]]
COUNTS = {"Thymbra": 150, "Erica": 350}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        # Values
        *(
            (f"taxon;count / Thymbra;150 / Erica;{value}", "B3 holds.*whole number")
            for value in ("12,5", "-3", "30%", "ca. 300", "many", "?", "|||| ||", ">300")
        ),
        (HEADER + "Thymbra,150 / Erica,1.000", "B3.*thousands or decimals"),
        (HEADER + "Thymbra,150 / Erica,#REF!", "B3 holds a formula"),
        (HEADER + "Thymbra,150 / Erica,100001", "B3.*limit of 100000"),
        (HEADER + "Thymbra,30.125 / Erica,69.875", "B2.*may be a percentage"),
        ("taxon,% / Thymbra,30 / Erica,70", "B2.*no column holds counts"),
        ("Takson,Udział / Thymbra,30 / Erica,70", "B2.*adds up to 100"),
        ("taxon,count,note / Thymbra,150, / Erica,1,350", "C3.*thousands separator"),
        (HEADER + "Thymbra,150 / 17,350", "A3.*not the name of a taxon"),
        ("Spectrum (%) / Taxon,Hive 1 / Thymbra,30 / Erica,70", "B3.*may be a percentage"),
        ("grain,label / 1,Thymbra / 2,Erica / 3,Erica", "A2.*numbers the rows"),
        (HEADER + "Lamiaceae,170 / of which Thymbra,150", "A3 repeats grains"),
        ("Taxon,Count,Count (second analyst) / Thymbra,150,140 / Erica,350,360", "C1 starts"),
        # Totals
        (HEADER + "Thymbra,150 / Total,400", "B3 is a total of 400.*add up to 150"),
        (HEADER + "Thymbra,150 / Erica,350 / ,12", "B4 has no taxon"),
        ("Taxon,T1,T2,Total / Thymbra,70,80,150 / Erica,170,180,360", "D3.*add up to 350"),
        ("Taxon,Slide 1,Slide 2,Count / Thymbra,70,80,150 / Erica,170,180,360", "D3 is a total"),
        ("Taxon,T1,T2,Total / Thymbra,70,80,150 / Erica,,,350", "D3"),
        ("Taxon,T1,T2,Total / Thymbra,70,80, / Erica,170,180, / Total,,,520", "D4.*add up to 500"),
        ("Sample,Thymbra,Erica,Total / A,20,380,410", "D2 is a total of 410"),
        ("Sample,Thymbra,Erica / A,20,380 / B,5,5 / Total,25,390", "C4 is a total of 390"),
        (HEADER + "Thymbra,120 / Erica,280 / Razem,400", "B4.*their total"),
        (HEADER + "Thymbra,120 / Erica,270 / Olea,10 / Razem,401", "B5.*their total"),
        (HEADER + "Fabaceae,30 / Trifolium,20 / Lotus,10", "B2.*their total"),
        (HEADER + "Erica,9 / Thymbra,150 / Nova,20 / Lamiaceae,170", "B5.*their total"),
        ("Family,Genus,n / Lamiaceae,Thymbra,150 / Lamiaceae,,150 / ,Erica,9", "C3.*their total"),
        (f"Hive,{HEADER}A,Erica,5 / A,Olea,4 / Total,Erica,5", "A4 names a sample 'Total'"),
        # Forgotten counts
        (HEADER + "Thymbra, / Erica,350 / Olea,20", "B2.*forgotten"),
        (HEADER + "Salvia, / Erica,350 / Olea,0", "B2.*writes 0"),
        ("taxon,count,% / Salvia,,30 / Erica,350,70", "C2.*count is blank"),
        ("taxon,count,note / Thymbra,80 / Salvia,,300", "C3.*count is blank"),
        ("taxon,Tally,count / Salvia,||||, / Erica,,350", "B2.*count is blank"),
        (HEADER + "Thymbra,80 / Erica;300", "A3.*count is blank"),
        ("Taxon,Traverse 1,Traverse 2 / Thymbra,70, / Erica,170,180", "C2.*forgotten"),
        ("Hive,taxon,count / A,Erica,5 / A,Olea,5 / B,Erica,0", "C4.*no grains"),
        # Ambiguous structure
        (HEADER + "Thymbra,8 /  / taxon,count / Thymbra,50", "A4 starts a second set"),
        (HEADER + "Thymbra,8 / Total,8 / Thymbra,50", "B4 counts Thymbra again"),
        (HEADER + "Thymbra,20 / Erica,380 / Thymbra,200 / Erica,200", "B4 counts Thymbra again"),
        (HEADER + "Thymbra,20 / Erica,380 / Sfakia / Citrus,400", "B5 may start a second.*row 4"),
        (HEADER + "Erica,380 / Total,380 / Citrus,400 / Total,400", "B4 may start a second sample"),
        ("Taxon,500 grains,1000 grains / Thymbra,150,305 / Erica,350,695", "C1 starts a second"),
        (HEADER + "Honey A,400 / Thymbra,20 / Erica,380", "A2.*reads as a title"),
        ("Thymbra,17 / taxon,count / Erica,380", "A1.*above the header"),
        ("taxon,count,count 2 / Thymbra,80,10", "C2.*may not be a count"),
        ("Taxon,1,2 / Thymbra,20,200 / Erica,380,200", "C1 starts a second set"),
        ("Taxon,1,2,Total / Thymbra,20,200,220 / Erica,380,200,580", "C1 starts a second set"),
        ("Taxon,Slide 1,Slide 2 / Thymbra,20,200 / Erica,380,200", "C1 starts a second set"),
        ("Taxon,A traverse 1,B traverse 1 / Thymbra,20,200 / Erica,380,200", "C1 starts a second"),
        ("Takson,Liczba,Rozmiar / Thymbra,150,35 / Erica,350,30", "C1 starts a second set"),
        ("Takson,2025,2026 / Thymbra,20,200 / Erica,380,200", "A1 may be a heading"),
        (
            f"Ul,{HEADER}A,Thymbra,20 / A,Erica,380 / B,Citrus,200 / B,Olea,200",
            "A4 starts a second",
        ),
        (f"Hive,{HEADER},Thymbra,20 / B,Erica,380 / B,Olea,5", "C2 is a count without a sample"),
        (f"Hive,{HEADER}1,Thymbra,20 / 2,Erica,380", "A3 starts a new sample"),
        ("taxon,count,,taxon,count / Thymbra,20,,Erica,5 / Erica,380,,Olea,9", "D2.*second table"),
        ("taxon,count,% / Thymbra,150,30 / ,Erica,350", "B3.*outside the table's columns"),
        (HEADER + "Thymbra,50 / ,50 / Erica,350", "B3 has no taxon"),
        (HEADER + "Nova,300 / Novum,9 / taxon,count / Erica,350", "A4 starts a second set"),
        (f"Origin,{HEADER}A,Thymbra,20 / A,Erica,380 / B,Olea,200", "A4 starts a second set"),
        ("taxon,Grains,Count / Thymbra,20,200 / Erica,380,200", "C1 starts a second set"),
        ("Sample,Thymbra,Erica,Wilgotność / A,20,380,17", "D2.*not a known taxon"),
        ("Sample,Thymbra,Erica / A,20,380 / ,200,200", "B3 is in a row without a name"),
    ],
)
def test_refusal_names_the_cell(text, message):
    with pytest.raises(CountSheetError, match=f"count.csv: cell {message}"):
        read_sheet(text)


def hide_row(workbook):
    workbook["S"].row_dimensions[4].hidden = True


def hide_column(workbook):
    workbook["S"].column_dimensions["C"].hidden = True


def hide_worksheet(workbook):
    workbook["Old"].sheet_state = "hidden"


def merge_counts(workbook):
    workbook["S"].merge_cells("B3:B4")


def merge_heading(workbook):
    workbook["S"].merge_cells("B1:C1")


TRAVERSES = [["Thymbra", 140, 10], ["Erica", 100, 250]]


@pytest.mark.parametrize(
    ("edit", "worksheets", "message"),
    [
        (None, {"S": [*ROWS, ["Olea", "=B2+1"]]}, "B4 holds a formula"),
        (None, {"S": [*ROWS, ["Olea", "#DIV/0!"]]}, "B4 holds a formula"),
        (None, {"S": [*ROWS, ["Olea", 1.234]]}, "B4.*whole number"),
        (merge_counts, {"S": [*ROWS, ["Olea"]]}, "B4 shares a merged count"),
        (hide_row, {"S": [*ROWS, ["Olea", 9]]}, "B4 is a count in a hidden row"),
        (hide_column, {"S": [["Taxon", "T1", "T2"], *TRAVERSES]}, "C2.*hidden column"),
        (hide_worksheet, {"S": ROWS, "Old": ROWS}, "Old!B2.*hidden worksheet"),
        (None, {"Data": ROWS, "Summary": ROWS}, "Summary!A1 starts a second set"),
        (None, {"S": ROWS, "More": [["Nova", 5], ["Novum", 7]]}, "More!A2"),
    ],
)
def test_workbook_refusal_names_the_cell(edit, worksheets, message):
    with pytest.raises(CountSheetError, match=f"cell {message}"):
        read_sheet(make_workbook(edit, **worksheets))


@pytest.mark.parametrize(
    ("content", "condition"),
    [
        ("taxon,count,, / Thymbra,130,10,10 / Erica,50,150,150", "counts to add up"),
        ("taxon,count,Rozmiar / Thymbra,150,35 / Erica,350,30", "it is not"),
        ("Taxon,1,2 / Thymbra,140,10 / Erica,100,250", "parts of one sample"),
        (HEADER + "Thymbra,150 / Erica,350 /  / Powiększenie,400 / Pola,120", "it is not"),
        (HEADER + "Thymbra,150 / Erica,350 / Razem,500", "it is their total"),
        (HEADER + "Thymbra,100 / Erica,100 / Thymbra,50 / Erica,250", "parts of one sample"),
        (make_workbook(merge_heading, S=[["Taxon", "Count"], *TRAVERSES]), "parts of one sample"),
        (make_workbook(hide_row, S=[*ROWS, ["Olea", 9]]), "hidden rows do not count"),
        (make_workbook(Data=ROWS, Summary=ROWS), "only 'Data' counts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "xlsx",
)
def test_proposed_mapping_resolves_the_refusal(content, condition):
    with pytest.raises(CountSheetError) as refusal:
        read_sheet(content)
    [fix] = [fix for fix in refusal.value.fixes if condition in fix.condition]
    assert read_sheet(content, **vars(fix.mapping)).samples == {"": COUNTS}


@pytest.mark.parametrize(
    "text",
    ["Erica,380 / Sfakia / Citrus,400", "Erica,380 / Subtotal,380 / Citrus,400 / Subtotal,400"],
)
def test_proposed_mapping_joins_a_divided_list(text):
    with pytest.raises(CountSheetError) as refusal:
        read_sheet(HEADER + text)
    sheet = read_sheet(HEADER + text, **vars(refusal.value.fixes[0].mapping))
    assert sheet.samples == {"": {"Erica": 380, "Citrus": 400}}


def test_unnamed_samples_are_numbered():
    text = "taxon,count,count / Thymbra,20,200 / Erica,380,200"
    assert list(read_sheet(text, groups="samples").samples) == ["count 1", "count 2"]


def test_groups_overrules_the_headings():
    text = "Taxon,Hive 1,Hive 2 / Thymbra,70,80 / Erica,170,180"
    assert read_sheet(text, groups="parts").samples == {"": COUNTS}


def test_groups_leaves_declared_samples_alone_if_another_level_is_ambiguous():
    text = "Hive,taxon,1,2 / A,Erica,1,2 / A,Olea,3,4 / B,Erica,5,6"
    expected = {"A": {"Erica": 3, "Olea": 7}, "B": {"Erica": 11}}
    assert read_sheet(text, groups="parts").samples == expected


def test_sheet_without_any_known_word_is_read_by_its_mapping():
    text = "Ul,Roślina,Liczba / 1,wrzos,5 / 1,lipa,9 / 2,wrzos,7"
    sheet = read_sheet(text, columns={"A": "sample", "b": "Taxon", "C": "count"})
    assert sheet.samples == {"1": {"wrzos": 5, "lipa": 9}, "2": {"wrzos": 7}}


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"columns": {"B": "grains"}}, "'B=grains' is not a column mapping"),
        ({"columns": {"2": "count"}}, "'2=count' is not a column mapping"),
        ({"columns": {"A:B": "taxon"}}, "Only one column"),
        ({"columns": {"F": "count"}}, "no column F"),
        ({"groups": "hives"}, "samples or parts"),
        ({"ignore_rows": "last"}, "'last' is not a row number"),
        ({"worksheet": "Dta"}, "no worksheet 'Dta'.*Data"),
    ],
)
def test_invalid_mapping(mapping, message):
    with pytest.raises(PollenlabError, match=message):
        read_sheet(make_workbook(Data=ROWS), **mapping)


@pytest.mark.parametrize(
    ("template", "row_count", "message"),
    [
        ("A,Nova {0},1", 100_000, "limits of a count sheet are 20,000 rows"),
        ("A,Nova {0},1", 1_001, "1001 different taxa"),
        ("{0},Erica,1", 501, "501 samples"),
    ],
)
def test_limits(template, row_count, message):
    rows = "\n".join(map(template.format, range(row_count)))
    with pytest.raises(PollenlabError, match=message):
        read_sheet(f"sample,taxon,count\n{rows}")


@pytest.mark.parametrize("text", ["", "taxon,count", HEADER + "Erica,0", "Some text"])
def test_sheet_without_counts(text):
    with pytest.raises(CountSheetError, match="no taxon with a count"):
        read_sheet(text)
