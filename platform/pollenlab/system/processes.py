"""Differences between Windows and POSIX in starting processes and writing their output."""

import io
import shlex
import subprocess
import sys
from collections.abc import Sequence

UTF8_ENVIRONMENT = {"PYTHONIOENCODING": "utf-8:backslashreplace"}
"""Makes a child Python write UTF-8, whatever the locale or the ANSI code page."""

# Windows ignores `start_new_session`, so these `creationflags` accompany it. A new process group
# does not receive Ctrl-C. A process with a hidden console of its own outlives its parent's console.
if sys.platform == "win32":
    NEW_GROUP_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP
    DETACHED_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    NEW_GROUP_FLAGS = DETACHED_FLAGS = 0


def configure_output_encoding() -> None:
    """Make standard output and standard error accept any text.

    A redirected stream becomes UTF-8, where Windows would use the ANSI code page. A terminal keeps
    its encoding, and shows escapes for the characters that it lacks.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def format_command(arguments: Sequence[str]) -> str:
    """Quote `arguments` as a command line for a user to paste into this system's shell."""
    if sys.platform == "win32":
        return subprocess.list2cmdline(arguments)
    return shlex.join(arguments)
