"""Back up and upgrade a tracking server's PostgreSQL database. Compose runs this before MLflow.

Usage: python -m pollenlab.storage.server_upgrade DATABASE_URL BACKUP_DIRECTORY
"""

import logging
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import click
from sqlalchemy import URL, make_url

from pollenlab.error_reporting import format_error
from pollenlab.errors import PollenlabError
from pollenlab.storage.mlflow_schema import upgrade_schema
from pollenlab.system import configure_logging, stage_file
from pollenlab.text import redact_credentials

_log = logging.getLogger("pollenlab")


def dump_database(url: URL, backup_directory: Path, revision: str) -> None:
    """Write the database at `url` to `<name>-<revision>.dump` in `backup_directory`, and verify it.

    Raises:
        PollenlabError: If `pg_dump` fails, or `pg_restore` cannot read the dump to its end.
    """
    dump_path = backup_directory / f"{url.database}-{revision}.dump"
    libpq_url = url.set(drivername="postgresql").render_as_string(hide_password=False)
    with stage_file(dump_path) as staging_path:
        _run_tool("pg_dump", "--format=custom", "--no-owner", f"--file={staging_path}", libpq_url)
        _run_tool("pg_restore", f"--file={os.devnull}", str(staging_path))
    _log.info("Backed up the database %s to %s", url.database, dump_path)


def _run_tool(program: str, *arguments: str) -> None:
    result = subprocess.run(
        [program, *arguments], capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode:
        raise PollenlabError(
            f"The backup failed, so the database was not upgraded. {program} exited with code "
            f"{result.returncode}: {redact_credentials(result.stderr).strip()}"
        )


@click.command()
@click.argument("database_url")
@click.argument("backup_directory", type=click.Path(path_type=Path))
def main(database_url: str, backup_directory: Path) -> None:
    """Upgrade the MLflow schema at DATABASE_URL, after a verified dump to BACKUP_DIRECTORY."""
    configure_logging()
    try:
        url = make_url(database_url)
        back_up = partial(dump_database, url, backup_directory)
        upgrade_schema(url, f"The database {url.database}", back_up)
    except Exception as error:
        click.echo(f"Error: {format_error(error)}", err=True)
        sys.exit(2)


if __name__ == "__main__":
    main()
