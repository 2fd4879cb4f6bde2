"""The laboratory's letterhead."""

import pypdfium2
import pytest

from helpers.reports import encode_logo, read_pdf_text
from pollenlab import PollenlabError
from pollenlab.honey.reports.laboratory import update_laboratory


def set_laboratory(sample, **values):
    unchanged = dict.fromkeys(("name", "address", "method", "language", "logo"))
    with sample.database.begin_transaction() as session:
        return update_laboratory(session, "test", **unchanged | values)


@pytest.mark.parametrize(("image_format", "mode"), [("PNG", "RGBA"), ("JPEG", "CMYK")])
def test_report_has_the_letterhead_and_the_default_language(stored_sample, image_format, mode):
    set_laboratory(stored_sample, name="Εργαστήριο", logo=encode_logo(image_format, mode))
    set_laboratory(stored_sample, address="Line 1\r\n\r\nLine 2", language="es")
    report = stored_sample.sign("A")
    assert read_pdf_text(report).startswith("Εργαστήριο Line 1 Line 2 Análisis polínico")
    page = pypdfium2.PdfDocument(report.files["pdf"])[0]
    images = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert next(images).get_px_size() == (600, 300)


def test_new_letterhead_does_not_change_a_signed_report(stored_sample):
    report = stored_sample.sign("A")
    set_laboratory(stored_sample, name="Laboratory")
    assert stored_sample.reports() == [report]
    assert not stored_sample.check_report().changed


@pytest.mark.parametrize(
    ("parameter", "value"),
    [("logo", b"text"), ("logo", encode_logo()[:200]), ("address", "a\n" * 9), ("name", "a" * 201)],
    ids=["no image", "truncated image", "long address", "long name"],
)
def test_invalid_value_stores_nothing(stored_sample, parameter, value):
    with pytest.raises(PollenlabError) as error:
        set_laboratory(stored_sample, method="Filtration", **{parameter: value})
    assert error.value.parameter == parameter
    assert set_laboratory(stored_sample).method == ""
