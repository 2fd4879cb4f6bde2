"""Escape user-supplied text for the Streamlit elements that render Markdown."""

import re

WORD_JOINER = "\u2060"

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_AUTOLINK_TRIGGER = re.compile(r"(\\[:@]|www)(?=\S)")


def escape_markdown(text: str) -> str:
    """Return Markdown that renders as `text`, with each run of whitespace as one space.

    Streamlit detects URLs and emoji codes after unescaping, so a word joiner interrupts those.
    """
    escaped = _ASCII_PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))
    return _AUTOLINK_TRIGGER.sub(rf"\1{WORD_JOINER}", escaped)
