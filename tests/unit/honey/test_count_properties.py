"""Generated count sheets give the true counts or a refusal, and ordinary ones are never refused."""

import csv
import io
import random
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import pytest

from helpers.count_sheets import TAXA, make_workbook, read_sheet
from pollenlab import PollenlabError
from pollenlab.honey.manual_counts import CountSheetError, read_count_sheet


class Headings(NamedTuple):
    taxon: str
    count: str
    sample: str
    traverse: str
    total: str
    notes: str
    percent: str
    row_number: str
    magnification: str


KNOWN_LANGUAGES = [
    Headings(*headings.split("|"))
    for headings in (
        "Taxon|Count|Hive|Traverse|Total|Notes|%|No.|Magnification",
        "Pollen type|No. of grains|Sample|Field|Sum|Remarks|Percent|#|Fields counted",
        "Pollentyp|Anzahl|Probe|Bahn|Summe|Bemerkungen|Anteil|Nr.|Vergrößerung",
        "Είδος|Πλήθος|Δείγμα|Διαδρομή|Σύνολο|Σχόλια|Ποσοστό|α/α|Μεγέθυνση",
        "Tipo polínico|Recuento|Muestra|Transecto|Suma|Notas|Porcentaje|Nº|Aumento",
        "Espèce|Nombre|Échantillon|Ligne|Somme|Remarques|Pourcentage|N°|Grossissement",
        "Specie|Conteggio|Campione|Campo|Totale|Note|Percentuale|N.|Ingrandimento",
    )
]
UNKNOWN_LANGUAGES = [
    Headings(*headings.split("|"))
    for headings in (
        "Takson|Liczba|Próbka|Pas|Razem|Uwagi|Udział|Lp|Powiększenie",
        "Tür|Sayı|Örnek|Şerit|Toplam|Açıklama|Yüzde|Sıra|Büyütme",
        "Вид|Брой|Проба|Ивица|Общо|Бележки|Дял|Ред|Увеличение",
    )
]
KNOWN_TAXA = ["Thymbra", "Erica", "Castanea", "Citrus", "Trifolium", "Olea", "Quercus", "unknown"]
UNKNOWN_TAXA = ["Nova", "Novum alterum"]
LAYOUTS = ("long", "taxa in rows", "taxa in columns", "blocks", "tables", "worksheets", "traverses")


class SheetGenerator:
    """Draws samples, then writes them in one layout."""

    def __init__(self, seed, layout, is_ordinary):
        self.random = random.Random(f"{seed} {layout} {is_ordinary}")
        self.layout, self.is_ordinary = layout, is_ordinary
        self.headings = self.random.choice(KNOWN_LANGUAGES)
        if not is_ordinary:
            unknown_headings = self.random.choice(UNKNOWN_LANGUAGES)
            self.headings = Headings(
                *map(self.random.choice, zip(self.headings, unknown_headings, strict=True))
            )
        self.taxa = self.random.sample(KNOWN_TAXA, self.random.randint(3, 7))
        if self.draw_boolean(0.3):
            self.taxa.insert(1, self.random.choice(UNKNOWN_TAXA))
        sample_count = 1 if layout == "traverses" else self.random.randint(1, 3)
        self.samples = {name: self.draw_counts() for name in self.draw_names()[:sample_count]}

    def draw_boolean(self, probability=0.5):
        return self.random.random() < probability

    def draw_names(self):
        styles = [[f"{self.headings.sample} {mark}" for mark in marks] for marks in ("ABC", "123")]
        if self.layout in ("long", "taxa in columns") or not self.is_ordinary:
            styles += [["Chania", "Sfakia", "Sitia"], ["2026-05-01", "2026-06-09", "2026-07-30"]]
            styles += [["A", "B", "C"], ["1", "2", "3"], ["104", "231", "232"]]
        return self.random.choice(styles)

    def draw_counts(self):
        """Ordinary samples share their first taxon. Others may be small and share none."""
        taxa = [
            t
            for i, t in enumerate(self.taxa)
            if self.draw_boolean(0.8) or (self.is_ordinary and i < 2)
        ]
        largest = 400 if self.is_ordinary else self.random.choice((60, 400))
        return {taxon: self.random.randint(1, largest) for taxon in taxa or self.taxa[:1]}

    def make_list_writer(self, has_sample_column):
        """Return a header, and a function that writes one sample's rows below it."""
        headings = self.headings
        extras = [headings.percent, headings.notes]
        columns = [
            headings.taxon,
            headings.count,
            *self.random.sample(extras, self.random.randint(0, 2)),
        ]
        if has_sample_column:
            columns.insert(self.random.choice((0, 0, len(columns))), headings.sample)
        if self.draw_boolean(0.3):
            columns.insert(0, headings.row_number)
        has_total, names_every_row = self.draw_boolean(), self.draw_boolean(0.7)

        def write_rows(name, counts):
            total, rows = sum(counts.values()), []
            for number, (taxon, count) in enumerate(counts.items(), start=1):
                cells = {
                    headings.taxon: taxon,
                    headings.count: count,
                    headings.sample: name if names_every_row or number == 1 else None,
                    headings.percent: round(100 * count / total, 1),
                    headings.notes: self.random.choice(
                        ["clumped", "broken", None, None, None, None]
                    ),
                    headings.row_number: number,
                }
                rows.append([cells[column] for column in columns])
            if has_total:
                cells = {
                    headings.taxon: headings.total,
                    headings.count: total,
                    headings.percent: 100,
                }
                rows.append([cells.get(column) for column in columns])
            return rows

        return columns, write_rows

    def write_matrix(self, series, corner):
        """One row a taxon and one column a series, with optional totals on both sides."""
        absent = self.random.choice([0, None, "-"])
        rows = [[corner, *series]]
        rows += [[t, *(counts.get(t, absent) for counts in series.values())] for t in self.taxa]
        if self.draw_boolean():
            rows.append(
                [self.headings.total, *(sum(counts.values()) for counts in series.values())]
            )
        if self.draw_boolean() and len(series) > 1:
            rows[0].append(self.headings.total)
            for row in rows[1:]:
                row.append(sum(cell for cell in row if isinstance(cell, int)))
        return rows

    def write_worksheets(self):
        headings, samples = self.headings, self.samples
        if self.layout == "taxa in rows":
            return {"S": self.write_matrix(samples, headings.taxon)}
        if self.layout == "taxa in columns":
            return {
                "S": list(map(list, zip(*self.write_matrix(samples, headings.sample), strict=True)))
            }
        if self.layout == "traverses":
            [counts] = samples.values()
            names = [f"{headings.traverse} {n + 1}" for n in range(self.random.randint(2, 5))]
            draws = {t: Counter(self.random.choices(names, k=count)) for t, count in counts.items()}
            series = {name: {taxon: draws[taxon][name] for taxon in counts} for name in names}
            self.taxa = list(counts)
            return {"S": self.write_matrix(series, headings.taxon)}
        header, write_rows = self.make_list_writer(self.layout == "long")
        if self.layout == "worksheets":
            return {name: [header, *write_rows(name, counts)] for name, counts in samples.items()}
        rows = [] if self.layout == "tables" else [header]
        gap = [[]] if self.draw_boolean() else []
        for name, counts in samples.items():
            titles = {"long": [], "blocks": [[name]], "tables": [[name], header]}
            rows += [*titles[self.layout], *write_rows(name, counts), *gap]
        return {"S": rows}

    def write_file(self):
        """Return the content and the name of a CSV or xlsx, with a title, footer and margin."""
        title = [["Pollen analysis 2026"], ["Analyst", "MK"], []] if self.draw_boolean() else []
        has_footer = self.layout in ("taxa in rows", "traverses") and self.draw_boolean()
        footer = [[], [self.headings.magnification, 400]] if has_footer else [[], ["Checked by MK"]]
        margin = [None] if self.draw_boolean(0.2) else []
        worksheets = {
            name: [[*margin, *row] for row in (*title, *rows, *footer)]
            for name, rows in self.write_worksheets().items()
        }
        if self.layout == "worksheets" or self.draw_boolean(0.1):
            return make_workbook(**worksheets), "count.xlsx"
        separator, text = self.random.choice(",;\t"), io.StringIO()
        decimal_sign = "," if separator == ";" else "."
        csv.writer(text, delimiter=separator).writerows(
            [str(c).replace(".", decimal_sign) if isinstance(c, float) else c for c in row]
            for row in worksheets["S"]
        )
        return text.getvalue().encode(self.random.choice(["utf-8", "utf-16"])), "count.csv"


def assert_true_counts(generator, content, file_name):
    samples = read_count_sheet(content, file_name, TAXA).samples
    actual = [
        {taxon: count for taxon, count in counts.items() if count} for counts in samples.values()
    ]
    assert actual == list(generator.samples.values()), content
    if len(samples) > 1:
        assert list(samples) == list(generator.samples)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ordinary_sheets_are_read(layout):
    for seed in range(50):
        generator = SheetGenerator(seed, layout, is_ordinary=True)
        assert_true_counts(generator, *generator.write_file())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_unknown_headings_give_the_true_counts_or_a_refusal(layout):
    read_count = 0
    for seed in range(50):
        generator = SheetGenerator(seed, layout, is_ordinary=False)
        with suppress(CountSheetError):
            assert_true_counts(generator, *generator.write_file())
            read_count += 1
    assert read_count >= 10


@pytest.mark.parametrize("layout", LAYOUTS[:-2])
def test_misplaced_cells_raise_only_user_errors(layout):
    for seed in range(100):
        generator = SheetGenerator(seed, layout, is_ordinary=True)
        rows = [list(row) for row in generator.write_worksheets()["S"] if row]
        cells = [cell for row in rows for cell in row]
        for row in generator.random.choices(rows, k=generator.random.randint(1, 8)):
            row[generator.random.randrange(len(row))] = generator.random.choice([*cells, None, "?"])
        with suppress(CountSheetError):
            read_sheet("\n".join(",".join(str(cell or "") for cell in row) for row in rows))


@pytest.mark.parametrize("file_name", ["count.csv", "count.xlsx"])
def test_damaged_bytes_raise_only_user_errors(file_name):
    rows = [("taxon", "count"), ("Erica", 1200), ("Olea", 3), ("Total", 1203)]
    text = "Sample 3\n\n" + "".join(f"{taxon};{count}\n" for taxon, count in rows)
    original = text.encode() if file_name == "count.csv" else make_workbook(S=rows)
    generator = random.Random(0)
    pieces = b"", b"\0", b"\xff\xff", b'"', b"\n", b"-", b",", b"9" * 30, b"1e999", b"nan"
    for _ in range(200):
        content, start = bytearray(original), generator.randrange(len(original))
        content[start : start + generator.randint(0, 2)] = generator.choice(pieces)
        with suppress(PollenlabError):
            read_count_sheet(bytes(content), file_name, TAXA)
