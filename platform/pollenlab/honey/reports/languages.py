"""The languages of reports."""

from pollenlab.errors import PollenlabError
from pollenlab.text import casefold_name

SOURCE_LANGUAGE = "en"
LANGUAGES = {SOURCE_LANGUAGE: "English", "el": "Greek", "de": "German", "es": "Spanish"}
"""English names by ISO 639-1 code. All but English have a catalogue in `locale/`."""


def parse_language(text: str) -> str:
    """Return the code of the language with the code or name `text`, or raise `PollenlabError`."""
    for code, name in LANGUAGES.items():
        if casefold_name(text) in (code, name.casefold()):
            return code
    choices = ", ".join(f"{code} ({name})" for code, name in LANGUAGES.items())
    raise PollenlabError(
        f"There is no report language '{text}'. Choose from: {choices}.", parameter="language"
    )
