"""Changes to a sample or its rules after a report was signed."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from helpers.records import EMPTY_BOX, add_inference_run, add_sample
from pollenlab.honey.db.input_hash import compute_sample_digest, format_state
from pollenlab.honey.db.models import ReportRow
from pollenlab.honey.reports.status import VerdictChange
from pollenlab.honey.samples.snapshot import SampleSnapshot


@pytest.fixture
def signed_sample(repository):
    sample = add_sample(repository, "a")
    sample.sign("A")
    sample.rules_directory.mkdir()
    return sample


def test_state_encoding_is_stable():
    digest = compute_sample_digest([(1, "ab")], [(1, "Erica")], ["run"], {"count": {"Erica": 3}})
    assert format_state(digest, {}) == "eb0d6d8d26da4ed9-44136fa3"


def test_state_is_independent_of_wording(signed_sample, monkeypatch):
    def assess_with_new_reasons(snapshot, manual=False):
        result = compute_assessment(snapshot, manual)
        return replace(result, verdicts=[replace(v, reasons=["New."]) for v in result.verdicts])

    compute_assessment = SampleSnapshot.compute_assessment
    monkeypatch.setattr(SampleSnapshot, "compute_assessment", assess_with_new_reasons)
    assert signed_sample.check_report().format_warnings() == []


@pytest.mark.parametrize(
    "change",
    [
        lambda sample: sample.review({1: "ok"}),
        lambda sample: sample.describe({"origin": "Crete"}),
        lambda sample: sample.describe(measurements={"coleosporium_spores": 0}),
        lambda sample: sample.add_grain(1, EMPTY_BOX, "Erica"),
        lambda sample: add_inference_run(sample, "b" * 32),
    ],
    ids=["review", "detail", "measurement", "mark", "model"],
)
def test_each_input_changes_the_sample(signed_sample, change):
    change(signed_sample)
    assert signed_sample.check_report().sample_changed
    assert not signed_sample.check_report().rules_changed


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("rules.toml", "[rules.greek-thyme]\nat_least = 25\n", True),
        ("rules.toml", "# Only a comment.\n", False),
        ("taxa.csv", "taxon,nectar\nErica,no\n", True),
        ("taxa.csv", "taxon,nectar\nRosa,no\n", False),
    ],
)
def test_only_relevant_custom_rules_change_the_report(signed_sample, file_name, content, expected):
    (signed_sample.rules_directory / file_name).write_text(content)
    assert signed_sample.check_report().rules_changed is expected
    assert not signed_sample.check_report().sample_changed


def test_verdict_under_corrected_builtin_rules_is_reported_separately(signed_sample):
    with signed_sample.database.begin_transaction() as session:
        session.execute(update(ReportRow).values(verdicts={"greek-thyme": "pass"}))
    status = signed_sample.check_report()
    assert not status.changed
    assert status.verdict_changes == [VerdictChange("greek-thyme", "pass", "inconclusive")]
    assert "built-in rules" in status.format_warnings()[0]
    assert signed_sample.sign("A", reason="Corrected rules").signature.number == 2
