"""Normalisation and comparison of class, slide and file names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

_LIST_NUMBER = re.compile(r"^\d+\s*\.\s*(?=[^\d\s])")
_NUMBERED_STEM = re.compile(r"(.*?[^\s_-])(?:[\s_-]*\(\d+\)|[\s_-]+\d+)(?:\s*\(\d+\))?")
_CAMERA_WORDS = re.compile(
    # Cameras and phones
    r"img|imgp|mg|mvimg|dsc[fn]?|dcim|cimg|pict?|pxl|win|vid|gopr|dji|sam|whatsapp|at|pro|burst"
    # Microscope software
    r"|images?|snap(shot)?|captured?|acquisition|experiment|export|scan|series|tile|frame|field"
    r"|fov|roi|crop|photo(graph)?|picture|screen(shot)?|shot|untitled|unnamed|new|file|copy|of"
    r"|camera|cam|microscope|micrograph|still|tv|ch|raw|org|[a-z]"
    # German, Spanish, Italian and Greek
    r"|bild|aufnahme|foto|imagen|immagine|figura|captura|εικόνα"
)


def normalize_text(text: str) -> str:
    """Return `text` in Unicode form NFC, with whitespace collapsed and lone surrogates escaped."""
    printable = text.encode("utf-8", "backslashreplace").decode()
    return " ".join(unicodedata.normalize("NFC", printable).split())


def parse_class_name(text: str) -> str:
    """Return the normalised `text` without a list number: CPD-1's `1.Thymbra` gives `Thymbra`."""
    return _LIST_NUMBER.sub("", normalize_text(text))


def parse_numbered_name(stem: str) -> str | None:
    """Return the class in a file `stem` such as `Erica_12` or `Erica (12)`.

    The result is None for other stems, and for those that a camera generates: `IMG_0001`,
    `Snap-12` or `20260114_093000`.
    """
    if not (match := _NUMBERED_STEM.fullmatch(stem)):
        return None
    name = parse_class_name(match[1])
    # A short code such as `7` or `A2` is a class, but a date or a frame counter is not.
    if re.fullmatch(r"[^\W\d_]?\d{0,3}", name):
        return name
    words = re.findall(r"[^\W\d_]+", name.casefold())
    return None if all(map(_CAMERA_WORDS.fullmatch, words)) else name


def casefold_name(name: str) -> str:
    """Return a comparison key that ignores letter case and treats underscores as spaces."""
    return normalize_text(name.replace("_", " ")).casefold()


def map_to_common_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` to the most frequent of its equivalent spellings.

    Spellings are equivalent if their `casefold_name` differs at most by a final full stop or by
    full-width letters.
    """

    def make_key(name: str) -> str:
        return casefold_name(unicodedata.normalize("NFKC", name)).removesuffix(".")

    counts = Counter(names)
    spellings_by_key = defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        spellings_by_key[make_key(name)].append(name)
    return {name: spellings_by_key[make_key(name)][0] for name in counts}
