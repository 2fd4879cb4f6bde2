"""The HTTP retry count that MLflow reads from the environment."""

from contextlib import ExitStack

from pollenlab.tracking.environment import extend_http_retries, get_http_retry_count


def test_overlapping_extensions_last_until_both_exit(monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    with ExitStack() as first_run, ExitStack() as second_run:
        first_run.enter_context(extend_http_retries())
        second_run.enter_context(extend_http_retries())
        first_run.close()
        assert get_http_retry_count() == 9
    assert get_http_retry_count() == 2


def test_extension_keeps_higher_user_setting(monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "10")
    with extend_http_retries():
        assert get_http_retry_count() == 10
