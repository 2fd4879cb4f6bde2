"""The names that the test helpers give as strings exist."""

import pkgutil

import pytest

from helpers.cli import run_python
from helpers.fault_injection import INJECTION_POINTS


@pytest.mark.parametrize("point", INJECTION_POINTS)
def test_injection_point_resolves_to_function(point):
    assert callable(pkgutil.resolve_name(INJECTION_POINTS[point]))


def test_fork_server_has_preloaded_modules():
    # The fork server ignores an ImportError in its preloaded module, and its children then retry.
    code = "import os, helpers.preload as preload; print(preload.PROCESS_ID == os.getppid())"
    assert run_python(code) == "True\n"
