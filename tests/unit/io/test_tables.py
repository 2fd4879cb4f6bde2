"""Reading and writing tables."""

import codecs
import csv
import io

import pytest
from hypothesis import given, strategies as st

from helpers.count_sheets import make_workbook
from pollenlab.io.csv_writer import encode_csv
from pollenlab.io.table_reader import read_table

COLUMNS = {"file": (), "label": ("taxon",)}


def read_pairs(path):
    return [(r.cells["file"], r.cells["label"]) for r in read_table(path, COLUMNS, list(COLUMNS))]


def test_every_worksheet_with_the_columns_is_read(tmp_path):
    worksheets = {"A": [["file", "label"], ["a", "x"]], "B": [["Taxon", "File"], ["y", "b"]]}
    (path := tmp_path / "a.xlsx").write_bytes(make_workbook(Cover=[["Notes"]], **worksheets))
    assert read_pairs(path) == [("a", "x"), ("b", "y")]


def test_appended_table_has_its_own_column_order(tmp_path):
    (path := tmp_path / "a.csv").write_text("file,label\na,x\n\nTaxon,File\ny,b\n")
    assert read_pairs(path) == [("a", "x"), ("b", "y")]


@pytest.mark.parametrize(
    ("label", "add_bom", "expected_prefix"),
    [("thyme", True, b"file"), ("θυμάρι", True, codecs.BOM_UTF8), ("θυμάρι", False, b"file")],
)
def test_byte_order_mark_is_written_only_where_excel_needs_it(
    tmp_path, label, add_bom, expected_prefix
):
    (path := tmp_path / "a.csv").write_bytes(
        encode_csv(list(COLUMNS), [("a", label)], add_bom=add_bom)
    )
    assert path.read_bytes().startswith(expected_prefix)
    assert read_pairs(path) == [("a", label)]


CELLS = st.text("abcXYZ019 ,;\"'θé栗", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_written_table_round_trips(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=separator).writerows([("file", "label"), *rows])
    assert read_pairs(path) == rows


def test_formula_prefix_is_escaped():
    text = encode_csv(["a", "b", "c"], [["=1+1", -1.5, True]]).decode()
    assert list(csv.reader(io.StringIO(text)))[1] == ["'=1+1", "-1.5", "true"]
