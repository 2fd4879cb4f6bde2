"""Add, rename and remove taxa in a laboratory's custom table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from pollenlab.errors import PollenlabError
from pollenlab.honey.labels import OTHER, UNKNOWN
from pollenlab.honey.taxonomy.name_parser import strip_separators
from pollenlab.honey.taxonomy.table import DEBRIS, TAXA_FILE_NAME, TaxonTable, normalize_name
from pollenlab.honey.taxonomy.taxa_file import COLUMNS, Taxon, read_taxa
from pollenlab.io import encode_csv
from pollenlab.system import write_bytes_atomically


class PossibleMisspellingError(PollenlabError):
    """A new taxon's name resembles a known one, and was not confirmed as distinct.

    Attributes:
        name: The new name.
        suggestion: The known taxon that it resembles.
    """

    def __init__(self, name: str, suggestion: str) -> None:
        super().__init__(
            f"'{name}' is not a known taxon. Did you mean {suggestion}? If so, add it as a "
            f"synonym of {suggestion}. Otherwise confirm that it is a distinct taxon.",
            parameter="distinct",
        )
        self.name, self.suggestion = name, suggestion


def read_custom_taxa(directory: Path) -> list[Taxon]:
    """Return the rows of the laboratory's table in `directory`, oldest first."""
    return read_taxa(directory / TAXA_FILE_NAME) if (directory / TAXA_FILE_NAME).exists() else []


def add_taxa(directory: Path, entries: Sequence[Taxon]) -> None:
    """Append all of `entries` to the laboratory's table, or none. Earlier rows are kept.

    Raises:
        PossibleMisspellingError: The name of a new entry may be a misspelling.
        PollenlabError: A name or synonym is reserved, or belongs to another taxon.
    """
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / ".lock"):
        rows = read_custom_taxa(directory)
        for entry in entries:
            rows = _append_entry(rows, entry)
        TaxonTable.from_custom_entries(rows)  # Raises if two taxa share a name.
        _write_rows(directory, rows)


def _append_entry(rows: list[Taxon], entry: Taxon) -> list[Taxon]:
    taxa = TaxonTable.from_custom_entries(rows)
    for name in (entry.name, *entry.synonyms, entry.display_name or entry.name):
        if normalize_name(name) in (UNKNOWN, OTHER, ""):
            raise PollenlabError(
                f"'{name}' cannot be the name of a taxon: it is reserved for unidentified pollen."
            )
    key = taxa.key(entry.name)
    if key in taxa.entries:
        entry = replace(entry, name=taxa.entries[key].name)
    elif not entry.distinct and (suggestion := taxa.suggest_name(entry.name)):
        raise PossibleMisspellingError(entry.name, suggestion)
    # A new synonym replaces the rows that list the same misspelling as a taxon.
    misspellings = {normalize_name(name) for name in entry.synonyms if taxa.suggest_name(name)} - {
        key
    }
    retained_rows = [row for row in rows if normalize_name(row.name) not in misspellings]
    latest_rows = [row for row in retained_rows if taxa.key(row.name) == key][-1:]
    return retained_rows if latest_rows == [entry] else [*retained_rows, entry]


def rename_taxon(directory: Path, name: str, new_name: str, attribution: str) -> None:
    """Show the taxon `name` as `new_name`. Both are its names from then on.

    Args:
        directory: Holds the laboratory's table.
        name: A taxon of the table, a model's class or a name from an answer.
        new_name: Its new name. If it identifies a provisional `name`, that becomes its synonym.
        attribution: The user and the date, for the row's notes.

    Raises:
        PollenlabError: A name is reserved, or the two are different taxa.
    """
    taxa = TaxonTable.load(directory)
    key, new_key = taxa.key(name), taxa.key(new_name)
    if DEBRIS in (key, new_key):
        raise PollenlabError("Debris is not a taxon, and keeps its name.")
    entry = Taxon(new_name, display_name=new_name, notes=f"Renamed from {name} by {attribution}")
    is_misspelling = new_key in taxa.entries and key != new_key and taxa.suggest_name(name)
    if not is_misspelling and _is_other_taxon(taxa, name, new_name):
        raise PollenlabError(
            f"{name} cannot be renamed to {new_name}, which is another taxon. To change what "
            "grains are counted as, answer them again."
        )
    if key in taxa.entries and not is_misspelling:
        entry = replace(entry, name=name)
    elif taxa.is_recognized(name) and not taxa.get_lineage(new_name):
        # Only the old name gives the genus, and with it the nectar status and the rules.
        entry = replace(entry, name=name, distinct=True)
    else:
        is_new = new_key not in taxa.entries
        entry = replace(entry, synonyms=(strip_separators(name),), distinct=is_new)
    add_taxa(directory, [entry])


def _is_other_taxon(taxa: TaxonTable, name: str, new_name: str) -> bool:
    """Return whether grains that are counted as `new_name` would move to an unrelated taxon."""
    key, new_key = taxa.key(name), taxa.key(new_name)
    lineage, new_lineage = taxa.get_lineage(name), taxa.get_lineage(new_name)
    if key == new_key or not lineage or not new_lineage:
        return False
    if key in taxa.entries:
        return new_key in taxa.entries or new_lineage[0] not in lineage
    return new_lineage[0] not in lineage and lineage[0] not in new_lineage


def remove_names(directory: Path, names: Sequence[str]) -> list[str]:
    """Remove `names` from the laboratory's table.

    A synonym is removed from its taxon. For any other name, all rows of its taxon are removed.
    The names from its renames become synonyms, because stored answers and counts may use them.

    Returns:
        Those of `names` that were in the table.
    """
    if not (directory / TAXA_FILE_NAME).exists():
        return []
    with FileLock(directory / ".lock"):
        rows, removed_names = read_custom_taxa(directory), []
        for name in names:
            remaining_rows = _remove_synonym(rows, name)
            if remaining_rows == rows:
                remaining_rows = _remove_taxon(rows, name)
            if remaining_rows != rows:
                removed_names.append(name)
            rows = remaining_rows
        if removed_names:
            _write_rows(directory, rows)
    return removed_names


def _remove_taxon(rows: list[Taxon], name: str) -> list[Taxon]:
    taxa = TaxonTable.from_custom_entries(rows)
    own_rows = [row for row in rows if taxa.key(row.name) == taxa.key(name)]
    remaining_rows = [row for row in rows if row not in own_rows]
    new_names = dict.fromkeys(
        strip_separators(row.display_name)
        for row in own_rows
        if normalize_name(row.display_name) not in ("", normalize_name(row.name))
    )
    if new_names:
        first_row = own_rows[0]
        remaining_rows.append(
            Taxon(first_row.name, synonyms=tuple(new_names), distinct=first_row.distinct)
        )
    return remaining_rows


def _remove_synonym(rows: list[Taxon], name: str) -> list[Taxon]:
    text, remaining_rows = normalize_name(name), []
    for row in rows:
        if normalize_name(row.name) == text:
            remaining_rows.append(row)
            continue
        edited_row = replace(
            row, synonyms=tuple(s for s in row.synonyms if normalize_name(s) != text)
        )
        values = edited_row.synonyms, row.family, row.nectar, row.group, row.representation
        if edited_row == row or any(values) or row.distinct or row.notes:
            remaining_rows.append(edited_row)
    return remaining_rows


def _write_rows(directory: Path, rows: Sequence[Taxon]) -> None:
    records = (vars(row) | {"taxon": row.name, "synonyms": "; ".join(row.synonyms)} for row in rows)
    cells = ([record[column] for column in COLUMNS] for record in records)
    write_bytes_atomically(directory / TAXA_FILE_NAME, encode_csv(COLUMNS, cells))
