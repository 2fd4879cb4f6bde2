"""The output of `undo`."""

from pydantic import Field

from pollenlab.cli.results.base import JsonOutput


class ChangeOutput(JsonOutput):
    """One step in the history of a sample."""

    number: int
    kind: str
    description: str
    user: str = Field(alias="who")
    time: str
    grains: list[int]
    undone: bool
    can_undo: bool


class ChangeListOutput(JsonOutput):
    """The output of `undo`: the whole history, or the change that the command made."""

    sample: str
    changes: list[ChangeOutput]
