"""Translate the attributes of a `PollenlabError` into a hint that names a field or a page.

The platform's messages are the same in every interface. The CLI adds flags and commands to them,
and this module adds their equivalents in the browser.
"""

from collections.abc import Mapping

from pollenlab import PollenlabError
from pollenlab.error_reporting import to_user_error
from pollenlab.honey import PossibleMisspellingError
from pollenlab_dashboard.navigation import PageTitle

type FieldLabels = Mapping[str, str]
"""Maps a parameter name of the platform to the label of its field in one form."""

_TAXONOMY_HINT = 'Open the "Rules and taxa" tab of a sample.'
_STACK_HINT = (
    f'Set it under "Stack options" when you add the dataset on the "{PageTitle.DATA}" page.'
)

# Used where the current form has no field for the parameter.
_PARAMETER_HINTS = {"axes": _STACK_HINT, "voxel_size": _STACK_HINT, "rules": _TAXONOMY_HINT}
_OPERATION_HINTS = {
    **dict.fromkeys(
        ("train", "search", "ensemble", "adapt", "train_detector", "jobs"),
        f'Open the "{PageTitle.TRAIN}" page.',
    ),
    **dict.fromkeys(
        ("promote", "rollback", "history", "honey-set"), f'Open the "{PageTitle.REGISTRY}" page.'
    ),
    **dict.fromkeys(("honey", "samples"), f'Open the "{PageTitle.HONEY}" page.'),
    **dict.fromkeys(("taxon", "rules"), _TAXONOMY_HINT),
    "promote_detector": f'Open the "{PageTitle.DETECTORS}" page.',
    "library": f'Choose "Add data", then "Reference slides", on the "{PageTitle.DATA}" page.',
    "runs": f'Open the "{PageTitle.RUNS}" page.',
    "review": 'Open the "Review" tab of the sample.',
    "report": 'Open the "Report" tab of the sample.',
}


def format_error_with_hint(error: Exception, field_labels: FieldLabels | None = None) -> str:
    """Return the message of `error`, followed by its hint if it has one.

    Args:
        error: The error, whose type, `parameter` and `operation` select the hint.
        field_labels: The fields of the form that was submitted.

    Raises:
        Exception: `error` itself, if it indicates a defect that a user cannot correct.
    """
    field_labels = field_labels or {}
    if isinstance(error, PossibleMisspellingError) and "distinct" in field_labels:
        return (
            f"{error.name} is not a known taxon. If it means {error.suggestion}, add it as a "
            f'synonym. If not, select "{field_labels["distinct"]}".'
        )
    user_error = to_user_error(error)
    return f"{user_error} {_format_hint(user_error, field_labels)}".rstrip()


def _format_hint(error: PollenlabError, field_labels: FieldLabels) -> str:
    """Return where to correct `error`, or an empty string if no page has a control for it."""
    parameter, operation = error.parameter or "", error.operation or ""
    if parameter in field_labels:
        return f'See the field "{field_labels[parameter]}".'
    return _PARAMETER_HINTS.get(parameter) or _OPERATION_HINTS.get(operation, "")
