"""Render a report: HTML and PDF for the customer, CSV and xlsx for the laboratory."""

import json
import re
import shutil
import tempfile
from dataclasses import asdict
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Final

from pollenlab.errors import PollenlabError
from pollenlab.honey.reports.document import Document
from pollenlab.honey.reports.inputs import ReportInputs
from pollenlab.honey.reports.workbook import encode_report_workbook
from pollenlab.honey.templating import render_template

if TYPE_CHECKING:
    import typst

_PDF_TEMPLATE_PATH = Path(__file__).parents[1] / "templates" / "report.typ"
_ARCHIVAL_STANDARD: Final = "a-2b"
"""PDF/A-2b, under which Typst refuses a character that no font has, instead of printing a box."""
_MISSING_GLYPH_ERROR = re.compile(r"the text `(.+)` could not be displayed")


def render_report_files(inputs: ReportInputs) -> dict[str, bytes]:
    """Return the content of the report's files, by suffix.

    Raises:
        PollenlabError: If the report is signed, and no installed font has one of its characters.
    """
    # Commands that write no report do not load Babel.
    from pollenlab.honey.reports.content import build_document

    document = build_document(inputs)
    return {
        "html": render_template("report.html", document=document).encode(),
        "csv": inputs.assessment.csv(),
        "xlsx": encode_report_workbook(inputs),
        "pdf": _render_pdf(document),
    }


def _render_pdf(document: Document) -> bytes:
    """Typeset `document` with Typst. It is passed as JSON, so no text is read as markup."""
    import typst

    with tempfile.TemporaryDirectory() as directory:
        image_numbers = count()

        def write_image(content: bytes) -> str:
            file_name = f"image-{next(image_numbers)}"
            Path(directory, file_name).write_bytes(content)
            return file_name

        content = json.dumps(asdict(document), default=write_image)
        template_path = Path(directory, _PDF_TEMPLATE_PATH.name)
        shutil.copyfile(_PDF_TEMPLATE_PATH, template_path)
        try:
            return typst.compile(
                str(template_path),
                font_paths=_load_fonts(),
                sys_inputs={"document": content},
                pdf_standards=[] if document.draft_mark else [_ARCHIVAL_STANDARD],
            )
        except typst.TypstError as error:
            if not (match := _MISSING_GLYPH_ERROR.search(error.message)):
                raise
            raise PollenlabError(
                f"The report was not signed, because no installed font has the character "
                f"{match[1]}. The draft shows it as a box. Replace it, or install a font for it."
            ) from error


@cache
def _load_fonts() -> typst.Fonts:
    """Return Typst's embedded fonts, and the system's as a fallback for other scripts."""
    import typst

    return typst.Fonts()
