"""Count sheets that must be read. ' / ' ends a line."""

import datetime

import pytest

from helpers.count_sheets import make_workbook, read_sheet

COUNTS = {"Thymbra": 150, "Erica": 350}
A, B = {"Thymbra": 20, "Erica": 380}, {"Thymbra": 200, "Erica": 200}
ROWS = [["taxon", "count"], ["Thymbra", 150], ["Erica", 350]]


@pytest.mark.parametrize(
    "text",
    [
        # Headings
        "taxon,count / Thymbra,150 / Erica,350",
        "Thymbra,150 / Erica,350",
        "count,taxon / 150,Thymbra / 350,Erica",
        "Pollentyp;Anzahl / Thymbra;150 / Erica;350",
        "Pollen type,No. of grains / Thymbra,150 / Erica,350",
        "Είδος;Αριθμός γυρεοκόκκων / Thymbra;150 / Erica;350 / ΣΥΝΟΛΟ;500",
        "Tipo polínico;Nº de granos / Thymbra;150 / Erica;350 / Suma;500",
        "Nom;Nombre / Thymbra;150 / Erica;350 / Total;500",
        "Nombre;Cantidad / Thymbra;150 / Erica;350",
        "Tipo pollinico;N. granuli / Thymbra;150 / Erica;350 / Totale;500",
        "Takson;Liczba / Thymbra;150 / Erica;350",
        "Pollen,Pollen count / Thymbra,150 / Erica,350",
        "Plant name,Total / Thymbra,150 / Erica,350",
        ",count / Thymbra,150 / Erica,350",
        # Other columns
        "N°,taxon,Number of grains / 1,Thymbra,150 / 2,Erica,350",
        "Lp,Takson,Liczba / 1,Thymbra,150 / 2,Erica,350",
        ",taxon,n / 0,Thymbra,150 / 1,Erica,350",
        "No.,taxon,count / 17,Thymbra,150 / 4,Erica,350",
        "taxon,Count,Count % / Thymbra,150,30 / Erica,350,70",
        "taxon,Count (%),Grains / Thymbra,30,150 / Erica,70,350 / Total,100,500",
        "Takson;Liczba;Udział / Thymbra;150;30 / Erica;350;70",
        "taxon,count, / Thymbra,150,30% / Erica,350,70%",
        "taxon;count;Freq / Thymbra;150;0,3 / Erica;350;0,7",
        "taxon,count,Size (µm),Cumulative / Thymbra,150,35,150 / Erica,350,30,500",
        "taxon,count,Sample notes / Thymbra,150, / Erica,350,clumped",
        "taxon,count,Uwagi / Thymbra,150,clumped / Erica,350,",
        "taxon,Tally,count / Thymbra,|||| ||,150 / Erica,||||,350",
        "Family,Taxon,Common name,count / Lamiaceae,Thymbra,thyme,150 / Ericaceae,Erica,heath,350",
        "Taxon,Type,count / Thymbra,entomophilous,150 / Erica,entomophilous,350",
        "Date,Analyst,taxon,count / 2026-05-01,MK,Thymbra,150 / 2026-05-01,MK,Erica,350",
        "Common name,Scientific name,No. / thyme,Thymbra,150 / sage,Erica,350",
        "Taxon,Outside count,count / Thymbra,,150 / Olea,+, / Erica,,350",
        # Parts of one sample
        "Taxon,1,2,3 / Thymbra,50,60,40 / Erica,120,110,120",
        "Taxon,T1,T2 / Thymbra,140,10 / Erica,100,250",
        "Taxon,1,2,3,Total / Thymbra,50,60,40,150 / Erica,120,110,120,350",
        "Taxon,Traverse 1,Traverse 2 / Thymbra,140,10 / Erica,100,250",
        "Taxon,T1,T2 / Thymbra,70,80 / Erica,170,180 / Total,240,260",
        "Taxon,Slide 1,Slide 2,Count / Thymbra,70,80,150 / Erica,170,180,350",
        "Taxon,Slide A,Slide B / Thymbra,70,80 / Erica,170,180",
        "Taxon,1st count,2nd count / Thymbra,70,80 / Erica,170,180",
        "Takson,Pas 1,Pas 2,Razem / Thymbra,70,80,150 / Erica,170,180,350",
        "Taxon,Bahn 1,Bahn 2,Bahn 3,Summe,% / Thymbra,70,80,,150,30 / Erica,170,180,,350,70",
        "Taxon,Traverse,,Total / ,1,2, / Thymbra,70,80,150 / Erica,170,180,350 / Total,,,500",
        ",Traverse,, / Taxon,1,2,Total / Thymbra,140,10,150 / Erica,100,250,350",
        "Traverse,taxon,count / 1,Thymbra,140 / 1,Erica,100 / 2,Thymbra,10 / 2,Erica,250",
        "taxon,count / Field 1 / Thymbra,140 / Erica,100 / Field 2 / Thymbra,10 / Erica,250",
        "Traverse,Thymbra,Erica,Total / 1,140,100,240 / 2,10,250,260 / Total,150,350,500",
        # Titles, totals and footers
        "Honey 12; / ; / TAXON;Count / Thymbra;100,0 /  / Erica;350 / thyme;50 / Total;500",
        "Pollen report, 2026 / Sample,17 / Analyst,MK /  / taxon,count / Thymbra,150 / Erica,350",
        "Origin,thyme,2026 / taxon,count / Thymbra,150 / Erica,350",
        "sep=; / taxon;count / Thymbra;150 / Erica;350",
        "taxon,count / Total,500 / Thymbra,150 / Erica,350",
        "taxon,count / Thymbra,150 / Erica,350 / ,500",
        "No,taxon,count / 1,Thymbra,150 / 2,Erica,350 / Total,,500",
        "taxon,count / Thymbra,150 / Erica,350 / Grains counted,500 / Thyme %,30",
        "taxon,count / Thymbra,150 / Erica,350 /  / Magnification,400 / Fields counted,120",
        "taxon,count / Thymbra,150 / Erica,350 / Vergrößerung,400x / Number of taxa,2",
        "taxon,count / Thymbra,150 / Erica,350 /  / Sprawdził,JK / Printed on 3 May",
        "taxon,count / Lamiaceae, / Thymbra,150 / Subtotal,150 / Ericaceae, / Erica,350 / Sum,500",
        "taxon,count / Thymbra,150 / Erica,350 / PK/10g,45000 / Total pollen per 10 g,45000",
        "taxon,count / Thymbra,150 / taxon,count / Erica,350",
        "Lab report / taxon,count / Thymbra,150 / Nepeta, / Erica,350",
        # Values
        "taxon,count / Thymbra,150 / Salvia, / Olea,- / Pinus,+ / Cistus,<1 / Erica,350",
        "taxon,count / Thymbra,150 / Salvia, / Erica,350",
        "taxon,count / Thymbra,50+60+40 / Erica,350 grains",
        "taxon,count / Thymbra,100 / Erica,350 / Thymbra,50",
        "taxon,count / 1.Thymbra,150.0 / 2. Erica, 350 ",
    ],
)
def test_single_sample_layout(text):
    assert read_sheet(text).samples == {"": COUNTS}


LONG = "A,Thymbra,20 / A,Erica,380 / B,Thymbra,200 / B,Erica,200"
WIDE = "Thymbra,20,200 / Erica,380,200"
BLOCKS = "{0} / Thymbra,20 / Erica,380 / {1} / Thymbra,200 / Erica,200"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *(
            (f"{heading},taxon,count / {LONG}", "A|B")
            for heading in ("Hive", "Sample no", "Δείγμα", "Probe", "Échantillon", "Próbka", "")
        ),
        ("Hive,taxon,count / A,Thymbra,20 / ,Erica,380 / B,Thymbra,200 / ,Erica,200", "A|B"),
        ("Hive,taxon,count / A / ,Thymbra,20 / ,Erica,380 / B / ,Thymbra,200 / ,Erica,200", "A|B"),
        ("taxon,count,Hive / Thymbra,20,7 / Thymbra,200,8 / Erica,380,7 / Erica,200,8", "7|8"),
        (
            f"Hive,taxon,count / {LONG} / Total,,800".replace(" / B", " / A total,,400 / B", 1),
            "A|B",
        ),
        (
            f"Date,taxon,count / {LONG}".replace("A,", "1/5/26,").replace("B,", "9/6/26,"),
            "1/5/26|9/6/26",
        ),
        (f"Taxon,Hive 1,Hive 2 / {WIDE}", "Hive 1|Hive 2"),
        (f"Taxon,Kissamos,Sfakia / {WIDE} / Total,400,400", "Kissamos|Sfakia"),
        (f"Sample,A,B / {WIDE}", "A|B"),
        (f"Taxón,M-1,M-2 / {WIDE}", "M-1|M-2"),
        (
            "sample,slide,taxon,count / A,1,Thymbra,20 / A,1,Erica,380 / B,1,Thymbra,190 / "
            "B,1,Erica,10 / B,2,Thymbra,10 / B,2,Erica,190",
            "A|B",
        ),
        (f",2025,2026 / {WIDE}", "2025|2026"),
        (f"Sample,A,B / Analyst,MK,MK / Taxon,count,count / {WIDE}", "A|B"),
        ("Taxon,Hive 1,Hive 2,Total / Thymbra,20,200,220 / Erica,380,200,580", "Hive 1|Hive 2"),
        ("Taxon,A,,B, / ,n,%,n,% / Thymbra,20,5,200,50 / Erica,380,95,200,50", "A|B"),
        (",A,,B, / Taxon,n,%,n,% / Thymbra,20,5,200,50 / Erica,380,95,200,50", "A|B"),
        ("Taxon,A count,A %,B count,B % / Thymbra,20,5,200,50 / Erica,380,95,200,50", "A|B"),
        (
            "Taxon,Hive 1,,Hive 2, / ,T1,T2,T1,T2 / Thymbra,9,11,99,101 / Erica,190,190,100,100",
            "Hive 1|Hive 2",
        ),
        ("Sample,Thymbra,Erica / A,20,380 / B,200,200", "A|B"),
        ("Sample,Thymbra,Erica / ,(grains),(grains) / Lab,20,380 / B,200,200 / Year,2026", "Lab|B"),
        (",Thymbra,Erica,Total / A,20,380,400 / B,200,200,400 / Mean,110,290,400", "A|B"),
        ("Hive,Year,Thymbra,Erica,Notes / 1,2026,20,380,dark / 2,2026,200,200,", "1|2"),
        ("Hive,Slide,Thymbra,Erica / A,1,9,190 / A,2,11,190 / B,1,200,200", "A|B"),
        ("taxon,count / " + BLOCKS.format("Honey A,", "Honey B,"), "Honey A|Honey B"),
        ("taxon,count / " + BLOCKS.format("Kissamos", "Sfakia"), "Kissamos|Sfakia"),
        ("taxon,count / " + BLOCKS.format("Sample,17", "Sample,18"), "17|18"),
        (BLOCKS.format("Sample: A / taxon,count", "Total,400 /  / Sample: B / taxon,count"), "A|B"),
        (BLOCKS.format("Kissamos / taxon,count", " / Sfakia / taxon,count"), "Kissamos|Sfakia"),
        (BLOCKS.format("Taxon,Hive 1", "Taxon,Hive 2"), "Hive 1|Hive 2"),
    ],
)
def test_two_sample_layout(text, names):
    assert read_sheet(text).samples == dict(zip(names.split("|"), (A, B), strict=True))


@pytest.mark.parametrize("text", ["1.350", "1,350", "1 350", "1'350", "1\u202f350", "1.350,00"])
def test_thousands_separator(text):
    assert read_sheet(f"taxon;count / Erica;{text}").samples == {"": {"Erica": 1350}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Genus,Species,count / Erica,arborea,5 / ,manipuliflora,7 / Olea,O. europaea,9",
            {"Erica arborea": 5, "Erica manipuliflora": 7, "Olea europaea": 9},
        ),
        ("Family,Genus,count / Ericaceae,Erica,5 / Poaceae,,7", {"Erica": 5, "Poaceae": 7}),
        ("taxon,count / Nova,5 / Novum,7", {"Nova": 5, "Novum": 7}),
        (
            "taxon,count / Nova,12 / Novum,24 / Novus,36 / Erica,3",
            {"Nova": 12, "Novum": 24, "Novus": 36, "Erica": 3},
        ),
        ("Takson,Liczba / Nova,5 / Erica,7", {"Nova": 5, "Erica": 7}),
        ("taxon,count / Erica,5 / field bean,7", {"Erica": 5, "field bean": 7}),
        ("taxon,count / Erica,5 /  / Nova,7 / Total,12", {"Erica": 5, "Nova": 7}),
        ("taxon,count / Erica,5 / Coleosporium,+", {"Erica": 5, "Coleosporium": 1}),
        ("taxon,count / Erica,5 / Coleosporium,0", {"Erica": 5, "Coleosporium": 0}),
        (
            "taxon,count / Erica,5 / Honigtauelemente,7 / impuretés,2 / Pollensumme,5",
            {"Erica": 5, "honeydew elements": 7, "debris": 2},
        ),
        (
            "taxon,count / Erica,70 / Olea,9 / Thymbra,90 / Nectariferous pollen,160",
            {"Erica": 70, "Olea": 9, "Thymbra": 90},
        ),
        (
            "taxon,count / Lotus,7 / Erica,70 / Trifolium,9 / Total Fabaceae,16",
            {"Lotus": 7, "Erica": 70, "Trifolium": 9},
        ),
    ],
)
def test_taxon_labels(text, expected):
    assert read_sheet(text).samples == {"": expected}


@pytest.mark.parametrize(
    "counts",
    [
        {"Thymbra": 36, "Erica": 12, "Citrus": 6, "Olea": 18},
        {"Ericaceae": 40, "Cyperaceae": 3, "Erica": 37},
        {"Citrus": 51, "Taraxacum": 89, "Asteraceae": 140},
    ],
)
def test_coincidental_sum_of_recognised_taxa_is_a_count(counts):
    rows = " / ".join(f"{taxon},{count}" for taxon, count in counts.items())
    assert read_sheet(f"taxon,count / {rows}").samples == {"": counts}


@pytest.mark.parametrize(
    ("text", "second_taxon"),
    [
        ("Erica,380 /  / Citrus,400", "Citrus"),
        ("Erica,380 / Garden plants / Citrus,400 / Total,780", "Citrus"),
        ("Erica,380 / Salvia, / Nova, / Lotus, / Citrus,400", "Citrus"),
        ("Erica,380 / Subtotal,380 / Olea,400 / Subtotal,400", "Olea"),
    ],
)
def test_divided_list_of_one_sample(text, second_taxon):
    assert read_sheet(f"taxon,count / {text}").samples == {"": {"Erica": 380, second_taxon: 400}}


def test_samples_of_one_taxon_each():
    text = "sample,taxon,count / H1,Thymbra,500 / H2,Castanea,400"
    assert read_sheet(text).samples == {"H1": {"Thymbra": 500}, "H2": {"Castanea": 400}}


def test_sample_named_na_is_not_missing():
    text = "Sample no,taxon,count / A,Thymbra,90 / ,Erica,70 / NA,Erica,5"
    assert read_sheet(text).samples == {"A": {"Thymbra": 90, "Erica": 70}, "NA": {"Erica": 5}}


def test_workbook_with_cover_and_uncalculated_total():
    rows = [["Honey 12"], [], *ROWS, ["Total", "=SUM(B4:B5)"]]
    content = make_workbook(Cover=[["Pollen report"], ["Year", 2026]], Counts=rows)
    assert read_sheet(content).samples == {"": COUNTS}


@pytest.mark.parametrize("names", [("Hive 1", "Hive 2"), ("Kissamos", "Sfakia")])
def test_worksheets_are_samples(names):
    worksheets = {n: [ROWS[0], *c.items()] for n, c in zip(names, (A, B), strict=True)}
    assert read_sheet(make_workbook(**worksheets)).samples == {names[0]: A, names[1]: B}


def test_titles_name_the_samples_of_default_worksheets():
    first, second = ([["Sample", n], ROWS[0], *c.items()] for n, c in (("A", A), ("B", B)))
    assert read_sheet(make_workbook(Sheet1=first, Sheet2=second)).samples == {"A": A, "B": B}


def test_dates_name_samples():
    header = ["Taxon", datetime.date(2026, 5, 1), datetime.datetime(2026, 6, 9)]
    content = make_workbook(S=[header, ["Thymbra", 20, 200], ["Erica", 380, 200]])
    assert read_sheet(content).samples == {"2026-05-01": A, "2026-06-09": B}


def test_merged_headings():
    def merge_cells(workbook):
        for cells in ("A1:A2", "B1:C1", "D1:E1"):
            workbook["S"].merge_cells(cells)

    header = [["Taxon", "Hive 1", None, "Hive 2"], [None, "n", "%", "n", "%"]]
    rows = [*header, ["Thymbra", 20, 0.05, 200, 0.5], ["Erica", 380, 0.95, 200, 0.5]]
    assert read_sheet(make_workbook(merge_cells, S=rows)).samples == {"Hive 1": A, "Hive 2": B}


def test_hidden_row_counts_if_the_total_includes_it():
    def hide_row(workbook):
        workbook["S"].row_dimensions[3].hidden = True

    assert read_sheet(make_workbook(hide_row, S=[*ROWS, ["Total", 500]])).samples == {"": COUNTS}


def test_layout_accounts_for_every_cell():
    text = "Report / N°,taxon,T1,T2,Sum / 1,Thymbra,70,80,150 / 2,Erica,170,180,350 / Analyst,MK"
    assert read_sheet(text).layout.format_lines() == [
        "Rows 2-5, taxa in rows. A 'N°': row number, B 'taxon': taxon, C 'T1': count, "
        "D 'T2': count, E 'Sum': total.",
        "Added up as parts of one sample: 'T1', 'T2'.",
        "Totals that agree with the counts: E3, E4.",
        "Titles and notes, not counted: A1 'Report', A5 'Analyst', B5 'MK'.",
    ]
