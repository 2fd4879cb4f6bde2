"""Decoding of Unicode and legacy encodings."""

import pytest

from pollenlab.io.text import EncodingError, decode_text


def make_table(name):
    return f"taxon;count\n{name};150\nErica;350\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["θυμάρι", "Α", "Châtaignier", "栗"])
def test_unicode_is_decoded(name, encoding):
    assert decode_text(make_table(name).encode(encoding), "a.csv") == make_table(name)


@pytest.mark.parametrize(
    "name",
    ["Érica", "Châtaignier", "Größe (µm)", "Citrus × sinensis", "N°", "d’été", "mm³", "ação"],
)
def test_western_european_text_is_decoded(name):
    assert decode_text(make_table(name).encode("cp1252"), "a.csv") == make_table(name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("θυμάρι", "cp1253"),
        ("ΕΛΙΑ", "cp1253"),
        ("липа", "cp1251"),
        ("łąka", "cp1250"),
        ("Châtaignier", "mac-roman"),
    ],
)
def test_other_legacy_encodings_are_refused(name, encoding):
    with pytest.raises(EncodingError, match=r"a\.csv.*Windows-1253.*line 2.*UTF-8"):
        decode_text(make_table(name).encode(encoding), "a.csv")


def test_code_page_of_a_greek_machine_is_used_only_for_greek(monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1253")
    assert decode_text(make_table("θυμάρι").encode("cp1253"), "a.csv") == make_table("θυμάρι")
    with pytest.raises(EncodingError):
        decode_text(make_table("Châtaignier").encode("cp1252"), "a.csv")
