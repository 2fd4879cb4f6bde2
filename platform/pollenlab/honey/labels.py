"""The labels that are not taxa, and the normalisation of typed labels."""

import re
import unicodedata
from functools import lru_cache

from pollenlab.text import casefold_name, parse_class_name

UNKNOWN = "unknown"
"""Unidentified pollen. It may belong to any taxon."""
OTHER = "other"
"""Pollen that an analyst has confirmed to belong to none of the listed taxa."""
MISSED = "missed"
"""The predicted label of a mark: a grain that the detector missed and an analyst added."""
WITHDRAWN = "withdrawn"
"""The reviewed label that removes a mark."""
SPLIT, SPLIT_UNDONE = "split", "split undone"
"""The reviewed labels that record the split of a clump and its reversal. They classify nothing."""

# Patterns match case-folded text without accents, in which a final Greek sigma is a medial one.
UNKNOWN_STEMS = (
    r"unknown|unidentif|undeterm|indet|unsure|unbestimm|unbekannt|desconocid|inconnu|sconosciut"
    r"|ignot[aeio]\b|αγνωστ|απροσδιοριστ"
    r"|(?:not|no|non|nicht|sin|μη)[ -](?:identif|determ|bestimm|αναγνωρ|ταυτοπ)"
)
OTHER_WORDS = r"others?|sonstige[rs]?|andere[rs]?|otr[ao]s?|autres?|altr[eio]|αλλ\w+|λοιπ\w+"

_UNNAMED_PATTERNS = {
    UNKNOWN: re.compile(rf"(pollens? |grains? )?({UNKNOWN_STEMS}).*|\?+"),
    OTHER: re.compile(rf"{OTHER_WORDS}|varia|misc\w*|rest"),
}
_QUALIFIER = re.compile(r"[\s-](sp|spp|type|typ|t|f|form|pollen|grains?|taxa|types|l)\.?$")
_BOOLEANS = {"yes": True, "y": True, "true": True, "1": True}
_BOOLEANS |= {"no": False, "n": False, "false": False, "0": False}


@lru_cache(maxsize=8192)
def normalize_taxon(name: str) -> str:
    """Return `name` without list number, letter case, accents, and a final "sp." or "type".

    A word for unnamed pollen, in any supported language, becomes `UNKNOWN` or `OTHER`.
    """
    decomposed = unicodedata.normalize("NFKD", casefold_name(parse_class_name(name)))
    key = "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))
    key = re.sub(r"^\(([^()]*)\)$", r"\1", key).strip("*")
    while qualifier := _QUALIFIER.search(key):
        key = key[: qualifier.start()].rstrip(" -")
    labels = (label for label, pattern in _UNNAMED_PATTERNS.items() if pattern.fullmatch(key))
    return next(labels, key)


def parse_yes_no(text: str) -> bool | None:
    """Return the boolean that `text` spells, or None if it spells none."""
    return _BOOLEANS.get(text.strip().casefold())
