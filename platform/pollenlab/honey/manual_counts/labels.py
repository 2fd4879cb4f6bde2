"""Classify the text that labels a row of counts, or a column where taxa are in columns."""

import re
from enum import Enum, auto

from pollenlab.honey.manual_counts.vocabulary import (
    SUBDIVISION,
    TAXON_HEADING,
    Term,
    get_terms,
    get_unknown_words,
    is_generic,
    remove_brackets,
    translate_non_pollen,
)
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.text import casefold_name, parse_class_name

_MAX_LENGTH = 200
_BOTANICAL_FORM = re.compile(
    r"\w{3}(aceae|oideae)\b|\w{3} spp?\b|\w{4}-(type|typ)\b", re.IGNORECASE
)
_CONCENTRATION = re.compile(
    r"(/|\b(per|pro|por|par|in|en|ανά|ανα)\b) ?\d* ?(g|gr|grams?|ml)\b", re.IGNORECASE
)
_FAMILY = re.compile(r"\w+(aceae|oideae)")


class LabelType(Enum):
    """The type of a label."""

    NONE = auto()
    """A blank, a number or a mark."""
    TAXON = auto()
    UNRECOGNIZED = auto()
    """A taxon that the table of taxa lacks, a title or a note. Its context decides."""
    TOTAL = auto()
    TITLE = auto()
    """Starts a sample or a part: `Honey A`, `Slide 2`."""
    METADATA = auto()


class LabelClassifier:
    """Classifies labels against a table of taxa, and caches the results."""

    def __init__(self, taxa: TaxonTable) -> None:
        self.taxa = taxa
        self._labels: dict[str, LabelType] = {}

    def classify(self, text: str) -> LabelType:
        """Return the type of the label `text`."""
        if text not in self._labels:
            self._labels[text] = self._classify_uncached(text)
        return self._labels[text]

    def get_taxon_name(self, text: str) -> str:
        """Return the name to store: as written, but in English for what is not pollen."""
        name = parse_class_name(text)
        return name if self.taxa.is_recognized(name) else translate_non_pollen(name) or name

    def is_family(self, text: str) -> bool:
        """Return whether `text` names a botanical family or subfamily."""
        return bool(_FAMILY.fullmatch(self.taxa.key(text[:_MAX_LENGTH])))

    def _is_synonym(self, text: str) -> bool:
        """Return whether `text` is literally a synonym in the table, as `Honey locust` is."""
        taxon = self.taxa.entries.get(self.taxa.key(text))
        return taxon is not None and casefold_name(text) in map(casefold_name, taxon.synonyms)

    def _classify_uncached(self, text: str) -> LabelType:
        if len(text) > _MAX_LENGTH:
            return LabelType.NONE
        if not re.search(r"[^\W\d_]|[?%∑]", text) or text.startswith("#"):
            return LabelType.NONE
        all_terms, terms = get_terms(text), get_terms(remove_brackets(text))
        unknown_words = get_unknown_words(text)
        has_only_identifiers = len(unknown_words) < 4 and all(
            word.isdecimal() or len(word) < 3 for word in unknown_words
        )
        if all_terms & Term.PERCENT and not re.search(r"\d ?%", text):
            return LabelType.METADATA
        if _CONCENTRATION.search(text) and not self.taxa.is_recognized(text):
            return LabelType.METADATA
        if all_terms & Term.TOTAL:
            is_grain_total = not terms & (Term.METADATA | SUBDIVISION | Term.TAXON | Term.SPECIES)
            return LabelType.TOTAL if is_grain_total or unknown_words else LabelType.METADATA
        if translate_non_pollen(text):
            return LabelType.TAXON
        is_title = terms & Term.SAMPLE or (terms & SUBDIVISION and has_only_identifiers)
        if is_title and not terms & (Term.METADATA | Term.COUNT | Term.NOTE):
            return LabelType.TAXON if self._is_synonym(text) else LabelType.TITLE
        if self.taxa.is_recognized(text) or _BOTANICAL_FORM.search(text):
            return LabelType.TAXON
        if terms & (Term.METADATA | Term.NOTE | Term.SAMPLE | SUBDIVISION) and has_only_identifiers:
            return LabelType.METADATA
        if is_generic(text, Term.COUNT | Term.NUMBER | Term.NECTAR | Term.FILLER):
            is_taxon_count = (
                terms & TAXON_HEADING and terms & Term.NUMBER and not terms & Term.COUNT
            )
            return LabelType.METADATA if is_taxon_count else LabelType.TOTAL
        return LabelType.UNRECOGNIZED
