"""Run a private PostgreSQL server on a loopback port."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from helpers.servers import find_free_port


@contextlib.contextmanager
def run_postgres():
    """Yield the SQLAlchemy URL of an empty database."""
    if not (installations := sorted(Path("/usr/lib/postgresql").glob("*/bin"))):
        pytest.skip("PostgreSQL's server is not installed")
    # The server refuses to run as root.
    user = "postgres" if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory() as directory:
        if user:
            shutil.chown(directory, user)

        def run_program(program, *arguments):
            command = [installations[-1] / program, "-D", f"{directory}/data", *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True)

        port = find_free_port()
        run_program("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
        run_program("pg_ctl", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k ''", "start")
        try:
            yield f"postgresql+psycopg2://test@127.0.0.1:{port}/postgres"
        finally:
            run_program("pg_ctl", "-m", "immediate", "stop")
