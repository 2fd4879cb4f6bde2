"""Parse the text of a cell as a count or as a number."""

import re
from functools import lru_cache

from pollenlab.honey.manual_counts.vocabulary import fold_text

MAX_GRAINS = 100_000
NO_VALUE = "#FORMULA!"
"""The placeholder for a workbook's formula that failed or was never calculated."""

_MISSING = re.compile(r"|na|n/a|nan|null")
_ABSENT = re.compile(r"[-–—−./]{1,3}|n\.? ?d\.?|none|nil|absent|ausente|assente|fehlt|απουσια")
_PRESENT = re.compile(
    r"\(?\+{1,3}\)?|< ?1 ?%?|[x×*✓✔p]|tr\.?|traces?|present[e]?|vorhanden|spuren|trazas|tracce"
    r"|παρουσια|ιχνη"
)
_SUFFIX = re.compile(r"(?<=\d) ?(\*+|grains?|korner|granos|granuli|κοκκοι)$")
_INTEGER = re.compile(r"(\d{1,9})([.,]0*)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,'’ ]\d{3}){1,2}")
_THOUSANDS_AND_DECIMALS = re.compile(r"([1-9]\d{0,2})(?:[.'’ ](\d{3}),|[,'’ ](\d{3})\.)0+")
_SCIENTIFIC = re.compile(r"(\d)[.,](\d{1,20})e\+(\d\d?)")
_SUM = re.compile(r"=?\d{1,6}( ?\+ ?\d{1,6})+")
_DECIMAL = re.compile(r"(-?\d{0,15}[.,]?\d{1,20}(?:e[-+]?\d\d?)?) ?%?")
_FORMULA = re.compile(r"#[A-ZΑ-Ω¡¿/0]+[!?]?|=.*\(.*")
_TALLY = re.compile(r"[|/\\Il卌 ]{2,}|\|")


class InvalidCountError(ValueError):
    """The text is not a count. The message continues a sentence that names the cell."""


@lru_cache(maxsize=65_536)
def parse_count(text: str) -> int | None:
    """Return the grains in a cell: None for a blank, and 0 for a mark such as `-` or `+`.

    Raises:
        InvalidCountError: The text is anything else, or could be read as two numbers.
    """
    key = _SUFFIX.sub("", fold_text(text))
    if _MISSING.fullmatch(key):
        return None
    if _ABSENT.fullmatch(key) or _PRESENT.fullmatch(key):
        return 0
    integer, grouped = _INTEGER.fullmatch(key), _THOUSANDS.fullmatch(key)
    if integer and grouped:
        raise InvalidCountError(
            f"holds '{text}', which may be thousands or decimals. Write digits."
        )
    if integer:
        count = int(integer[1])
    elif grouped:
        count = int(re.sub(r"\D", "", key))
    elif parts := _THOUSANDS_AND_DECIMALS.fullmatch(key):
        count = int("".join(parts.groups("")))
    elif _SUM.fullmatch(key):
        count = sum(map(int, re.findall(r"\d+", key)))
    elif (parts := _SCIENTIFIC.fullmatch(key)) and not parts[2][int(parts[3]) :].strip("0"):
        exponent = int(parts[3])
        if len(parts[2]) < exponent:
            raise InvalidCountError(f"holds '{text}', which may be rounded. Write all its digits.")
        count = int(parts[1] + parts[2][:exponent])
    elif is_formula_without_value(text):
        raise InvalidCountError(
            "holds a formula that has failed or was never calculated. Write a number, or save the "
            "file from a spreadsheet program."
        )
    else:
        raise InvalidCountError(
            f"holds {text[:40]!r}. Give a whole number of grains, not a percentage or an estimate."
        )
    if count > MAX_GRAINS:
        raise InvalidCountError(f"holds '{text}', which is over the limit of {MAX_GRAINS} grains.")
    return count


@lru_cache(maxsize=65_536)
def parse_number(text: str) -> float | None:
    """Return a count, a decimal or a percentage, and None for a blank, a mark or other text."""
    if not any(map(str.isdecimal, text)) or is_presence_mark(text):
        return None
    try:
        return parse_count(text)
    except InvalidCountError:
        decimal = _DECIMAL.fullmatch(text.lower())
        return float(decimal[1].replace(",", ".")) if decimal else None


@lru_cache(maxsize=65_536)
def is_text(text: str) -> bool:
    """Return whether a cell holds words or a date, rather than a number, a mark or nothing."""
    key = fold_text(text)
    is_mark = any(pattern.fullmatch(key) for pattern in (_MISSING, _ABSENT, _PRESENT))
    return not is_mark and parse_number(text) is None and not is_formula_without_value(text)


def is_presence_mark(text: str) -> bool:
    """Return whether the cell says that the taxon was seen outside the count."""
    return bool(_PRESENT.fullmatch(fold_text(text)))


def is_formula_without_value(text: str) -> bool:
    """Return whether the cell holds an error such as `#REF!`, or an uncalculated formula."""
    return bool(_FORMULA.fullmatch(text))


def is_tally(text: str) -> bool:
    """Return whether the cell holds tally strokes."""
    return bool(_TALLY.fullmatch(text))
