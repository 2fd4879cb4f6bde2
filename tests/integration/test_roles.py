"""Roles and signing behind the login, with the records on PostgreSQL."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from helpers.forks import run_forked
from helpers.postgres import run_postgres
from helpers.records import add_sample, open_repository
from helpers.roles import ROLES, USERS, print_allowed_users
from pollenlab.system.roles import ROLES_FILE_VARIABLE

COUNT_SHEET = "count.csv", b"taxon,count\nthyme,150\nErica,350\n"


@pytest.fixture(scope="module")
def records_url():
    with run_postgres() as url:
        yield url


@pytest.fixture
def team_lab(lab, records_url, tmp_path, monkeypatch):
    (tmp_path / "roles").write_text(ROLES)
    monkeypatch.setenv(ROLES_FILE_VARIABLE, str(tmp_path / "roles"))
    monkeypatch.setenv("POLLENLAB_RECORDS_URI", records_url)
    return lab


def test_roles_are_enforced_and_login_signs(team_lab):
    sample = add_sample(open_repository(team_lab.workspace), "a")
    result = run_forked(partial(print_allowed_users, team_lab.workspace))
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        "read": USERS,
        **{name: ["analyst", "signer", "admin"] for name in ("review", "quantify", "edit taxa")},
        "undo": ["analyst", "signer", "admin"],
        "letterhead": ["signer", "admin"],
        "set note": ["trainer", "admin"],
        "promote": ["promoter", "admin"],
        "unassigned": ["admin"],
        "sign": ["signer", "admin"],
    }
    signatures = [report.signature for report in sample.reports()]
    assert [signature.signer for signature in signatures] == ["signer", "admin", "admin"]
    assert signatures[-1].approver == "signer"
    assert list(sample.assess().details) == ["signer", "admin"]
    assert not sample.check_report().changed
    assert "promoter" in [event.user for event in team_lab.history()]


def test_concurrent_signatures_get_distinct_numbers(team_lab):
    for name in "bc":
        team_lab.honey_counts(COUNT_SHEET, sample=name)
    with ThreadPoolExecutor(3) as pool:
        reports = pool.map(lambda name: team_lab.sample(name).sign("Analyst"), "bbc")
    first, repeated, other = (report.signature.laboratory_number for report in reports)
    assert first == repeated != other
    assert team_lab.sample("b").reports()[0].files["pdf"].startswith(b"%PDF")


def test_history_and_season_on_postgres(team_lab):
    def read_season_row():
        season = team_lab.season()
        rows = (dict(zip(season.columns, row, strict=True)) for row in season.rows)
        return next((row for row in rows if row["sample"] == "Θυμάρι"), None)

    sample = add_sample(open_repository(team_lab.workspace), "d").change_name("Θυμάρι")
    sample.review({1: "Erica"})
    assert read_season_row()["share:Erica"] == 0.75
    sample.undo_last_answer()
    assert read_season_row()["share:Erica"] == 0.5
    sample.quantify_pollen(10, total_area=100, counted_area=1, pollen_grains=50)
    assert read_season_row()["grains_per_10g"] == 5000
    sample.undo_change(sample.list_changes()[-1].number)
    assert read_season_row()["grains_per_10g"] is None
    sample.move_to_archive()
    assert read_season_row() is None
