"""Run code in a process forked from a server that has done the slow imports."""

import multiprocessing
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["helpers.preload"])


def fork_process(function, stdout=None, stderr=None, cwd=None):
    """Call a picklable `function` in a child with the caller's environment and `sys.path`.

    `stdout` and `stderr` are paths to append to. Returns the started `multiprocessing.Process`.
    """
    arguments = function, stdout, stderr, Path(cwd or ".").absolute(), dict(os.environ)
    process = _CONTEXT.Process(target=_call_in_child, args=arguments)
    process.start()
    return process


def run_forked(function, cwd=None):
    """Run `fork_process` to its end, and return a `CompletedProcess`."""
    with tempfile.TemporaryDirectory() as directory:
        stdout, stderr = Path(directory, "stdout"), Path(directory, "stderr")
        exit_code = wait_for_exit(fork_process(function, stdout, stderr, cwd))
        return CompletedProcess(function, exit_code, stdout.read_text(), stderr.read_text())


def wait_for_exit(process):
    """Return the exit code. If the wait is interrupted, as by a timeout, kill the process."""
    try:
        process.join()
    finally:
        process.kill()
    return process.exitcode


def bind_command(arguments, setup=None):
    """Return a picklable function that calls `setup`, then runs `pollenlab` with `arguments`."""
    return partial(_run_command, list(map(str, arguments)), setup)


def _run_command(arguments, setup):
    from pollenlab.cli.main import main

    if setup:
        setup()
    main(arguments, prog_name="pollenlab")


def _call_in_child(function, stdout, stderr, cwd, environment):
    from helpers.preload import ENVIRONMENT_DEFAULTS

    os.environ.clear()
    os.environ.update(ENVIRONMENT_DEFAULTS | environment)
    os.chdir(cwd)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        with open(path or os.devnull, "ab") as file:
            os.dup2(file.fileno(), stream.fileno())
        stream.reconfigure(line_buffering=True)
    function()
