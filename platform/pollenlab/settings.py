"""Read recipe settings from a config file and from `key=value` pairs."""

import json
import tomllib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from pollenlab.errors import PollenlabError
from pollenlab.io import MAX_SETTINGS_BYTES, read_text

_PARSERS: dict[str, Callable[[str], Any]] = {".toml": tomllib.loads, ".json": json.loads}
# `BaseLoader` reads every scalar as a string, as in `key=value` pairs, and constructs no objects.
_parse_yaml = partial(yaml.load, Loader=yaml.BaseLoader)


def read_settings(config_path: Path | None, pairs: Iterable[str]) -> dict[str, object]:
    """Return unvalidated settings by normalised name.

    Args:
        config_path: A TOML or JSON file. A file with any other suffix is read as YAML.
        pairs: Strings of the form `key=value`. They override the file.

    Raises:
        PollenlabError: A pair has no "=", or the file is missing, malformed or nested.
    """
    settings = _read_config(config_path) if config_path else {}
    for pair in pairs:
        key, separator, value = pair.partition("=")
        if not separator:
            raise PollenlabError(f"'{pair}' is not a setting. Write key=value, such as seed=1.")
        settings[normalize_setting_name(key)] = value.strip()
    return settings


def normalize_setting_name(key: object) -> str:
    """Return `key` in lower case, with underscores instead of hyphens."""
    return str(key).strip().lower().replace("-", "_")


def _read_config(path: Path) -> dict[str, object]:
    if not path.is_file():
        raise PollenlabError(f"The config file {path} does not exist. Check the path.")
    parse_text = _PARSERS.get(path.suffix.lower(), _parse_yaml)
    try:
        values = parse_text(read_text(path, MAX_SETTINGS_BYTES)) or {}
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise PollenlabError(f"The config file {path} cannot be read: {error}") from error
    if not isinstance(values, dict):
        raise PollenlabError(f"{path} must map settings to values, in YAML, JSON or TOML.")
    for key, value in values.items():
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, list | dict) for item in items):
            raise PollenlabError(f"{path}: '{key}' is nested. Give each setting at the top level.")
    return {normalize_setting_name(key): value for key, value in values.items()}
