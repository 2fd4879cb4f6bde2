"""Sign, supersede and write reports."""

import pytest
from sqlalchemy import update

from helpers.records import add_sample
from helpers.reports import add_manual_sample, read_pdf_text
from pollenlab import PollenlabError
from pollenlab.honey.db.models import LaboratoryRow, ReportRow
from pollenlab.honey.reports.numbering import reserve_laboratory_number
from pollenlab.system import identity


def test_stale_state_is_not_signed(stored_sample):
    state = stored_sample.assess().state
    stored_sample.sign("Analyst", "Polyfloral", "Too few grains", state=state)
    stored_sample.review({1: "Erica"})
    with pytest.raises(PollenlabError, match="has changed"):
        stored_sample.sign("Analyst", reason="Corrected", state=state)


def test_superseding_requires_a_reason(stored_sample):
    stored_sample.sign("Analyst")
    stored_sample.review({1: "Erica"})
    with pytest.raises(PollenlabError, match="Report 1") as error:
        stored_sample.sign("Analyst")
    assert error.value.parameter == "reason"


def test_superseded_report_is_unchanged(stored_sample):
    first = stored_sample.sign("Analyst")
    second = stored_sample.sign("Analyst", reason="Corrected")
    assert f"supersedes report {first.signature.laboratory_number}" in read_pdf_text(second)
    assert [report.superseded for report in stored_sample.reports()] == [True, False]
    assert stored_sample.reports()[0].files == first.files


def test_signed_report_overwrites_no_other_file(stored_sample, tmp_path):
    report = stored_sample.sign("Analyst")
    report.write(tmp_path)[0].write_text("other content")
    with pytest.raises(PollenlabError, match="is not this report"):
        report.write(tmp_path)


def test_names_with_one_sanitized_form_get_different_file_stems(repository):
    first, second = (add_sample(repository, name).draft() for name in ("a/b", "a:b"))
    assert first.file_stem != second.file_stem


@pytest.mark.parametrize("change", [{"csv": b"\0"}, {"pdf": b"\0"}, {"pdf": None}])
def test_altered_report_is_refused(stored_sample, change):
    stored_sample.sign("Analyst")
    with stored_sample.database.begin_transaction() as session:
        session.execute(update(ReportRow).values(change))
    with pytest.raises(PollenlabError, match="was altered"):
        stored_sample.reports()


def test_numbers_continue_across_samples_and_restart_each_year(repository, stored_sample):
    first = stored_sample.sign("A").signature
    second = add_sample(repository, "b").sign("A").signature
    year = first.time[:4]
    assert [first.laboratory_number, second.laboratory_number] == [f"{year}-0001", f"{year}-0002"]
    with stored_sample.database.begin_transaction() as session:
        assert reserve_laboratory_number(session, "2999-01-01T00:00:00+00:00") == "2999-0001"


def test_reasons_for_superseding_and_for_a_conclusion_are_separate(stored_sample):
    stored_sample.sign("A")
    report = stored_sample.sign("A", "Polyfloral", "Typing error", conclusion_reason="Its taste")
    text = read_pdf_text(report)
    assert "-0001. Reason: Typing error" in text
    assert "Reason for the conclusion: Its taste" in text


def test_conclusion_cannot_override_a_decided_declared_type(repository):
    counts = {"Thymbra": 20, "Erica": 225, "Trifolium": 255}
    sample = add_manual_sample(repository, counts, declared_type="greek-thyme")
    assert "inconclusive" in sample.assess().get_outcomes().values()
    with pytest.raises(PollenlabError, match="allowed only"):
        sample.sign("A", "Thyme honey", "Its taste")


def test_signer_cannot_be_the_approver(stored_sample):
    with pytest.raises(PollenlabError, match="another person"):
        stored_sample.sign("Analyst", approver=" ANALYST")
    stored_sample.sign("Analyst")
    with pytest.raises(PollenlabError, match="another person"):
        stored_sample.approve_report("analyst")


def test_approval_issues_the_report_again_once(stored_sample):
    stored_sample.sign("Analyst", language="de")
    signed = stored_sample.sign("Analyst", reason="In English", language="en")
    approved = stored_sample.approve_report("Manager")
    text = read_pdf_text(approved)
    assert "Approved by: Manager" in text
    assert "-0001. Reason: In English" in text
    assert f"replaces report {signed.signature.laboratory_number}" in text
    assert stored_sample.approve_report("Manager", number=2) == approved
    assert [report.files for report in stored_sample.reports()[1:]] == [
        signed.files,
        approved.files,
    ]


def test_changed_sample_is_not_approved(stored_sample):
    stored_sample.sign("Analyst")
    stored_sample.describe({"customer": "Another"})
    with pytest.raises(PollenlabError, match="changed since it was signed"):
        stored_sample.approve_report("Manager")


def test_approver_needs_their_own_login(stored_sample, monkeypatch):
    monkeypatch.setattr(identity, "_user_provider", lambda: "analyst")
    with pytest.raises(PollenlabError, match="own login"):
        stored_sample.sign("", approver="manager")
    stored_sample.sign("")
    with pytest.raises(PollenlabError, match="another person"):
        stored_sample.approve_report("manager")


def test_character_without_a_font_is_not_signed(stored_sample):
    # No font has a glyph for a code point in the unassigned plane 5.
    stored_sample.describe({"customer": "Apiary \U00050000"})
    assert stored_sample.draft().files["pdf"]
    with pytest.raises(PollenlabError, match="no installed font has the character"):
        stored_sample.sign("Analyst")
    assert stored_sample.reports() == []


def test_sample_whose_data_is_withdrawn_is_not_signed(stored_sample):
    stored_sample.withdraw_fields(1)
    with pytest.raises(PollenlabError, match="no images and no manual count"):
        stored_sample.sign("Analyst")


def test_approved_report_keeps_the_signed_procedure(stored_sample):
    def store_method(method, year):
        columns = {"name": "", "address": "", "language": "en", "user": "test"}
        with stored_sample.database.begin_transaction() as session:
            session.add(LaboratoryRow(method=method, created_at=f"{year}-01-01", **columns))

    store_method("Acetolysis", 2000)
    stored_sample.sign("Analyst")
    store_method("Filtration", 2999)
    assert "Acetolysis" in read_pdf_text(stored_sample.approve_report("Manager"))
