"""Read a `rules.toml`, and merge a laboratory's file into the built-in one."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pollenlab.errors import PollenlabError
from pollenlab.honey.rules.limits import MAXIMUM_KEYS, MINIMUM_KEYS
from pollenlab.io import MAX_SETTINGS_BYTES, read_text
from pollenlab.settings import normalize_setting_name

STANDARD_SET = "standard"
"""The set of a rule that names none."""

_CUSTOM_SOURCE = "The lab's own figure"
_NAMED_TABLES = ("rules", "sets", "also")
"""Their keys are names, which keep their spelling. Other keys are settings."""
_SOURCED_KEYS = (
    *(*MINIMUM_KEYS, *MAXIMUM_KEYS, "least", "most"),
    *("taxon", "needs", "also", "alternative", "denominator"),
)
_MAX_DEPTH = 8
_MIN_NAME_SIMILARITY = 0.85


class RulesError(PollenlabError):
    """The laboratory's rules, or a sample's rule selection, are invalid."""


def normalize_rule_name(name: str) -> str:
    """Return a key that ignores letter case, and equates spaces, hyphens and underscores."""
    return normalize_setting_name(name).replace(" ", "_")


def read_rules_file(path: Path) -> dict[str, Any]:
    """Return the tables of `path`, with every setting in its standard spelling.

    Raises:
        RulesError: The file is not TOML, or gives a key in two spellings.
    """
    try:
        return _normalize_keys(tomllib.loads(read_text(path, MAX_SETTINGS_BYTES)), ())
    except (ValueError, RecursionError) as error:
        raise RulesError(f"{path} cannot be read: {error}.") from error


def _normalize_keys(table: Mapping[str, Any], location: tuple[str, ...]) -> dict[str, Any]:
    if len(location) > _MAX_DEPTH:
        raise ValueError(f"{'.'.join(location)} is nested too deeply")
    has_name_keys = bool(location) and location[-1] in _NAMED_TABLES
    is_measurement_table = location[-1:] in (("measurements",), ("needs",), ("if_measured",))
    normalized, spellings = {}, dict[str, str]()
    for key, value in table.items():
        if (first := spellings.setdefault(normalize_rule_name(key), key)) != key:
            raise ValueError(f"{'.'.join((*location, key))} repeats '{first}'. Keep one")
        name = normalize_setting_name(key) if is_measurement_table else normalize_rule_name(key)
        name = key.strip() if has_name_keys else name
        is_table = isinstance(value, dict)
        normalized[name] = _normalize_keys(value, (*location, name)) if is_table else value
    return normalized


def merge_rules_files(builtin: Mapping[str, Any], custom: Mapping[str, Any]) -> dict[str, Any]:
    """Return `builtin`, overridden key by key with `custom`.

    Raises:
        ValueError: A new rule without a taxon looks like a misspelt name of a built-in rule.
    """
    merged = _merge_tables(builtin, custom)
    if not isinstance(custom.get("rules"), dict):
        return merged
    names = {normalize_rule_name(name): name for name in merged["rules"]}
    for custom_name, custom_rule in custom["rules"].items():
        name = names[normalize_rule_name(custom_name)]
        if isinstance(custom_rule, dict):
            _apply_custom_rule_defaults(name, merged["rules"][name], custom_rule, builtin["rules"])
    return merged


def _apply_custom_rule_defaults(
    name: str, merged: dict[str, Any], custom: Mapping[str, Any], builtin_rules: Mapping[str, Any]
) -> None:
    builtin = builtin_rules.get(name)
    merged["is_custom"] = builtin is None or _has_different_limits(merged, builtin)
    if builtin is None:
        similar_names = get_close_matches(name.lower(), builtin_rules, 1, _MIN_NAME_SIMILARITY)
        if "taxon" not in custom and similar_names and "taxon" in builtin_rules[similar_names[0]]:
            raise ValueError(
                f"rules.{name} has no taxon, so it would apply to any. "
                f"Did you mean '{similar_names[0]}'?"
            )
        return
    if "taxon" in custom and "sets" not in custom:
        merged["sets"] = list(dict.fromkeys([*builtin["sets"], STANDARD_SET]))
    if merged.get("taxon") != builtin.get("taxon"):
        # These keys apply only to the built-in rule's taxon.
        for key in {"title", "if_measured", "not_covered", "under_represented_from"} - set(custom):
            merged.pop(key, None)
    if "denominator" in custom and "denominator_verified" not in custom:
        merged["denominator_verified"] = True


def _merge_tables(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    spellings = {normalize_rule_name(key): key for key in base}
    for override_key, value in overrides.items():
        key = spellings.get(normalize_rule_name(override_key), override_key)
        are_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge_tables(base[key], value) if are_tables else value
    for keys in (set(MINIMUM_KEYS), set(MAXIMUM_KEYS)):
        if keys & set(overrides):
            merged = {
                key: value for key, value in merged.items() if key not in keys - set(overrides)
            }
    # `source` and `verified` refer to the built-in limits, so changed limits lose them.
    if "source" in base and _has_different_limits(merged, base):
        merged["source"] = overrides.get("source", _CUSTOM_SOURCE)
        if "verified" in base:
            merged["verified"] = overrides.get("verified", False)
    return merged


def _has_different_limits(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    return any(first.get(key) != second.get(key) for key in _SOURCED_KEYS)
