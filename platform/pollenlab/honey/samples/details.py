"""The details of a sample that have a meaning. Details under any other key are only printed."""

import re
from collections.abc import Mapping
from datetime import date
from enum import StrEnum
from functools import cache

from pollenlab.errors import PollenlabError
from pollenlab.honey.reports.languages import LANGUAGES
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.text import casefold_name

_TIME = r"\.?(?:(?:T|,? )\d\d?:.*)?"
_YEAR_FIRST_DATE = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}")
_COMPACT_DATE = re.compile(r"(20\d\d)(\d\d)(\d\d)")
_YEAR_LAST_DATE = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{{4}}){_TIME}")
_MONTH_COUNT = 12
_MIN_YEAR = 1000
"""A shorter year cannot be told from the day."""


class DetailKey(StrEnum):
    """Stored keys of `Assessment.details`.

    Attributes:
        DECLARED_TYPE: The name of the rule that the honey is declared to meet, or "multifloral".
        ORIGIN: The declared geographical origin, as free text.
        DATE_SAMPLED: A date in ISO 8601 format, like the other two dates.
        REPLICATE_GROUP: Shared by the samples from one jar. Reports do not show it.
    """

    CUSTOMER = "customer"
    CUSTOMER_REFERENCE = "customer_reference"
    PRODUCER = "producer"
    DECLARED_TYPE = "declared_type"
    ORIGIN = "origin"
    HARVEST = "harvest"
    DATE_SAMPLED = "date_sampled"
    DATE_RECEIVED = "date_received"
    DATE_ANALYZED = "date_analyzed"
    NOTE = "note"
    REPLICATE_GROUP = "replicate_group"


DATE_KEYS = (DetailKey.DATE_SAMPLED, DetailKey.DATE_RECEIVED, DetailKey.DATE_ANALYZED)


def find_detail_key(name: str) -> DetailKey | None:
    """Return the key that `name` spells, in any letter case and with any word separator."""
    key = casefold_name(name.replace("-", " ")).replace(" ", "_").replace("analysed", "analyzed")
    return DetailKey(key) if key in DetailKey else None


def normalize_details(rule_catalog: RuleCatalog, details: Mapping[str, str]) -> dict[str, str]:
    """Return `details` with the declared type and the dates in their stored form.

    Raises:
        PollenlabError: If the declared type is not a rule, or a date is invalid or ambiguous.
    """
    normalized = {}
    for name, text in details.items():
        key = find_detail_key(name)
        if key == DetailKey.DECLARED_TYPE:
            normalized[key.value] = text and rule_catalog.parse_declared_type(text)
        elif key in DATE_KEYS:
            normalized[key.value] = text and parse_date(text, key.value).isoformat()
        else:
            normalized[name] = text
    return normalized


def parse_date(text: str, parameter: str) -> date:
    """Return the date in `text`. Raise `PollenlabError` if it is invalid or ambiguous."""
    year = month = day = 0
    if match := _YEAR_FIRST_DATE.fullmatch(text) or _COMPACT_DATE.fullmatch(text):
        year, month, day = map(int, match.groups())
    elif match := _YEAR_LAST_DATE.fullmatch(text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        # With full stops the day comes first. With other separators it depends on the country.
        if match[2] != "." and day != month and max(day, month) <= _MONTH_COUNT:
            raise PollenlabError(
                f"{parameter} '{text}' is ambiguous. Write {year}-{month:02}-{day:02} or "
                f"{year}-{day:02}-{month:02}, as year, month and day."
            )
        if match[2] != "." and month > _MONTH_COUNT:
            day, month = month, day
    else:
        year, month, day = _parse_worded_date(text)
    try:
        return date(year, month, day)
    except ValueError as error:
        raise PollenlabError(
            f"{parameter} '{text}' is not a date. Write it as YYYY-MM-DD."
        ) from error


def _parse_worded_date(text: str) -> tuple[int, int, int]:
    """Return the year, month and day of a date such as "14 March 2027", or else zeros."""
    numbers = sorted(map(int, re.findall(r"\d{1,4}", text)))
    words = re.findall(r"[^\W\d_]+", text.casefold())
    months = {month for word in words if (month := _load_month_numbers().get(word))}
    if len(months) != 1 or len(numbers) != 2 or numbers[1] < _MIN_YEAR:
        return 0, 0, 0
    return numbers[1], months.pop(), numbers[0]


@cache
def _load_month_numbers() -> dict[str, int]:
    """Return the month of each full and abbreviated name, in the languages of reports."""
    from babel.dates import get_month_names

    return {
        name.casefold().removesuffix("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
