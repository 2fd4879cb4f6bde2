"""The state of a sample: a digest of the inputs of its report.

Signed reports store it, so the encoding is a stored format. Only stored values enter it, by
position. No attribute name, sentence or computed result does. A change here needs a migration.
"""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pollenlab.honey.db.entry_schema import EntryKind

type RuleFiles = dict[str, str]
"""The laboratory's own rules and taxa: the base64 content of each file, by file name."""

_MERGED_KINDS = (
    EntryKind.DETAILS,
    EntryKind.MEASUREMENTS,
    EntryKind.SKIPPED_FILES,
    EntryKind.RULE_SELECTION,
    EntryKind.FIELD_CHECKS,
)


def is_empty(value: object) -> bool:
    """Return whether `value` deletes its key from an entry. A measurement of 0 does not."""
    return value in (None, "", [])


def merge_entries(entries: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return the current value of each kind of entry.

    Args:
        entries: Pairs of kind and values, oldest first. A manual count and quantitative inputs
            replace earlier ones. Other kinds accumulate by key, and an empty value deletes its key.
    """
    merged: dict[str, Any] = {}
    for kind, values in entries:
        if kind in _MERGED_KINDS:
            combined = merged.get(kind, {}) | values
            merged[kind] = {key: value for key, value in combined.items() if not is_empty(value)}
        else:
            merged[kind] = values
    return {kind: values for kind, values in merged.items() if values}


def compute_sample_digest(
    grains: Iterable[tuple[int, str]],
    reviews: Iterable[tuple[int, str]],
    run_ids: Iterable[str],
    entries: Mapping[str, Any],
) -> str:
    """Return 16 hexadecimal digits that identify a sample's records.

    Args:
        grains: The number and pixel digest of each grain, in any order.
        reviews: The grain number and label of each review, oldest first.
        run_ids: The MLflow run id of each inference run, oldest first.
        entries: The result of `merge_entries`.
    """
    return _hash_json([sorted(grains), list(reviews), list(run_ids), entries])[:16]


def read_rule_files(directory: Path) -> RuleFiles:
    """Read the TOML and CSV files in `directory`, which need not exist."""
    paths = [*directory.glob("*.toml"), *directory.glob("*.csv")]
    return {path.name: base64.b64encode(path.read_bytes()).decode() for path in paths}


def write_rule_files(rule_files: RuleFiles, directory: Path) -> None:
    """Write the result of `read_rule_files` into the existing `directory`."""
    for name, content in rule_files.items():
        (directory / Path(name).name).write_bytes(base64.b64decode(content))


def format_state(sample_digest: str, rule_files: RuleFiles | None) -> str:
    """Join `sample_digest` and a digest of `rule_files`, which is None if they are unknown."""
    return f"{sample_digest}-{_hash_json(rule_files)[:8]}"


def get_sample_digest(state: str) -> str:
    """Return the `sample_digest` that `format_state` was given."""
    return state.partition("-")[0]


def _hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
