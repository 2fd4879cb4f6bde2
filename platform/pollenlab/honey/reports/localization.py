"""Translate a report's text with gettext catalogues, and format its numbers and dates."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import cache
from pathlib import Path

from babel import Locale, dates, lists, numbers
from babel.messages.pofile import read_po

from pollenlab.honey.reports.languages import SOURCE_LANGUAGE

LOCALE_DIRECTORY = Path(__file__).with_name("locale")
_SOURCE_LOCALE = "en_GB"


def gettext_noop(message: str) -> str:
    """Return `message` unchanged. This marks a constant for the catalogues."""
    return message


class Localizer:
    """The text of one language.

    Attributes:
        language: A key of `LANGUAGES`.
    """

    def __init__(self, language: str) -> None:
        self.language = language
        is_source = language == SOURCE_LANGUAGE
        self._locale = Locale.parse(_SOURCE_LOCALE if is_source else language)
        self._translations = {} if is_source else _read_catalog(language)

    def gettext(self, message: str, **values: object) -> str:
        """Translate `message`, and fill its placeholders with `values`."""
        return self.translate_term(message).format_map(values)

    def translate_term(self, term: str) -> str:
        """Translate a term of the built-in rules. A laboratory's own text is returned unchanged."""
        return self._translations.get(term, term)

    def format_percent(self, fraction: float) -> str:
        """Return `fraction` in per cent, with one decimal."""
        return self._add_percent_sign(self.format_number(100 * fraction, "0.0"))

    def format_percent_limit(self, percent: float) -> str:
        """Return `percent`, which is in per cent already, with no more decimals than it has."""
        return self._add_percent_sign(self.format_number(percent))

    def format_interval(self, low: float, high: float) -> str:
        """Return the range between two fractions in per cent."""
        return f"{self.format_number(100 * low, '0.0')}–{self.format_percent(high)}"

    def format_number(self, value: float, pattern: str = "#,##0.####") -> str:
        """Return `value` in the CLDR number `pattern`, with this language's separators."""
        return numbers.format_decimal(value, pattern, self._locale)

    def format_date(self, iso_date: str) -> str:
        """Return the date of an ISO 8601 date or time, with the month as a word."""
        day = date.fromisoformat(iso_date.partition("T")[0])
        return dates.format_date(day, "long", self._locale)

    def format_time(self, timestamp: str) -> str:
        """Return the date and the time of day of a UTC `timestamp` in ISO 8601 format."""
        return f"{self.format_date(timestamp)}, {datetime.fromisoformat(timestamp):%H:%M} UTC"

    def format_list(self, items: Iterable[str]) -> str:
        """Join `items` with commas and this language's "and"."""
        return lists.format_list(list(items), locale=self._locale)

    def _add_percent_sign(self, number: str) -> str:
        return f"{number}{self._locale.percent_formats[None].suffix[0]}"


@cache
def _read_catalog(language: str) -> dict[str, str]:
    with (LOCALE_DIRECTORY / f"{language}.po").open("rb") as stream:
        catalog = read_po(stream)
    return {str(entry.id): str(entry.string) for entry in catalog if entry.id and entry.string}
