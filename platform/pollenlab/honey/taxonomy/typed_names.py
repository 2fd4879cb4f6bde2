"""Match a typed name to a taxon that is already in use, or in the table of taxa."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches

from pollenlab.honey.labels import normalize_taxon
from pollenlab.honey.taxonomy.name_parser import MIN_SIMILARITY, compute_similarity, split_words
from pollenlab.honey.taxonomy.table import TaxonTable

_MAX_SUGGESTION_COUNT = 3
_MIN_PREFIX_LENGTH = 3
_PLAIN_NAME = re.compile(r"[\w .]+")
"""Excludes hedged names and mixtures, whose punctuation has a meaning."""
_EQUIVALENT_LETTERS = {"y": "i", "ph": "f", "th": "t", "rh": "r", "k": "c", "ae": "e"}
"""Spellings of one sound in botanical Latin, which other languages often exchange."""


@dataclass(frozen=True)
class NameMatch:
    """The reading of a typed name.

    Attributes:
        name: The one existing name that it means, or else the typed name itself.
        suggestions: In the second case, existing names that it may mean. Only a person can
            decide, because Cissus is not a misspelling of Cistus.
    """

    name: str
    suggestions: tuple[str, ...] = ()


def match_typed_name(taxa: TaxonTable, name: str, used_names: Collection[str]) -> NameMatch:
    """Return the existing taxon that `name` means, or those that it may mean.

    A name is replaced if it differs only in letter case or separators. One that is not in `taxa` is
    also replaced if it is the genus of one used name, or sounds like one known name.

    Args:
        taxa: The table of taxa. Its names are real taxa, and are never replaced by another.
        name: The typed name.
        used_names: The classes and labels in use, which are preferred to the table's names.
    """
    if name in used_names:
        return NameMatch(name)
    text = _simplify_name(name)
    texts = {used_name: _simplify_name(used_name) for used_name in used_names}
    if equal_names := [used_name for used_name in texts if texts[used_name] == text]:
        return NameMatch(equal_names[0])
    if taxa.get_lineage(name) or taxa.is_recognized(name):
        synonyms = (used_name for used_name in texts if taxa.key(used_name) == taxa.key(name))
        return NameMatch(name, tuple(synonyms))
    table_texts = {entry.name: _simplify_name(entry.name) for entry in taxa.entries.values()}
    for known_texts in (texts, table_texts):
        if len(matches := _find_equivalent_names(text, known_texts, known_texts is texts)) == 1:
            return NameMatch(matches[0])
    similar_texts = get_close_matches(text, texts.values(), _MAX_SUGGESTION_COUNT, MIN_SIMILARITY)
    suggestions = [
        used_name
        for used_name, used_text in texts.items()
        if (len(text) >= _MIN_PREFIX_LENGTH and used_text.startswith(text))
        or (used_text in similar_texts and compute_similarity(text, used_text) >= MIN_SIMILARITY)
    ]
    if (nearest := taxa.suggest_name(name)) and taxa.key(nearest) not in map(taxa.key, suggestions):
        suggestions.append(nearest)
    return NameMatch(name, tuple(suggestions[:_MAX_SUGGESTION_COUNT]))


def _simplify_name(name: str) -> str:
    """Return the words of a plain name without qualifiers, or else its normalised text."""
    text = normalize_taxon(name.replace("_", " "))
    has_only_words = _PLAIN_NAME.fullmatch(text) and not any(map(str.isdigit, text))
    words = split_words(text) if has_only_words else []
    return " ".join(words) or text


def _find_equivalent_names(text: str, texts: dict[str, str], accepts_genus: bool) -> list[str]:
    """Return the names in `texts` that sound like `text`, or whose first word does."""
    sound = _transcribe_sound(text)
    if len(text) <= _MIN_PREFIX_LENGTH:
        return []
    sounds = {name: _transcribe_sound(known_text) for name, known_text in texts.items()}
    whole_names = [name for name in sounds if sounds[name] == sound]
    if whole_names or not accepts_genus:
        return whole_names
    return [name for name in sounds if sounds[name].split()[:-1] == [sound]]


def _transcribe_sound(text: str) -> str:
    for letters, replacement in _EQUIVALENT_LETTERS.items():
        text = text.replace(letters, replacement)
    return re.sub(r"([a-z])\1", r"\1", text)
