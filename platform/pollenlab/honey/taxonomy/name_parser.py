"""Parse a taxon name as an analyst writes it, and find the known name nearest to a misspelling.

All text here is normalised by `normalize_taxon`. A key identifies an entry of the table of taxa.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches

from pollenlab.honey.labels import OTHER_WORDS, UNKNOWN_STEMS

MIN_SIMILARITY = 0.76
"""Two words that are at least this similar may be spellings of one word."""
_MIN_SECOND_GENUS_SIMILARITY = 0.85
_MIN_SECOND_GENUS_LENGTH = 6

_WORD = re.compile(r"[^\W\d_]+|\d+")
_LIST_NUMBER = re.compile(r"^\W*(?:(?:no|nr)\W*)?\d+[a-z]?\b\W*|^\(?[a-z]\)\s*")
_QUALIFIER = re.compile(
    r"spp?|ssp|subsp|var|agg|sensu|lato|stricto|lat|str|typ(?:e|es|us)?|tipo|τυπο[συ]|forma?"
    r"|pollens?|polen|polline|γυρη|grains?|taxa|of|d[eiu]|[fltsx]"
)
_GROUP = r"group|gruppe|groupe|grupp?o|ομαδα"
_SPECIES_HEDGE = re.compile(r"^(\w+) (?:cf|aff)\b\.? ?([a-z]{3,})$")
_SPECIES_GROUP = re.compile(rf"^(\w+) ([a-z]{{3,}})[ -](?:{_GROUP})$")
_ABBREVIATED_SPECIES = re.compile(r"\b([a-z])(?:\. ?| )([a-z]{3,})\b")
_NEGATION = (
    r"not|non|no(?![. ]*\d)|without|except\w*|excl\w*|nicht|kein\w*|ohne|ausser|sin|sans|sauf"
    r"|senza|tranne|εκτοσ|οχι|χωρισ"
)
_HEDGE = (
    rf"cf|aff|like|alikes?|lookalikes?|similar|{_GROUP}|mix\w*|maybe"
    r"|perhaps|likely|prob|poss|(?:probab|possib|posib)\w+|un(?:certain|clear|sicher|klar)|doubt\w*"
    r"|fraglich|evtl|vermutlich|wahrscheinlich|ahnlich|dudos[ao]|douteux|dubbio|incert\w+|πιθαν\w+"
    rf"|{OTHER_WORDS}|(?:{UNKNOWN_STEMS})\w*"
)
_CONJUNCTION = r"or|and|with|incl\w*|vs|und|oder|mit|ou|et|και|(?<= )[yeoη](?= \w)"
_HAS_NEGATION = re.compile(rf"\b(?:{_NEGATION})\b")
_HAS_HEDGE = re.compile(rf"\?|\b(?:{_HEDGE})\b")
_HAS_CONJUNCTION = re.compile(rf"[/+&,;]|\b(?:{_CONJUNCTION})\b")
_SEPARATOR = re.compile(
    rf"[][(){{}}:=?/+&,;]|\s[-\u2013\u2014]\s|\b(?:{_HEDGE}|{_NEGATION}|{_CONJUNCTION})\b"
)
# "Hoffmanns. & Link" and "L., 1753" cite authors. "Erica sp. & Thymus" lists two taxa.
_CITATION_PUNCTUATION = re.compile(r"(?<=[.)])(?<!sp\.)(?<!spp\.) (?:&|et) |, ?\d{4}\b")
_BRACKETS = re.compile(r"\(([^()]*-[^()]*)\)")
_SPECIES_AUTHORS = re.compile(r"^(\w+ \w+ \w+) (?:&|et) ")


@dataclass(frozen=True, kw_only=True)
class ParsedName:
    """The interpretation of one name.

    Attributes:
        key: Equal for all forms of one name. A species and its genus differ.
        parent: The key of the genus or family of a name that is not itself in the table.
        is_species: Whether the name is a species of `parent`.
        candidates: The keys that a hedged name or a mixture mentions.
        is_hedged: Whether the name expresses doubt ("cf.", "?"), so that the grains may be of a
            look-alike of a candidate.
        is_unresolved: Whether part of the name is unrecognised, so that it may mean any taxon.
    """

    key: str
    parent: str = ""
    is_species: bool = False
    candidates: frozenset[str] = frozenset()
    is_hedged: bool = False
    is_unresolved: bool = False


@dataclass(frozen=True)
class _Token:
    text: str
    key: str = ""
    """Empty for a word that is not a known name."""


@dataclass
class NameIndex:
    """The names of a table of taxa.

    Attributes:
        keys: The key of each name and synonym.
        scientific: The names that an epithet or an author may follow. Common names are excluded:
            "lemon balm" is not a species of lemon.
        ancestors: The keys of the genus and the family of each key.
    """

    keys: dict[str, str] = field(default_factory=dict)
    scientific: set[str] = field(default_factory=set)
    ancestors: dict[str, list[str]] = field(default_factory=dict)

    def parse(self, text: str, ignored_key: str = "") -> ParsedName:
        """Parse `text` as if the entry `ignored_key` were not in the table."""
        if key := self._find_key(strip_separators(text), ignored_key):
            return ParsedName(key=key)
        body = _CITATION_PUNCTUATION.sub(" ", _LIST_NUMBER.sub("", text))
        body = _SPECIES_AUTHORS.sub(r"\1 ", body)
        body = _BRACKETS.sub(self._replace_negative_name, body)
        body = _ABBREVIATED_SPECIES.sub(self._expand_genus, body)
        if genus := self._find_certain_genus(body, ignored_key):
            return ParsedName(key=text, parent=genus)
        tokenized_parts = (
            self._tokenize_segment(part, ignored_key) for part in _SEPARATOR.split(body)
        )
        segments = [segment for segment in tokenized_parts if segment]
        mentioned_keys = frozenset(
            token.key for segment in segments for token in segment if token.key
        )
        is_hedged = bool(_HAS_HEDGE.search(body))
        if not mentioned_keys:
            return ParsedName(key=text, is_hedged=is_hedged, is_unresolved=True)
        is_negated = bool(_HAS_NEGATION.search(_HAS_HEDGE.sub(" ", body)))
        candidates = mentioned_keys | self._find_misspelled_genera(segments) - {ignored_key}
        narrowest_keys = [
            key for key in mentioned_keys if candidates <= {key, *self.ancestors.get(key, ())}
        ]
        if is_hedged or is_negated or _HAS_CONJUNCTION.search(body) or not narrowest_keys:
            has_one_taxon = len(candidates) == 1 and all(part[0].key for part in segments)
            if has_one_taxon and len(segments) > 1 and not is_hedged and not is_negated:
                return ParsedName(key=text, parent=min(candidates))  # "Thymus/Thymbra"
            has_unknown_part = any(not part[0].key and len(part[0].text) > 2 for part in segments)
            is_unresolved = is_negated or has_unknown_part
            return ParsedName(
                key=text, candidates=candidates, is_hedged=is_hedged, is_unresolved=is_unresolved
            )
        return self._parse_single_taxon(text, segments, min(narrowest_keys))

    def _expand_genus(self, species: re.Match[str]) -> str:
        """Expand "S. thymbra", so that its epithet is not parsed as the genus Thymbra."""
        initial, epithet = species.groups()
        if epithet not in self.keys:
            return species[0]
        names = (n for n in self.scientific if n.startswith(initial) and n.endswith(f" {epithet}"))
        return min(names, default=species[0])

    def _find_certain_genus(self, text: str, ignored_key: str) -> str:
        """Return the genus of "Erica cf. arborea" or "Erica arborea group", or else ""."""
        match = _SPECIES_HEDGE.match(text) or _SPECIES_GROUP.match(text)
        if not match or match[1] not in self.scientific:
            return ""
        genus, epithet = match.groups()
        if epithet in self.keys or _SEPARATOR.search(epithet) or _QUALIFIER.fullmatch(epithet):
            return ""
        is_second_genus = self._find_misspelled_genera([[_Token(epithet)]])
        return "" if is_second_genus else self._find_key(genus, ignored_key)

    def _replace_negative_name(self, brackets: re.Match[str]) -> str:
        """Replace a known name such as "(forget-me-not)", whose "not" is not a negation."""
        is_known = brackets[1] in self.keys and _HAS_NEGATION.search(brackets[1])
        return f"({self.keys[brackets[1]]})" if is_known else brackets[0]

    def _find_key(self, text: str, ignored_key: str) -> str:
        key = self.keys.get(text, "")
        return "" if key == ignored_key else key

    def _tokenize_segment(self, segment: str, ignored_key: str) -> list[_Token]:
        """Match a common name only as a whole segment, and a scientific name anywhere."""
        words = split_words(segment)
        if key := self._find_key(" ".join(words), ignored_key):
            return [_Token(" ".join(words), key)]
        tokens, index = [], 0
        while index < len(words):
            token = _Token(words[index])
            for text in (words[index], " ".join(words[index : index + 2])):
                if text in self.scientific and (key := self._find_key(text, ignored_key)):
                    token = _Token(text, key)
            tokens.append(token)
            index += len(token.text.split())
        return tokens

    def _find_misspelled_genera(self, segments: list[list[_Token]]) -> set[str]:
        """Return the keys of misspelt genera: in "Thymbra Satureia", Satureia is no epithet."""
        words = {token.text for segment in segments for token in segment if not token.key}
        return {
            self.keys[match]
            for word in words
            if len(word) >= _MIN_SECOND_GENUS_LENGTH
            for match in get_close_matches(word, self.scientific, 1, _MIN_SECOND_GENUS_SIMILARITY)
        }

    def _parse_single_taxon(self, text: str, segments: list[list[_Token]], key: str) -> ParsedName:
        """Parse a name that mentions only `key`, and perhaps its genus or family."""
        first = segments[0]
        if is_family(key):
            has_unknown_words = any(not token.key for token in first)
            return ParsedName(key=text, parent=key) if has_unknown_words else ParsedName(key=key)
        segment = next(part for part in segments if any(token.key == key for token in part))
        index = [token.key for token in segment].index(key)
        name = segment[index].text
        annotates_unknown_name = not first[0].key and name not in self.scientific
        if not segment[0].key or annotates_unknown_name:
            return ParsedName(key=text, candidates=frozenset({key}), is_unresolved=True)
        trailing_words = [token.text for token in segment[index + 1 :] if not token.key]
        # An abbreviation after a genus is its author, as is anything after a species.
        if not trailing_words or " " in name or f"{trailing_words[0]}." in text:
            return ParsedName(key=key)
        is_species = trailing_words[0].isalpha() and len(trailing_words[0]) > 2
        suffix = trailing_words[0] if is_species else " ".join(trailing_words)
        return ParsedName(key=f"{name} {suffix}", parent=key, is_species=is_species)


def is_family(key: str) -> bool:
    """Return whether `key` is the name of a botanical family."""
    return key.endswith("aceae")


def strip_separators(text: str) -> str:
    """Return `text` without the commas and semicolons that separate synonyms in a table."""
    return " ".join(re.sub("[,;]", " ", text).split())


def split_words(text: str) -> list[str]:
    """Return the words and numbers of `text`, without qualifiers such as "sp." and "type"."""
    return [word for word in _WORD.findall(text) if not _QUALIFIER.fullmatch(word)]


def compute_similarity(first: str, second: str) -> float:
    """Return the similarity, 0 to 1, of the least similar pair of corresponding words."""
    first_words, second_words = _WORD.findall(first), _WORD.findall(second)
    if len(first_words) != len(second_words) or not first_words:
        return 0.0
    return min(
        float(a == b) if a.isdigit() else SequenceMatcher(None, a, b).ratio()
        for a, b in zip(first_words, second_words, strict=True)
    )


def find_nearest_key(text: str, keys: Mapping[str, str], scientific: Collection[str]) -> str:
    """Return the key of the name that `text` may misspell or abbreviate, or "" if there is none.

    Args:
        text: A name that is not in `keys`.
        keys: The key of each known name.
        scientific: The names that may be the first word of a longer one.
    """
    body = _LIST_NUMBER.sub("", text)
    segments = [" ".join(split_words(part)) for part in _SEPARATOR.split(body)]
    if not (head := next((part for part in segments if part and part not in keys), "")):
        return ""
    genera = [name for name in keys if name in scientific]
    abbreviated = (name for name in genera if re.sub(r"^(\w)\w+ ", r"\1. ", name) == body)
    name = (
        _find_most_similar_name(head, keys)
        or _find_most_similar_name(head.split()[0], genera)
        or next(abbreviated, "")
    )
    return keys.get(name, "")


def _find_most_similar_name(text: str, names: Iterable[str]) -> str:
    # `get_close_matches` is the fast filter. It would match "type 1" with "type 2".
    matches = get_close_matches(text, list(names), 5, MIN_SIMILARITY)
    return next((name for name in matches if compute_similarity(text, name) >= MIN_SIMILARITY), "")
