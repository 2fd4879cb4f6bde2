"""Pytest hooks that turn each skip into a failure when POLLENLAB_NO_SKIPS is set."""

import os

import pytest


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("POLLENLAB_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are not allowed: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
