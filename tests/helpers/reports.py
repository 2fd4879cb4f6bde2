"""Read the text of reports, and build their inputs."""

import io

import pypdfium2
from bs4 import BeautifulSoup
from PIL import Image

THYME_COUNTS = {"Thymbra": 200, "Trifolium": 150, "Erica": 60, "Sinapis": 90}


def add_manual_sample(repository, counts=THYME_COUNTS, name="a", **details):
    sample = repository.add_counts({name: counts}, "new", False)[0]
    sample.describe(details)
    return sample


def read_pdf_pages(content):
    """Return the text of each page, with whitespace collapsed."""
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]
    return [" ".join(text.split()) for text in texts]


def read_pdf_text(report):
    return " ".join(read_pdf_pages(report.files["pdf"]))


def read_html_texts(report):
    """Return the visible text of each element."""
    soup = BeautifulSoup(report.files["html"], "html.parser")
    soup.title.decompose()
    return list(soup.stripped_strings)


def encode_logo(image_format="PNG", mode="RGB"):
    stream = io.BytesIO()
    Image.new(mode, (1200, 600), "orange").save(stream, image_format)
    return stream.getvalue()
