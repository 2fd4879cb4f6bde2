"""Run the command line in a child process."""

import json
import subprocess
import sys
from functools import partial

from helpers.forks import bind_command, run_forked

POLLENLAB_COMMAND = [sys.executable, "-m", "pollenlab"]


def cli(*args, exit_code=0, program=None, cwd=None, **options):
    """Run a command, assert its `exit_code`, and return the `CompletedProcess`.

    The process is forked, which skips seconds of imports. With `program`, or with `options` for
    `subprocess.run` such as `env`, a new interpreter is started instead.
    """
    if program or options:
        command = [*(program or POLLENLAB_COMMAND), *map(str, args)]
        result = subprocess.run(command, capture_output=True, text=True, cwd=cwd, **options)
    else:
        result = run_forked(bind_command(args), cwd)
    assert result.returncode == exit_code, result.stderr
    assert "Traceback" not in result.stderr
    return result


def run_cli_json(*args, **options):
    return json.loads(cli(*args, "--json", **options).stdout)


def run_python(code, cwd=None):
    """Execute `code` in a forked process, assert that it succeeds, and return its stdout."""
    result = run_forked(partial(exec, code, {"__name__": "__main__"}), cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout
