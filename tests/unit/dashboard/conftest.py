"""Isolate the tests that run a script with Streamlit's `AppTest`."""

import sys

import pytest


@pytest.fixture(autouse=True)
def _restore_main_module(monkeypatch):
    """`AppTest` leaves its script as `__main__`, which each later child process would execute."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
