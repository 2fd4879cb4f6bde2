"""POLLENLAB_NO_SKIPS turns skipped tests into failures."""

import pytest

from helpers.cli import run_python

RUN_PYTEST = """
import pytest
from helpers import skip_policy

assert pytest.main(["-q", "."], plugins=[skip_policy]) != pytest.ExitCode.USAGE_ERROR
"""


def test_skip_policy_is_registered(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("helpers.skip_policy")


@pytest.mark.parametrize(
    "source",
    ["def test_example(): pytest.skip()", "pytest.importorskip('missing_module')"],
    ids=["test", "collection"],
)
@pytest.mark.parametrize("no_skips", ["", "1"])
def test_skip_fails_only_when_forbidden(source, no_skips, tmp_path, monkeypatch):
    (tmp_path / "pytest.ini").touch()
    (tmp_path / "test_example.py").write_text(f"import pytest\n{source}\n")
    monkeypatch.setenv("POLLENLAB_NO_SKIPS", no_skips)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    output = run_python(RUN_PYTEST, tmp_path)
    assert ("Skips are not allowed" in output) == bool(no_skips)
    assert ("1 skipped" in output) != bool(no_skips)
