"""The exception types that several packages raise."""


class PollenlabError(Exception):
    """Invalid input or configuration, which the user can correct.

    The message is the same in every interface, so it names no flag, command or page. Each
    interface derives its own hint from `parameter` and `operation`.

    Args:
        message: The cause and the correction, with the offending values.
        parameter: The parameter to set or change, such as "reason" or "um_per_px".
        operation: The operation that removes the cause, named as its command, such as "train".
    """

    def __init__(
        self, message: str, *, parameter: str | None = None, operation: str | None = None
    ) -> None:
        super().__init__(message)
        self.parameter = parameter
        self.operation = operation


class UnrecoverableTrainingError(PollenlabError):
    """Training cannot succeed with these settings, so its checkpoints are deleted."""


class DamagedModelError(PollenlabError):
    """A model's files are missing or differ from their checksums."""


class UnreadableImageError(PollenlabError):
    """A file cannot be decoded as an image or a stack."""
