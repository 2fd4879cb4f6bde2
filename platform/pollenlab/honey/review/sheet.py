"""Review without the dashboard: an HTML page of grains, and a CSV file for the answers."""

import re
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.honey.review.answers import CONFIRMATION_ANSWERS
from pollenlab.honey.review.field_figure import FieldFigure
from pollenlab.honey.sample import Sample
from pollenlab.honey.samples.regions import FieldRegion
from pollenlab.honey.samples.snapshot import SampleGrain
from pollenlab.honey.templating import render_template
from pollenlab.io import encode_csv, read_table
from pollenlab.text import casefold_name

_HEADER = ("sample", "grain", "call", "answer")
_COLUMN_SYNONYMS = {"grain": ("number",), "answer": ("taxon", "label"), "sample": (), "call": ()}
_NUMBER_FORMATTING = re.compile(r"[.,]00?$|(?<=\d)[.,'\s](?=\d{3}$)")
"""Zero decimals, or a thousands separator."""
_MAX_NUMBER_DIGITS = 9


def write_review_sheet(
    sample: Sample,
    sections: Mapping[str, Sequence[SampleGrain]],
    output_directory: Path,
    blind_numbers: Set[int] = frozenset(),
) -> list[Path]:
    """Write review.html and review.csv, and return their paths.

    Args:
        sample: The sample.
        sections: The grains under each title.
        output_directory: It is created if necessary.
        blind_numbers: The grains whose prediction neither file shows.

    Raises:
        PollenlabError: If review.csv exists.
    """
    return _write_sheet(sample, sections, {}, output_directory, blind_numbers)


def write_field_sheet(
    sample: Sample,
    sections: Mapping[str, Sequence[SampleGrain]],
    regions: Sequence[FieldRegion],
    output_directory: Path,
) -> list[Path]:
    """Write a review sheet that also shows each of `regions`, one for each of `sections`."""
    snapshot = sample.load_snapshot()
    figures = {
        title: FieldFigure.from_region(snapshot, region, sample.load_field(region.field))
        for title, region in zip(sections, regions, strict=True)
    }
    return _write_sheet(sample, sections, figures, output_directory)


def _write_sheet(
    sample: Sample,
    sections: Mapping[str, Sequence[SampleGrain]],
    figures: Mapping[str, FieldFigure],
    output_directory: Path,
    blind_numbers: Set[int] = frozenset(),
) -> list[Path]:
    csv_path, html_path = output_directory / "review.csv", output_directory / "review.html"
    if csv_path.exists():
        raise PollenlabError(
            f"{csv_path} exists and may contain answers. Choose another output directory.",
            parameter="out",
        )
    html = render_template(
        "review_sheet.html",
        sample_name=sample.name,
        csv_name=csv_path.name,
        sections=sections,
        figures=figures,
        blind_numbers=blind_numbers,
        load_thumbnail=sample.load_thumbnail,
        render_grain=sample.render_grain,
    )
    rows = [
        (sample.name, grain.number, "" if grain.number in blind_numbers else grain.call, "")
        for grains in sections.values()
        for grain in grains
    ]
    output_directory.mkdir(parents=True, exist_ok=True)
    html_path.write_text(html, encoding="utf-8")
    csv_path.write_bytes(encode_csv(_HEADER, rows))
    return [html_path, csv_path]


def read_review_answers(sample: Sample, path: Path) -> dict[int, str]:
    """Return the answers in a completed review sheet, by grain number.

    An "ok" confirms the prediction in the sheet, even if another model has replaced it since.

    Raises:
        PollenlabError: If the file has no answers, an invalid grain number, two answers for one
            grain, or a row of another sample.
    """
    answers: dict[int, str] = {}
    for row in read_table(path, _COLUMN_SYNONYMS, required=("grain", "answer")):
        sample_name, number_text, predicted_label, answer = (
            row.cells.get(column, "").removeprefix("'") for column in _HEADER
        )
        if answer != "?" and not row.get_optional_cell("answer"):
            continue
        if sample_name and _normalize_name(sample_name) != _normalize_name(sample.name):
            raise PollenlabError(
                f"{row.location} belongs to the sample {sample_name}, not to {sample.name}."
            )
        digits = _NUMBER_FORMATTING.sub("", number_text)
        if not digits.isdecimal() or len(digits) > _MAX_NUMBER_DIGITS:
            raise PollenlabError(f"{row.location}: '{number_text}' is not a grain number.")
        if predicted_label and answer.casefold() in CONFIRMATION_ANSWERS:
            answer = predicted_label
        if casefold_name(answers.setdefault(int(digits), answer)) != casefold_name(answer):
            raise PollenlabError(
                f"{row.location} has a second, different answer for grain {digits}. Keep one."
            )
    if not answers:
        raise PollenlabError(f"{path} has no answers. Fill in the column 'answer', and save it.")
    return answers


def _normalize_name(sample_name: str) -> str:
    """Ignore leading zeros, which a spreadsheet removes from a name such as 007."""
    return casefold_name(sample_name).lstrip("0")
