"""Health checks of the workspace, and the checks that other packages register."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from pollenlab.error_reporting import to_user_error
from pollenlab.errors import PollenlabError
from pollenlab.serving import RUN_DIRECTORY_NAME
from pollenlab.storage import Workspace, check_database
from pollenlab.text import format_names

_REQUIRED_TABLES = {"mlflow.db": "alembic_version", "optuna.db": "studies", "records.db": "samples"}


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one check.

    Attributes:
        name: What was checked.
        ok: Whether the check passed.
        detail: The finding, or the error message.
        error: The error of a failed check, from which an interface derives its hint.
    """

    name: str
    ok: bool
    detail: str
    error: PollenlabError | None = None


def run_check(name: str, check: Callable[[], str]) -> CheckResult:
    """Call `check`, which returns its finding or raises. An error that is a defect propagates."""
    try:
        return CheckResult(name, True, check())
    except Exception as error:
        user_error = to_user_error(error)
        return CheckResult(name, False, str(user_error), user_error)


def run_plugin_checks() -> list[CheckResult]:
    """Call each entry point of the group `pollenlab.checks`, and join the returned lists."""
    plugins = entry_points(group="pollenlab.checks")
    return [result for plugin in plugins for result in plugin.load()()]


def check_database_files(workspace_directory: Path) -> list[str]:
    """Read every page of the workspace's SQLite files, and return their names.

    Raises:
        PollenlabError: A file is damaged.
    """
    file_names = [name for name in _REQUIRED_TABLES if (workspace_directory / name).exists()]
    for name in file_names:
        check_database(workspace_directory / name, _REQUIRED_TABLES[name], read_all_pages=True)
    return file_names


def check_pending_models(workspace: Workspace) -> str:
    """Return the finding that all trained models are registered.

    Raises:
        PollenlabError: A model was trained and saved, but could not be registered.
    """
    run_files = workspace.pending_models_directory.glob(f"*/{RUN_DIRECTORY_NAME}/run.json")
    if directories := sorted(str(path.parents[1]) for path in run_files):
        raise PollenlabError(
            f"These trained models are not registered yet: {format_names(directories)}",
            operation="import",
        )
    return "No trained model is waiting to be registered."


def measure_free_bytes(directory: Path) -> int:
    """Return the free space of the file system of `directory`, which need not exist yet."""
    existing_directory = next(path for path in (directory, *directory.parents) if path.exists())
    return shutil.disk_usage(existing_directory).free
