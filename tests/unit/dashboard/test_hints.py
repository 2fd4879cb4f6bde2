"""The hints that the dashboard adds to error messages."""

import pytest

from pollenlab import PollenlabError
from pollenlab.honey.taxonomy.editing import PossibleMisspellingError
from pollenlab_dashboard.hints import format_error_with_hint

FIELD_LABELS = {"reason": "Reason for promotion", "axes": "Axis order", "distinct": "Not a typo"}


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"parameter": "reason"}, 'Cause. See the field "Reason for promotion".'),
        ({"parameter": "axes", "operation": "train"}, 'Cause. See the field "Axis order".'),
        ({"operation": "promote"}, 'Cause. Open the "Registry" page.'),
        ({"parameter": "model", "operation": "train"}, 'Cause. Open the "Train and search" page.'),
        ({"parameter": "workspace", "operation": "clean"}, "Cause."),
        ({}, "Cause."),
    ],
)
def test_hint_names_field_or_page(attributes, expected):
    assert format_error_with_hint(PollenlabError("Cause.", **attributes), FIELD_LABELS) == expected


def test_parameter_outside_current_form_names_its_page():
    assert '"Data" page' in format_error_with_hint(PollenlabError("Cause.", parameter="axes"))


def test_misspelling_hint_names_suggestion_and_checkbox():
    message = format_error_with_hint(PossibleMisspellingError("Thymbar", "Thymbra"), FIELD_LABELS)
    assert "If it means Thymbra" in message
    assert '"Not a typo"' in message


def test_defect_is_raised_again():
    with pytest.raises(KeyError):
        format_error_with_hint(KeyError("defect"))
