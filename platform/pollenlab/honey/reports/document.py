"""A report's content as translated plain text in blocks. The HTML and PDF templates lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pollenlab.honey.verdicts.criteria import Outcome

type CellStyle = Literal["plain", "italic", "strong"] | Outcome


@dataclass(frozen=True)
class Paragraph:
    """Running text. The style of an outcome marks the opening sentence, in that colour."""

    text: str
    style: Literal["plain", "strong", "note", "warning"] | Outcome = "plain"
    kind: str = field(default="paragraph", init=False)


@dataclass(frozen=True)
class Cell:
    """A table cell.

    Attributes:
        text: Its text.
        style: The font, or the outcome whose colour it has.
        bar: A value and the ends of its interval, as fractions of the cell's width, to draw.
    """

    text: str = ""
    style: CellStyle = "plain"
    bar: tuple[float, float, float] | None = None


@dataclass(frozen=True)
class Column:
    """A table column. `width_percent` refers to the width of the page's text."""

    title: str
    width_percent: int
    align: Literal["left", "right"] = "left"


@dataclass(frozen=True)
class Table:
    """A table whose header is repeated on each page."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    kind: str = field(default="table", init=False)


@dataclass(frozen=True)
class FieldList:
    """Pairs of a label and its value, in one or two columns. The width refers to the page."""

    fields: Sequence[tuple[str, str]]
    column_count: int = 1
    label_width_percent: int = 38
    kind: str = field(default="fields", init=False)


@dataclass(frozen=True)
class Gallery:
    """Rows of a label and its JPEG images."""

    rows: Sequence[tuple[Cell, Sequence[bytes]]]
    kind: str = field(default="gallery", init=False)


@dataclass(frozen=True)
class SignatureLines:
    """For each person: the role, the name and the time, below a line to sign on."""

    signers: Sequence[tuple[str, str, str]]
    kind: str = field(default="signatures", init=False)


type Block = Paragraph | Table | FieldList | Gallery | SignatureLines


@dataclass(frozen=True)
class Section:
    """Blocks under a heading, which may be empty. `is_breakable` allows a page break in it."""

    heading: str
    blocks: Sequence[Block]
    is_breakable: bool = True


@dataclass(frozen=True, kw_only=True)
class Document:
    """A whole report.

    Attributes:
        language: An ISO 639-1 code.
        laboratory_name: For the letterhead, or "".
        address_lines: For the letterhead.
        logo: A PNG image for the letterhead, or None.
        title: The kind of document.
        subject: The sample's name.
        reference: The report's number, or that it is a draft. Each page shows it.
        date: The date of issue.
        draft_mark: The watermark of an unsigned report, or "".
        page_label: The page number, with the placeholders {page} and {pages}.
        sections: The body.
    """

    language: str
    laboratory_name: str
    address_lines: Sequence[str]
    logo: bytes | None
    title: str
    subject: str
    reference: str
    date: str
    draft_mark: str
    page_label: str
    sections: Sequence[Section]
