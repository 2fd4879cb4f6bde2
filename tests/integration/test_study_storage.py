"""The study database on Postgres."""

import optuna
from sqlalchemy import event

from helpers.mlflow_schema import execute_sql
from helpers.postgres import run_postgres
from pollenlab.search.storage import open_storage, retry_during_restart


def test_read_is_repeated_after_connection_breaks_at_commit(monkeypatch):
    terminated_counts = []

    def terminate_sessions(connection):
        query = (
            "SELECT count(pg_terminate_backend(pid, 10000)) FROM pg_stat_activity "
            "WHERE state = 'idle in transaction'"
        )
        terminated_counts.append(execute_sql(url, query))

    with run_postgres() as url:
        monkeypatch.setenv("POLLENLAB_OPTUNA_URI", url)
        study = optuna.create_study(storage=(storage := open_storage(url)))
        study.enqueue_trial({})
        event.listen(storage.engine, "commit", terminate_sessions, once=True)
        assert len(retry_during_restart(study.get_trials)) == 1
    assert terminated_counts == [1]
