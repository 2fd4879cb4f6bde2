"""What the customer reads in the HTML and the PDF."""

import pytest

from helpers.records import add_sample
from helpers.reports import (
    THYME_COUNTS,
    add_manual_sample,
    read_html_texts,
    read_pdf_pages,
    read_pdf_text,
)
from pollenlab import PollenlabError
from pollenlab.honey.reports.content import describe_result
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.samples.details import normalize_details


def describe_sample(sample):
    return describe_result(sample.load_snapshot(), sample.assess())


@pytest.mark.parametrize(
    ("declared_type", "expected"),
    [
        (
            "greek-thyme",
            "The sample meets the assessed criteria of its declared type, Greek thyme honey "
            "(Thymbra, share of nectariferous pollen: 40.0%; required: at least 18%).",
        ),
        ("greek-heather", "does not meet the criteria of its declared type, Greek heather honey"),
        ("pefkothymaromelo-pdo", "assessed (Honeydew elements per pollen grain: not measured;"),
        ("polish-lime", "(Tilia, share of nectariferous pollen: 0.0%; required: at least 20%)"),
        ("Multifloral", "declared as multifloral honey"),
        ("", "No type was declared; the sample meets the assessed criteria of: Greek thyme honey."),
    ],
)
def test_opening_sentence_is_on_the_declared_type(repository, declared_type, expected):
    assert expected in describe_sample(add_manual_sample(repository, declared_type=declared_type))


def test_opening_sentence_names_the_measurement_that_fails(repository):
    sample = add_manual_sample(repository, declared_type="greek-thyme")
    sample.describe(measurements={"conductivity": 0.9})
    assert describe_sample(sample).endswith("0.9 mS/cm; required: at most 0.8 mS/cm).")


def test_declared_type_without_a_rule_is_not_assessed(repository):
    repository.rules_directory.mkdir()
    rules_path = repository.rules_directory / "rules.toml"
    rules_path.write_text('[rules.our-clover]\ntaxon = "Trifolium"\nat_least = 20\nsource = "x"')
    sample = add_manual_sample(repository, declared_type="our clover")
    rules_path.unlink()
    assert "The declared type, our-clover, could not be assessed." in read_html_texts(
        sample.draft()
    )


def test_passing_honey_shows_no_other_rule_and_no_code_name(repository):
    text = read_pdf_text(add_manual_sample(repository, declared_type="greek-thyme").sign("A"))
    assert [word for word in ("chestnut", "Pefko", "greek-thyme", "_") if word in text] == []
    assert "A taxon can have two intervals." in text


def test_inconclusive_report_has_the_cause_and_no_advice(stored_sample):
    stored_sample.describe({"declared_type": "greek-thyme"})
    text = read_pdf_text(stored_sample.draft())
    assert "Count about" in " ".join(stored_sample.assess().verdict("greek-thyme").reasons)
    assert "Fewer than the required 300 grains" in text
    assert [advice for advice in ("Count about", "queue", "Review ") if advice in text] == []


def test_other_denominator_is_stated_if_it_changes_the_result(repository):
    sample = add_manual_sample(
        repository, THYME_COUNTS | {"Olea": 1500}, declared_type="greek-thyme"
    )
    assert "That share is 10.0%, and the result would then be: not met." in read_pdf_text(
        sample.draft()
    )


def test_differing_verdict_of_the_other_count_is_stated(repository, stored_sample):
    repository.add_counts({"a": THYME_COUNTS}, "chosen", False)
    text = read_pdf_text(stored_sample.sign("A", manual=True))
    assert "The automatic count of this sample gives: inconclusive." in text


def test_pdf_has_all_text_of_the_html(stored_sample):
    note = '#panic("x") *a* $b$ <c> \\ @d Θυμαρίσιο μέλι, ΰ ΐ Ώ ς'
    report = stored_sample.sign("A", "Polyfloral", "Few grains", details={"note": note})
    pdf_text = read_pdf_text(report).replace(" ", "")
    texts = read_html_texts(report)
    assert note in texts
    assert [text for text in texts if "".join(text.split()) not in pdf_text] == []


def test_every_page_of_a_draft_is_marked_and_numbered(repository):
    counts = {f"Taxon {index}": 5 for index in range(70)}
    pages = read_pdf_pages(add_manual_sample(repository, counts).draft().files["pdf"])
    assert len(pages) >= 3
    for number, page in enumerate(pages, 1):
        assert "DRAFT" in page
        assert f"Page {number} of {len(pages)}" in page


def test_signed_report_has_no_draft_mark(stored_sample):
    assert "draft" not in read_pdf_text(stored_sample.sign("A")).lower()


def test_quantitative_analysis_is_printed(repository):
    sample = add_manual_sample(repository)
    sample.quantify_pollen(10, total_area=500, counted_area=5)
    text = read_pdf_text(sample.sign("A"))
    assert "Pollen grains per 10 g 50,000 (95% interval" in text
    assert "Maurizio class II " in text


def test_outdated_quantitative_analysis_is_not_signed(repository):
    sample = add_manual_sample(repository)
    sample.quantify_pollen(10, total_area=500, counted_area=5)
    repository.add_counts({"a": THYME_COUNTS | {"Rubus": 50}}, "chosen", True)
    assert "Maurizio class" not in read_html_texts(sample.draft())
    with pytest.raises(PollenlabError, match="quantitative analysis"):
        sample.sign("A")


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-14", "14.3.2027", "14/03/2027", "3/14/2027", "2027-03-14 00:00:00", "20270314"),
        *("14.03.2027 10:30", "14-Mar-2027", "March 14th, 2027", "14. März 2027"),
        *("14 Μαρτίου 2027", "14 de marzo de 2027"),
    ],
)
def test_unambiguous_date_is_normalized(text):
    details = normalize_details(RuleCatalog.load(), {"Date analysed": text})
    assert details == {"date_analyzed": "2027-03-14"}


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("date_received", "03/04/2027", "ambiguous"),
        ("date_received", "2027-02-30", "not a date"),
        ("date_received", "14-Mar-27", "not a date"),
        ("declared_type", "chestnut", "greek-chestnut or granada-chestnut"),
    ],
)
def test_invalid_detail_is_refused(key, text, message):
    with pytest.raises(PollenlabError, match=message):
        normalize_details(RuleCatalog.load(), {key: text})


def test_pass_from_images_is_asserted_only_after_a_settled_review(repository):
    sample = add_sample(repository, "a", 320)
    sample.confirm_fields(*(region.name for region in sample.load_snapshot().regions))
    assert "indicates Greek thyme honey, but review has not confirmed" in read_pdf_text(
        sample.sign("A")
    )
    with pytest.raises(PollenlabError, match=r"Answers still needed .*: about \d+"):
        sample.sign("A", reason="Declared", details={"declared_type": "greek-thyme"})
    assert "review has not confirmed it" in describe_sample(sample)
    while not sample.get_review_progress().is_settled:
        sample.save_answers({grain.number: "ok" for grain in sample.queue()[:10]})
    text = read_pdf_text(sample.sign("A", reason="Declared"))
    assert "meets the assessed criteria of its declared type" in text
    assert "confirmed" not in text
