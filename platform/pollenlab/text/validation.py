"""Length validation of user-supplied names and free text."""

from pollenlab.errors import PollenlabError
from pollenlab.text.names import normalize_text

MAX_NAME_LENGTH = 100


def validate_name(name: str, parameter: str = "name", max_length: int = MAX_NAME_LENGTH) -> str:
    """Return `name` in normalised form, without NUL characters.

    Args:
        name: The user-supplied value.
        parameter: The parameter that the error names.
        max_length: The maximum length in characters, after normalisation.

    Raises:
        PollenlabError: The normalised name is empty or longer than `max_length`.
    """
    normalized = normalize_text(name.replace("\0", ""))
    if not 0 < len(normalized) <= max_length:
        raise PollenlabError(
            f"The {parameter} must have 1 to {max_length} characters, but has {len(normalized)}.",
            parameter=parameter,
        )
    return normalized


def check_length(text: str, parameter: str, max_length: int) -> None:
    """Raise a `PollenlabError` for `parameter` if `text` has more than `max_length` characters."""
    if len(text) > max_length:
        raise PollenlabError(
            f"The {parameter} must have at most {max_length} characters, but has {len(text)}.",
            parameter=parameter,
        )
