"""Make untrusted text safe to print."""


def escape_control_characters(text: str) -> str:
    """Replace unprintable characters, except newlines, with their Python escapes.

    File names may contain terminal control codes, or bytes that are not text.
    """
    escapes = {
        ord(character): repr(character)[1:-1]
        for character in set(text)
        if not character.isprintable() and character != "\n"
    }
    return text.translate(escapes)
