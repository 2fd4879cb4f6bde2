"""The user's overrides for reading a sheet, and the error that proposes them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from pollenlab.errors import PollenlabError
from pollenlab.io import get_column_index, get_column_letter

MAX_ROWS = 20_000


class Role(StrEnum):
    """What a column holds."""

    TAXON = "taxon"
    SPECIES = "species"
    """The epithet of the genus in the taxon column."""
    SAMPLE = "sample"
    COUNT = "count"
    TOTAL = "total"
    IGNORE = "ignore"
    FAMILY = "family"
    """Names the rows whose taxon cell is empty."""
    GROUP = "group"
    """Divides the rows into samples or parts; `groups.py` decides which."""
    PERCENT = "percent"
    ROW_NUMBER = "row number"
    NOTE = "note"
    ATTRIBUTE = "attribute"


MAPPABLE_ROLES = (Role.TAXON, Role.SPECIES, Role.SAMPLE, Role.COUNT, Role.TOTAL, Role.IGNORE)
GROUP_MODES = ("samples", "parts")


@dataclass(frozen=True, kw_only=True)
class SheetMapping:
    """Overrides for the reader's decisions. Anything omitted is inferred from the sheet.

    Attributes:
        columns: A role from `MAPPABLE_ROLES` for a column letter (`C`) or a range (`B:D`).
        groups: Whether several count columns, blocks or worksheets are `samples` or `parts`.
        ignore_rows: Row numbers from 1, or text such as `7,9-12`.
        worksheet: The only worksheet to read.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    groups: str | None = None
    ignore_rows: str | Sequence[int] = ()
    worksheet: str | None = None

    def parse_columns(self) -> dict[int, Role]:
        """Return the roles by column index. Raise `PollenlabError` for an invalid entry."""
        roles: dict[int, Role] = {}
        for letters, role in self.columns.items():
            span = re.fullmatch(r"([A-Z]{1,3})(?:[:-]([A-Z]{1,3}))?", letters.strip().upper())
            if not span or role.strip().lower() not in MAPPABLE_ROLES:
                raise PollenlabError(
                    f"'{letters}={role}' is not a column mapping. Give a column letter (C) or a "
                    f"range (B:D), and one of {', '.join(MAPPABLE_ROLES)}."
                )
            first, last = sorted(map(get_column_index, (span[1], span[2] or span[1])))
            roles |= dict.fromkeys(range(first, last + 1), Role(role.strip().lower()))
        if list(roles.values()).count(Role.TAXON) > 1:
            raise PollenlabError("Only one column can have the role taxon.")
        return roles

    def parse_ignored_rows(self) -> set[int]:
        """Return the row indices from 0. Raise `PollenlabError` for an invalid entry."""
        rows = self.ignore_rows
        indices: set[int] = set()
        for item in re.findall(r"[^,;\s]+", rows) if isinstance(rows, str) else map(str, rows):
            if not (span := re.fullmatch(r"([1-9]\d{0,5})(?:[:-]([1-9]\d{0,5}))?", item)):
                raise PollenlabError(f"'{item}' is not a row number (7) or a range (9-12).")
            first, last = sorted((int(span[1]), int(span[2] or span[1])))
            indices.update(range(first - 1, last))
        return indices


@dataclass(frozen=True)
class MappingFix:
    """A mapping that resolves a refusal if `condition` is true of the sheet."""

    condition: str
    mapping: SheetMapping


class CountSheetError(PollenlabError):
    """A sheet that cannot be read safely. Each interface formats the `fixes` itself."""

    def __init__(self, problem: str, fixes: Sequence[MappingFix] = ()) -> None:
        self.problem, self.fixes = problem, tuple(fixes)
        super().__init__(self.format_message(_format_arguments))

    def format_message(self, format_mapping: Callable[[SheetMapping], str]) -> str:
        """Return the problem, then each fix as formatted by `format_mapping`."""
        fixes = (f"If {fix.condition}, {format_mapping(fix.mapping)}." for fix in self.fixes)
        return " ".join((self.problem, *fixes))


def map_columns(columns: Iterable[int], role: Role) -> dict[str, str]:
    """Return `SheetMapping.columns` for the indices `columns`, with neighbours as ranges."""
    return dict.fromkeys(_format_spans(columns, get_column_letter, ":"), role.value)


def format_rows(rows: Iterable[int]) -> str:
    """Return `SheetMapping.ignore_rows` for the indices `rows`."""
    return ",".join(_format_spans(rows, lambda row: str(row + 1), "-"))


def _format_spans(
    indices: Iterable[int], format_index: Callable[[int], str], separator: str
) -> list[str]:
    members = set(indices)
    starts = sorted(index for index in members if index - 1 not in members)
    ends = sorted(index for index in members if index + 1 not in members)
    return [
        separator.join(map(format_index, sorted({first, last})))
        for first, last in zip(starts, ends, strict=True)
    ]


def _format_arguments(mapping: SheetMapping) -> str:
    arguments = (f"{name}={value!r}" for name, value in vars(mapping).items() if value)
    return f"pass {', '.join(arguments)} to Lab.read_count_sheet"
