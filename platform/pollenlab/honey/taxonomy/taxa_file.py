"""Read the rows of a `taxa.csv`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pollenlab.errors import PollenlabError
from pollenlab.honey.labels import parse_yes_no
from pollenlab.io import TableRow, read_table
from pollenlab.text import format_suggestion, parse_class_name

NectarStatus = Literal["yes", "no", "not pollen"]
Representation = Literal["over", "normal", "under"]

COLUMNS = (
    *("taxon", "synonyms", "family", "nectar", "group", "verified", "source"),
    *("representation", "representation_verified", "distinct", "notes", "display_name"),
)
_HEADINGS = {
    **dict.fromkeys(COLUMNS, ()),
    "synonyms": ("synonym",),
    "notes": ("note", "remarks", "remark", "comments", "comment"),
}
REPRESENTATIONS: tuple[Representation, ...] = ("over", "normal", "under")


@dataclass(frozen=True)
class Taxon:
    """One row of a table of taxa.

    Attributes:
        name: The scientific name, or a class name.
        synonyms: Other names of the same taxon.
        family: The botanical family.
        nectar: Whether the plant is nectariferous. None inherits from the genus or family.
        group: The look-alike group, shared by taxa that a model confuses.
        verified: Whether `nectar` was checked against `source`.
        source: The literature reference.
        representation: The amount of its pollen in a honey, relative to its share of the nectar.
        representation_verified: Whether `representation` was checked against `source`.
        distinct: Confirms that the name is not a misspelling of a similar one.
        notes: Free text.
        display_name: The name to show for all of its names, if it was renamed.
    """

    name: str
    synonyms: tuple[str, ...] = ()
    family: str = ""
    nectar: NectarStatus | None = None
    group: str = ""
    verified: bool = False
    source: str = ""
    representation: Representation | None = None
    representation_verified: bool = False
    distinct: bool = False
    notes: str = ""
    display_name: str = ""


def read_taxa(path: Path) -> list[Taxon]:
    """Return the rows of a `taxa.csv`. Raise `PollenlabError` for an invalid column or value."""
    rows = read_table(path, _HEADINGS, required=("taxon",))
    return [_parse_row(row) for row in rows]


def _parse_row(row: TableRow) -> Taxon:
    cells = {column: (row.get_optional_cell(column) or "").removeprefix("'") for column in COLUMNS}
    if row.other_cells:
        heading = next(iter(row.other_cells))
        hint = format_suggestion(heading, COLUMNS)
        raise PollenlabError(f"{row.location}: there is no column '{heading}'. {hint}")
    if not cells["taxon"]:
        raise PollenlabError(f"{row.location} has no taxon. Fill it in or delete the row.")

    def parse_flag(column: str) -> bool:
        if (value := parse_yes_no(cells[column] or "no")) is None:
            raise PollenlabError(f"{row.location}: {column} is '{cells[column]}', not yes or no.")
        return value

    return Taxon(
        name=parse_class_name(cells["taxon"]),
        synonyms=tuple(filter(None, map(str.strip, re.split("[;,\n]", cells["synonyms"])))),
        family=cells["family"],
        nectar=parse_nectar_status(cells["nectar"], row.location),
        group=cells["group"],
        verified=parse_flag("verified"),
        source=cells["source"],
        representation=parse_representation(cells["representation"], row.location),
        representation_verified=parse_flag("representation_verified"),
        distinct=parse_flag("distinct"),
        notes=cells["notes"],
        display_name=parse_class_name(cells["display_name"]),
    )


def parse_nectar_status(text: str, location: str) -> NectarStatus | None:
    """Parse yes, no or "not pollen". Empty text is None. An error names `location`."""
    if not text:
        return None
    if re.sub(r"[\s_-]+", " ", text.casefold()) == "not pollen":
        return "not pollen"
    if (is_nectariferous := parse_yes_no(text)) is None:
        raise PollenlabError(f"{location}: nectar is '{text}', not yes, no or 'not pollen'.")
    return "yes" if is_nectariferous else "no"


def parse_representation(text: str, location: str) -> Representation | None:
    """Parse over, normal or under. Empty text is None. An error names `location`."""
    word = re.sub(r"[\s_-]*represented$", "", text.strip().casefold())
    if text and word not in REPRESENTATIONS:
        raise PollenlabError(f"{location}: representation is '{text}', not over, normal or under.")
    return next((value for value in REPRESENTATIONS if value == word), None)
