"""The laboratory's letterhead and report defaults, which all projects of the records share."""

import io
from dataclasses import asdict, dataclass, field, replace

from PIL import Image, ImageOps
from sqlalchemy import select
from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.models import LaboratoryRow
from pollenlab.honey.reports.languages import SOURCE_LANGUAGE, parse_language
from pollenlab.honey.samples.entries import MAX_NAME_LENGTH, parse_optional_text
from pollenlab.io import MAX_PIXELS
from pollenlab.text import check_length

MAX_LOGO_BYTES = 20_000_000
_LOGO_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
_MAX_LOGO_SIZE_PX = (900, 300)
_MAX_ADDRESS_LINE_COUNT = 8


@dataclass(frozen=True, kw_only=True)
class Laboratory:
    """What every report shows of the laboratory. An empty value is not printed.

    Attributes:
        name: The laboratory's name.
        address: Its address and contact details, as lines.
        method: Its procedure for preparing and counting a sample.
        language: The default language of its reports.
        logo: A PNG image, or None.
    """

    name: str = ""
    address: str = ""
    method: str = ""
    language: str = SOURCE_LANGUAGE
    logo: bytes | None = field(default=None, repr=False)


def read_laboratory(session: Session, timestamp: str | None = None) -> Laboratory:
    """Return the details at the UTC `timestamp`, or else the current ones. They may be empty."""
    query = select(LaboratoryRow).order_by(LaboratoryRow.id.desc()).limit(1)
    row = session.scalar(query.where(LaboratoryRow.created_at <= timestamp) if timestamp else query)
    if row is None:
        return Laboratory()
    return Laboratory(
        name=row.name, address=row.address, method=row.method, language=row.language, logo=row.logo
    )


def update_laboratory(
    session: Session,
    user: str,
    *,
    name: str | None,
    address: str | None,
    method: str | None,
    language: str | None,
    logo: bytes | None,
) -> Laboratory:
    """Store the values that are not None, and return the result. See `Lab.set_laboratory`."""
    laboratory = current = read_laboratory(session)
    if name is not None:
        laboratory = replace(laboratory, name=_parse_line(name, "name"))
    if address is not None:
        laboratory = replace(laboratory, address=_parse_address(address))
    if method is not None:
        laboratory = replace(laboratory, method=parse_optional_text(method, "method"))
    if language is not None:
        laboratory = replace(laboratory, language=parse_language(language))
    if logo is not None:
        laboratory = replace(laboratory, logo=_encode_logo(logo) if logo else None)
    if laboratory != current:
        session.add(LaboratoryRow(user=user, **asdict(laboratory)))
    return laboratory


def _parse_line(text: str, parameter: str) -> str:
    check_length(text, parameter, MAX_NAME_LENGTH)
    return parse_optional_text(text, parameter)


def _parse_address(text: str) -> str:
    lines = [_parse_line(line, "address") for line in text.splitlines() if line.strip()]
    if len(lines) > _MAX_ADDRESS_LINE_COUNT:
        raise PollenlabError(
            f"The address must have at most {_MAX_ADDRESS_LINE_COUNT} lines, but has {len(lines)}.",
            parameter="address",
        )
    return "\n".join(lines)


def _encode_logo(content: bytes) -> bytes:
    """Return the image file `content` as an upright PNG of at most `_MAX_LOGO_SIZE_PX`."""
    size_error = PollenlabError(
        f"The logo exceeds {MAX_LOGO_BYTES // 10**6} MB or {MAX_PIXELS // 10**6} megapixels.",
        parameter="logo",
    )
    if len(content) > MAX_LOGO_BYTES:
        raise size_error
    try:
        with Image.open(io.BytesIO(content), formats=_LOGO_FORMATS) as original:
            if original.width * original.height > MAX_PIXELS:
                raise size_error
            image = ImageOps.exif_transpose(original).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise size_error from error
    except (OSError, SyntaxError, ValueError) as error:
        raise PollenlabError(
            f"The logo is not a readable image in one of the formats {', '.join(_LOGO_FORMATS)}.",
            parameter="logo",
        ) from error
    image.thumbnail(_MAX_LOGO_SIZE_PX)
    stream = io.BytesIO()
    # A colour profile of the original, such as CMYK, does not describe the converted pixels.
    image.save(stream, "PNG", icc_profile=None)
    return stream.getvalue()
