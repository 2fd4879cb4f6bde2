"""The style sheet and the scripts that run in the browser."""

from functools import cache
from importlib.resources import files


@cache
def read_asset(name: str) -> str:
    """Return the text of the file `name` in this package."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
