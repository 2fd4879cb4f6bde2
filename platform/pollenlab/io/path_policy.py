"""Restrict reading to the directories in `POLLENLAB_DATA_FOLDERS`, as a team server does."""

import os
import tempfile
from pathlib import Path

from pollenlab.errors import PollenlabError

DATA_DIRECTORIES_VARIABLE = "POLLENLAB_DATA_FOLDERS"
TEMP_DIRECTORY_PREFIX = "pollenlab-"


def list_data_directories() -> list[Path]:
    """Return the allowed data directories, resolved. An empty list means no restriction."""
    entries = os.environ.get(DATA_DIRECTORIES_VARIABLE, "").split(os.pathsep)
    return [Path(os.path.realpath(entry)) for entry in entries if entry]


def is_path_allowed(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` may be read, after links are resolved.

    The workspace and pollenlab's temporary directories are always allowed.
    """
    if not (data_directories := list_data_directories()):
        return True
    resolved = Path(os.path.realpath(path))
    workspace = Path(os.path.realpath(os.environ.get("POLLENLAB_WORKSPACE") or "mlruns"))
    temp_prefix = os.path.join(os.path.realpath(tempfile.gettempdir()), TEMP_DIRECTORY_PREFIX)
    is_temporary = str(resolved).startswith(temp_prefix)
    return is_temporary or any(map(resolved.is_relative_to, [*data_directories, workspace]))


def check_path_exists(path: Path) -> None:
    """Raise `PollenlabError` if `path` does not exist."""
    if not path.exists():
        raise PollenlabError(f"{path} does not exist. Check the path.")


def resolve_user_path(text: str | os.PathLike[str]) -> Path:
    """Return the existing absolute path that a user entered as `text`, with links resolved.

    A relative path is searched in the allowed data directories or, if there are none, in the
    working directory.

    Raises:
        PollenlabError: `text` is empty, or the path does not exist or is not allowed.
    """
    raw_path = os.fspath(text)
    if not raw_path.strip() or "\0" in raw_path:
        raise PollenlabError(
            "The path is empty or invalid. Specify an image directory or a labels table."
        )
    # File managers enclose a copied path in quotes.
    spellings = (raw_path, raw_path.strip().strip("\"'"))
    data_directories = list_data_directories()
    for base_directory in data_directories or [Path()]:
        for spelling in filter(None, spellings):
            path = base_directory / os.path.expanduser(spelling)
            if is_path_allowed(path) and os.path.exists(path):
                return path.resolve()
    if data_directories:
        # The message must not reveal whether a path outside the data directories exists.
        raise PollenlabError(
            f"{raw_path} is outside the allowed data directories, or is missing from them: "
            f"{', '.join(map(str, data_directories))}."
        )
    raise PollenlabError(
        f"{raw_path} does not exist on the machine that runs pollenlab. Check the path."
    )
