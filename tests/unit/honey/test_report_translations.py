"""The gettext catalogues are complete, and a translated report has no English text."""

import re
from functools import cache

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po

from helpers.reports import read_html_texts, read_pdf_text
from pollenlab import PollenlabError
from pollenlab.honey.reports.languages import LANGUAGES, SOURCE_LANGUAGE
from pollenlab.honey.reports.localization import LOCALE_DIRECTORY
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.rules.rules_file import _CUSTOM_SOURCE
from pollenlab.honey.taxonomy.table import TaxonTable

TRANSLATED_LANGUAGES = [code for code in LANGUAGES if code != SOURCE_LANGUAGE]


@cache
def list_messages():
    keywords = DEFAULT_KEYWORDS | {"gettext_noop": None}
    messages = {entry[2] for entry in extract_from_dir(LOCALE_DIRECTORY.parent, keywords=keywords)}
    catalog = RuleCatalog.load()
    messages |= {*catalog.list_type_titles().values(), _CUSTOM_SOURCE}
    messages |= {spec.label for spec in catalog.measurements.values()}
    messages |= {taxon.group for taxon in TaxonTable.load().entries.values()}
    for rule in catalog.rules.values():
        messages |= {rule.source, *rule.not_covered}
        messages |= {bounds.source for bounds in rule.if_measured.values()}
    return set(filter(None, messages))


def list_placeholders(text):
    return sorted(re.findall(r"\{[^}]*\}", text))


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
def test_catalog_translates_exactly_the_messages_in_use(language):
    with (LOCALE_DIRECTORY / f"{language}.po").open("rb") as stream:
        translations = {e.id: e.string for e in read_po(stream) if e.id and e.string}
    assert set(translations) == list_messages()
    for message, translation in translations.items():
        assert list_placeholders(translation) == list_placeholders(message)


def test_greek_report_has_latin_letters_only_in_names(stored_sample):
    stored_sample.review({1: "unknown"})
    stored_sample.confirm_fields(1)
    stored_sample.describe({"declared_type": "pefkothymaromelo-pdo"}, {"conductivity": 0.7})
    report = stored_sample.sign("Αναλυτής", approver="Προϊστάμενος", language="Greek")
    text = " ".join(read_html_texts(report)).replace(report.state, "").replace("a" * 12, "")
    names = {"Erica", "Thymbra", "Coleosporium", "Louveaux", "pollen", "pollenlab", "UTC"}
    assert set(re.findall(r"[A-Za-z]{3,}", text)) == names
    assert "μετάφραση από τα αγγλικά που δεν έχει ελεγχθεί" in read_pdf_text(report)


def test_numbers_follow_the_language(stored_sample):
    assert "50,0\u00a0%" in read_html_texts(stored_sample.draft(language="de"))


def test_unknown_language_is_refused(stored_sample):
    with pytest.raises(PollenlabError, match="no report language 'fr'"):
        stored_sample.draft(language="fr")
