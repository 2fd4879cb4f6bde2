"""Parse and insert a sample's details, measurements and rule selection."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.entry_schema import EntryKind, RuleSelection
from pollenlab.honey.db.input_hash import is_empty
from pollenlab.honey.db.models import EntryRow
from pollenlab.honey.db.queries import read_entry_values
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.samples.details import normalize_details
from pollenlab.text import validate_name

MAX_NAME_LENGTH = 200
"""The number of characters in the name of a sample, a taxon, a detail or a signer."""
_MAX_TEXT_LENGTH = 2000

type EntryValues = Mapping[EntryKind, Mapping[str, Any]]
"""Values by key, for each kind of entry. An empty value deletes its key."""


def parse_optional_text(text: str, parameter: str) -> str:
    """Return `text` normalised, or "" if it is blank. Raise `PollenlabError` if it is too long."""
    return validate_name(text, parameter, _MAX_TEXT_LENGTH) if text.strip() else ""


def parse_entries(
    rule_catalog: RuleCatalog,
    details: Mapping[str, str] | None,
    measurements: Mapping[str, object] | None,
    rules: str | Sequence[str] | None = None,
) -> EntryValues:
    """Validate user input for `insert_entries`. `Sample.describe` describes the arguments.

    Raises:
        PollenlabError: If a key, a value or a rule name is invalid.
    """
    texts = {
        validate_name(key, "detail", MAX_NAME_LENGTH): parse_optional_text(str(text), "detail")
        for key, text in (details or {}).items()
    }
    entries: dict[EntryKind, Mapping[str, Any]] = {
        EntryKind.DETAILS: normalize_details(rule_catalog, texts),
        EntryKind.MEASUREMENTS: rule_catalog.parse_measurements(measurements or {}),
    }
    if rules is not None:
        selection = RuleSelection(names=rule_catalog.parse_selection(rules))
        entries[EntryKind.RULE_SELECTION] = selection.model_dump()
    return {kind: values for kind, values in entries.items() if values}


def insert_entries(
    session: Session,
    sample_id: int,
    entries: EntryValues,
    user: str,
    previous: EntryValues | None = None,
) -> bool:
    """Insert the values that differ from the stored ones, and return whether any did.

    Args:
        session: A write transaction on the sample.
        sample_id: The sample.
        entries: The values to store.
        user: The account to record.
        previous: The values that the caller last read, for the kinds to check.

    Raises:
        PollenlabError: If a value would overwrite one that differs from `previous`.
    """
    stored_entries, has_changes = read_entry_values(session, sample_id), False
    for kind, values in entries.items():
        stored_values = stored_entries.get(kind, {})
        changes = {
            key: value
            for key, value in values.items()
            if stored_values.get(key) != (None if is_empty(value) else value)
        }
        expected_values = (previous or {}).get(kind, stored_values)
        if conflicts := [k for k in changes if stored_values.get(k) != expected_values.get(k)]:
            key = conflicts[0]
            new_value = "" if changes[key] is None else changes[key]
            raise PollenlabError(
                f"{key} was set to '{stored_values.get(key, '')}' in another session, so nothing "
                f"was saved. To replace that with '{new_value}', enter it again."
            )
        if changes:
            session.add(EntryRow(sample_id=sample_id, kind=kind, values=changes, user=user))
            has_changes = True
    return has_changes
