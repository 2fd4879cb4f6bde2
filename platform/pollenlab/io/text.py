"""Decode text files, and reject those whose legacy encoding would corrupt names."""

import locale
import re
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io.limits import check_file_size

MAX_TEXT_BYTES = 200_000_000
MAX_SETTINGS_BYTES = 1_000_000

# Character sequences that result from decoding with the wrong code page.
_MOJIBAKE_PATTERN = re.compile(
    r"[À-ÖØ-öø-ÿ]{4}|\b[À-ÖØ-öø-ÿ]{3}\b"  # Greek or Cyrillic as Western European
    r"|[ÂÃÎÏ][\xa0-¿]|â€"  # UTF-8 as Western European
    r"|[a-z][£¥¹³¿¾ƒ‰ˆ‡„‚]+[a-z]|[£¥¹³][a-z]{2}"  # Central European, DOS or Mac as Western European
    r"|[A-Za-z][Ά-λν-я]|[Ά-λν-я][A-Za-z]"  # Western European as Greek or Cyrillic; μm is valid
    r"|[\x80-\x9f\ufffd]"
)


class EncodingError(PollenlabError):
    """The file is not Unicode, and its code page cannot be determined."""


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """Return the content of the text file at `path`, decoded by `decode_text`.

    Raises:
        PollenlabError: The file is larger than `max_bytes`.
        EncodingError: Its encoding cannot be determined.
    """
    check_file_size(path, max_bytes)
    return decode_text(path.read_bytes(), str(path))


def decode_text(content: bytes, file_name: str) -> str:
    """Decode Unicode, or text in this machine's or the Western European code page.

    Args:
        content: The file's bytes.
        file_name: The file's name in messages.

    Raises:
        EncodingError: The text is in another legacy encoding.
    """
    # Statistical detectors misread short tables, even in UTF-8. This decoder keeps this order.
    from bs4.dammit import UnicodeDammit

    if not content:
        return ""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", locale.getencoding(), "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if not encoding.startswith("utf") and (mojibake := _MOJIBAKE_PATTERN.search(text)):
        line_number = len(text[: mojibake.end()].splitlines())
        line = text.splitlines()[line_number - 1]
        raise EncodingError(
            f"{file_name} is in a legacy encoding such as Windows-1253 (Greek), Windows-1250 or "
            f"Windows-1251, which cannot be distinguished reliably: as {encoding}, line "
            f"{line_number} reads {line[:40]!r}. Save it as UTF-8 (in Excel: 'CSV UTF-8') or xlsx."
        )
    return text
