"""The command `undo`."""

from typing import TYPE_CHECKING

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table
from pollenlab.cli.options import POSITIVE_INTEGER

if TYPE_CHECKING:
    from pollenlab.honey import Change


@lab_command("undo")
@click.argument("name")
@click.option(
    "--change",
    "change_number",
    type=POSITIVE_INTEGER,
    metavar="N",
    help="Take back change N of the history, such as an upload, a mark or an earlier undo.",
)
@click.option("--last-answer", is_flag=True, help="Take back the answers that you saved last.")
@click.option(
    "--answer",
    "grain_numbers",
    multiple=True,
    type=POSITIVE_INTEGER,
    metavar="GRAIN",
    help="Make this grain unreviewed again. Repeatable.",
)
@click.option(
    "--field",
    "field_numbers",
    multiple=True,
    type=POSITIVE_INTEGER,
    metavar="FIELD",
    help="Withdraw the field with this number, with its grains. Repeatable.",
)
@click.option("--manual-count", is_flag=True, help="Withdraw the manual count.")
def undo_changes(
    lab: Lab,
    name: str,
    change_number: int | None,
    last_answer: bool,
    grain_numbers: tuple[int, ...],
    field_numbers: tuple[int, ...],
    manual_count: bool,
) -> CommandResult:
    """List the history of the sample NAME, or take back what one option names.

    Nothing is deleted, and taking something back is itself a change that can be taken back.
    """
    sample = lab.sample(name)
    requests = (change_number, last_answer, grain_numbers, field_numbers, manual_count)
    if sum(map(bool, requests)) > 1:
        raise PollenlabError("Each option is one change. Run a separate command for each.")
    previous_count = len(sample.list_changes()) if any(requests) else 0
    if change_number:
        sample.undo_change(change_number)
    elif last_answer:
        sample.undo_last_answer()
    elif grain_numbers:
        sample.withdraw_answers(grain_numbers)
    elif field_numbers:
        sample.withdraw_fields(*field_numbers)
    elif manual_count:
        sample.withdraw_manual_count()
    changes, status = sample.list_changes()[previous_count:], sample.check_report()
    table = format_table(
        ("change", "time (UTC)", "user", "", "what"), list(map(_format_change, changes))
    )
    return CommandResult(
        lambda: results.ChangeListOutput.from_values(sample=sample.name, changes=changes),
        table if changes else "There is nothing to take back.",
        status.format_warnings() if status else (),
    )


def _format_change(change: Change) -> tuple[object, ...]:
    time = change.time.replace("T", " ").removesuffix("+00:00")
    state = "taken back" if change.undone else ""
    return change.number, time, change.who, state, change.description
