"""The guard against double clicks."""

from pollenlab_dashboard.components import click_guard


def test_call_within_double_click_interval_is_ignored(monkeypatch):
    versions = []
    promote_version = click_guard.ignore_second_click(versions.append)
    for interval_seconds, version in ((0, 1), (600, 2), (0, 3)):
        monkeypatch.setattr(click_guard, "DOUBLE_CLICK_SECONDS", interval_seconds)
        promote_version(version)
    assert versions == [1, 3]
