"""Length validation and file name sanitising."""

import pytest

from pollenlab import PollenlabError
from pollenlab.text.file_names import sanitize_file_name, sanitize_file_stem
from pollenlab.text.validation import check_length, validate_name


def test_name_is_normalized_before_its_length_is_checked():
    assert validate_name(" E\u0301rica \0 sp. ", max_length=9) == "Érica sp."


@pytest.mark.parametrize("name", ["", " \0 ", "x" * 101])
def test_empty_or_long_name_raises_with_its_parameter(name):
    with pytest.raises(PollenlabError, match="1 to 100") as error:
        validate_name(name, "taxon")
    assert error.value.parameter == "taxon"


def test_length_limit_is_inclusive():
    check_length("abc", "reason", 3)
    with pytest.raises(PollenlabError, match="at most 3") as error:
        check_length("abcd", "reason", 3)
    assert error.value.parameter == "reason"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("../a:b.png", "_a_b.png"), ("..", "_"), ("θ" * 200 + ".png", "θ" * 58 + ".png")],
)
def test_sanitized_file_name_keeps_its_suffix(name, expected):
    assert sanitize_file_name(name) == expected


def test_sanitized_stem_has_no_path_characters():
    assert sanitize_file_stem("../Κρήτη (2): a/b") == "Κρήτη (2)- a-b"
