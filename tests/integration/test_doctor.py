"""`doctor` on an intact and on a damaged workspace."""

import json
import sqlite3
from contextlib import closing

from helpers.doctor_setup import skip_trainer_checks
from helpers.fault_injection import run_cli_with_fault
from pollenlab.search.storage import get_storage_url
from pollenlab.storage.workspace import Workspace


def run_doctor(lab):
    exit_code, output = run_cli_with_fault(
        skip_trainer_checks, "doctor", "--json", "--workspace", lab.workspace
    )
    checks = json.loads(output)["checks"]
    return exit_code, {check["name"]: check["detail"] for check in checks if not check["ok"]}


def test_doctor_exits_0_on_intact_workspace(lab):
    exit_code, failures = run_doctor(lab)
    assert failures == {}
    assert exit_code == 0


def test_doctor_exits_2_on_corrupt_page_that_no_query_reads(lab):
    get_storage_url(Workspace(lab.workspace, None))
    with closing(sqlite3.connect(path := lab.workspace / "optuna.db")) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'trial_params'"
        [page_number] = connection.execute(query).fetchone()
    with path.open("r+b") as stream:
        stream.seek((page_number - 1) * 4096)
        stream.write(bytes(4096))
    exit_code, failures = run_doctor(lab)
    assert exit_code == 2
    assert "optuna.db is damaged" in failures["databases"]
