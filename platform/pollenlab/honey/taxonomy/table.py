"""The table of taxa: names, nectar status, representation class and look-alike group."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from pollenlab.errors import PollenlabError
from pollenlab.honey.labels import OTHER, UNKNOWN, normalize_taxon
from pollenlab.honey.taxonomy.name_parser import (
    MIN_SIMILARITY,
    NameIndex,
    ParsedName,
    compute_similarity,
    find_nearest_key,
    is_family,
    strip_separators,
)
from pollenlab.honey.taxonomy.taxa_file import NectarStatus, Representation, Taxon, read_taxa

DEBRIS = "debris"
TAXA_FILE_NAME = "taxa.csv"
BUILTIN_TAXA_PATH = Path(__file__).with_name(TAXA_FILE_NAME)
SUPPLEMENT_PATH = Path(__file__).with_name("taxa_supplement.csv")
"""Common names and further taxa. A custom synonym overrides any of these names."""

_RESERVED_NAMES = (UNKNOWN, OTHER, "")


class TaxonTable:
    """Resolves a name, as an analyst writes it, to a taxon and its properties.

    A later entry extends and overrides an earlier one of the same name.

    Args:
        entries: The built-in entries.
        custom_entries: The laboratory's entries, which are added last.

    Attributes:
        entries: The merged entries, by key.

    Raises:
        PollenlabError: One name is given to two taxa.
    """

    def __init__(self, entries: Iterable[Taxon], custom_entries: Sequence[Taxon] = ()) -> None:
        self.entries: dict[str, Taxon] = {}
        self._index = NameIndex()
        self._parsed_names: dict[str, ParsedName] = {}
        self._lineages: dict[str, list[str]] = {}
        self._misspellings: dict[str, str] = {}
        self._add_entries(entries, _collect_synonyms(custom_entries))
        self._builtin_keys = dict(self._index.keys)
        self._add_entries(custom_entries, set())
        for key in self.entries:
            first_word = key.partition(" ")[0]
            genus = self._index.keys[first_word] if first_word in self._index.scientific else key
            families = (self.entries[k].family for k in (key, genus))
            ancestors = [genus, *(self._index.keys.get(normalize_name(f), key) for f in families)]
            self._index.ancestors[key] = [k for k in dict.fromkeys(ancestors) if k != key]

    @classmethod
    def load(cls, directory: Path | None = None) -> TaxonTable:
        """Return the built-in table, merged with the `taxa.csv` in `directory` if it exists."""
        if directory is None or not (path := directory / TAXA_FILE_NAME).exists():
            return _build_table(())
        return _build_table(tuple(read_taxa(path)))

    @classmethod
    def from_custom_entries(cls, custom_entries: Sequence[Taxon]) -> Self:
        """Return the built-in table, merged with `custom_entries`."""
        custom_synonyms = _collect_synonyms(custom_entries)
        supplement = [
            replace(
                t, synonyms=tuple(s for s in t.synonyms if normalize_name(s) not in custom_synonyms)
            )
            for t in _read_builtin_taxa(SUPPLEMENT_PATH)
            if normalize_name(t.name) not in custom_synonyms
        ]
        return cls([*_read_builtin_taxa(BUILTIN_TAXA_PATH), *supplement], custom_entries)

    def _add_entries(self, entries: Iterable[Taxon], reserved_synonyms: set[str]) -> None:
        for entry in entries:
            if normalize_name(entry.name) not in _RESERVED_NAMES:
                self._add_entry(entry)
        for family in sorted({entry.family for entry in self.entries.values()}):
            if normalize_name(family) not in {
                *self._index.keys,
                *reserved_synonyms,
                *_RESERVED_NAMES,
            }:
                self._add_entry(Taxon(family))

    def _add_entry(self, entry: Taxon) -> None:
        keys, entry_name = self._index.keys, normalize_name(entry.name)
        key = keys.get(entry_name, entry_name)
        self.entries[key] = (
            _merge_taxon_rows(self.entries[key], entry) if key in self.entries else entry
        )
        self._index.scientific.add(key)
        for name in (entry.name, *entry.synonyms, entry.display_name):
            if (text := normalize_name(name)) in _RESERVED_NAMES:
                continue
            if keys.setdefault(text, key) != key:
                raise PollenlabError(
                    f"'{name}' cannot be a synonym of {entry.name}: it is already a name of "
                    f"{self.entries[keys[text]].name}. Give the known name as the taxon, and the "
                    "new name as its synonym."
                )
            if name[:1].isupper():
                self._index.scientific.add(text)

    def _parse_name(self, name: str) -> ParsedName:
        if name not in self._parsed_names:
            text = normalize_taxon(name)
            parsed = ParsedName(key=text) if text in (UNKNOWN, OTHER) else self._index.parse(text)
            self._parsed_names[name] = self._parse_entry(parsed.key) or parsed
        return self._parsed_names[name]

    def _parse_entry(self, key: str) -> ParsedName | None:
        """Parse an entry's name: "Thymus sp. 2" keeps its genus when it becomes an entry."""
        if key not in self.entries:
            return None
        genus = key.partition(" ")[0]
        if key in self._builtin_keys and genus in self._index.ancestors[key]:
            # The epithet of a built-in species may be a genus too, as in "Quercus ilex".
            return ParsedName(key=key, parent=genus, is_species=True)
        parsed = self._index.parse(normalize_taxon(self.entries[key].name), ignored_key=key)
        parent = parsed.key if parsed.key != key and parsed.key in self.entries else parsed.parent
        return replace(parsed, key=key, parent=parent, is_unresolved=False)

    def key(self, name: str) -> str:
        """Return the key that all names of one taxon share. A species and its genus differ."""
        return self._parse_name(name).key

    def get_display_name(self, name: str) -> str:
        """Return the name that the laboratory has given the taxon, or else `name`."""
        entry = self.entries.get(self.key(name))
        return entry.display_name if entry and entry.display_name else name

    def list_display_names(self, names: Collection[str]) -> list[str]:
        """Return the display name of each of `names`, but keep one that would be repeated."""
        display_names: list[str] = []
        for name in names:
            display_name = self.get_display_name(name)
            is_taken = display_name in names or display_name in display_names
            display_names.append(name if is_taken else display_name)
        return display_names

    def get_lineage(self, name: str) -> list[Taxon]:
        """Return the existing entries of the taxon, its genus and its family, in that order."""
        return [self.entries[key] for key in self._list_lineage_keys(name) if key in self.entries]

    def _list_lineage_keys(self, name: str) -> list[str]:
        """Return the key of `name`, then those of the taxa that certainly contain it."""
        if name not in self._lineages:
            parsed, ancestors = self._parse_name(name), self._index.ancestors
            ancestor_keys = [
                parsed.parent,
                *ancestors.get(parsed.key, ()),
                *ancestors.get(parsed.parent, ()),
            ]
            keys = [parsed.key, *([] if parsed.candidates else filter(None, ancestor_keys))]
            self._lineages[name] = list(dict.fromkeys(keys))
        return self._lineages[name]

    def is_recognized(self, name: str) -> bool:
        """Return whether the table can determine which taxa `name` may refer to."""
        return not self._parse_name(name).is_unresolved

    def suggest_name(self, name: str) -> str | None:
        """Return the taxon of which `name` may be a misspelling, or None."""
        parsed = self._parse_name(name)
        if parsed.key in self.entries:
            key = self._find_misspelled_key(parsed.key)
        elif parsed.is_unresolved or is_family(parsed.parent):
            key = find_nearest_key(normalize_taxon(name), self._index.keys, self._index.scientific)
        else:
            siblings = (k for k, keys in self._index.ancestors.items() if parsed.parent in keys)
            key = next((k for k in siblings if _is_similar(k, parsed.key)), "")
        return self.entries[key].name if key and key != parsed.parent else None

    def _find_misspelled_key(self, key: str) -> str:
        """Return the key of a built-in taxon that an unconfirmed entry resembles, or ""."""
        entry = self.entries.get(key)
        if entry is None or key in self._builtin_keys or entry.distinct or entry.family:
            return ""
        if key not in self._misspellings:
            scientific = self._index.scientific
            self._misspellings[key] = find_nearest_key(key, self._builtin_keys, scientific)
        return self._misspellings[key]

    def status(self, name: str) -> NectarStatus | None:
        """Return the nectar status of the taxon, its genus or its family, or None if unknown.

        A mixture or a hedged name has a status only if all of its candidates share it.
        """
        if nectar_status := next(
            (taxon.nectar for taxon in self.get_lineage(name) if taxon.nectar), None
        ):
            return nectar_status
        parsed = self._parse_name(name)
        statuses = {self._get_entry_status(key) for key in parsed.candidates}
        return statuses.pop() if len(statuses) == 1 and not parsed.is_unresolved else None

    def _get_entry_status(self, key: str) -> NectarStatus | None:
        statuses = (self.entries[k].nectar for k in (key, *self._index.ancestors[key]))
        return next(filter(None, statuses), None)

    def is_verified(self, name: str) -> bool:
        """Return whether the nectar status of `name` was checked against a source."""
        return next((taxon.verified for taxon in self.get_lineage(name) if taxon.nectar), False)

    def get_representation(self, name: str) -> tuple[Representation, bool]:
        """Return the representation class of `name`'s lineage, and whether it is verified."""
        for taxon in self.get_lineage(name):
            if taxon.representation:
                return taxon.representation, taxon.representation_verified
        return "normal", True

    def is_single_taxon(self, name: str) -> bool:
        """Return whether `name` is one taxon, and not a family, a mixture or a hedged name."""
        parsed = self._parse_name(name)
        is_family_level = is_family(parsed.key) or is_family(parsed.parent)
        return not (is_family_level or parsed.candidates or parsed.is_hedged)

    def belongs_to(self, name: str, taxon: str) -> bool:
        """Return whether `name` is `taxon`, or a genus or species within it."""
        return self.key(taxon) in self._list_lineage_keys(name)

    def get_group(self, name: str) -> str:
        """Return the look-alike group of `name`. The default is its genus."""
        group = next((taxon.group for taxon in self.get_lineage(name) if taxon.group), None)
        return group or self.key(name).partition(" ")[0].capitalize()

    def may_belong_to(self, name: str, taxon: str) -> bool:
        """Return whether grains counted under `name`, which is not `taxon`, may be of `taxon`.

        That holds for an unrecognised name, a broader taxon, the look-alike group, a mixture or a
        hedged name that mentions `taxon`, and a custom entry that may misspell the other name.
        """
        parsed, (taxon_key, *broader_keys) = self._parse_name(name), self._list_lineage_keys(taxon)
        if parsed.is_unresolved or parsed.key in (UNKNOWN, *broader_keys):
            return True
        if parsed.key.removesuffix(" group") == self.key(self.get_group(taxon)):
            return True
        if parsed.parent in broader_keys:
            return not parsed.is_species or _is_similar(parsed.key, taxon_key)
        if self._find_misspelled_key(taxon_key) in self._list_lineage_keys(name):
            return True
        misspelled_key = self._find_misspelled_key(parsed.key)
        return any(
            key in broader_keys
            or taxon_key in (key, *self._index.ancestors[key])
            or (
                parsed.is_hedged and self.get_group(self.entries[key].name) == self.get_group(taxon)
            )
            for key in filter(None, (*parsed.candidates, misspelled_key))
        )


@lru_cache(maxsize=4)
def _build_table(custom_entries: tuple[Taxon, ...]) -> TaxonTable:
    """Build a table. The cache key is the entries, not their file, so an edit applies at once."""
    return TaxonTable.from_custom_entries(custom_entries)


def normalize_name(name: str) -> str:
    """Return the text under which the table indexes `name`."""
    return strip_separators(normalize_taxon(name))


def _is_similar(first: str, second: str) -> bool:
    return compute_similarity(first, second) >= MIN_SIMILARITY


def _collect_synonyms(entries: Iterable[Taxon]) -> set[str]:
    return {normalize_name(synonym) for entry in entries for synonym in entry.synonyms}


def _merge_taxon_rows(base: Taxon, update: Taxon) -> Taxon:
    """Override `base` with the set fields of `update`, each with its `verified` flag."""
    overrides = {key: value for key, value in vars(update).items() if value and key != "name"}
    overrides["synonyms"] = tuple(dict.fromkeys([*base.synonyms, *update.synonyms]))
    if update.nectar:
        overrides["verified"] = update.verified
    if update.representation:
        overrides["representation_verified"] = update.representation_verified
    return replace(base, **overrides)


_read_builtin_taxa = cache(read_taxa)
