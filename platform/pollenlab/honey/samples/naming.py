"""Find or create the sample that new images or counts are stored under."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.models import SampleRow
from pollenlab.honey.db.queries import find_sample
from pollenlab.text import casefold_name, generate_numbered_names

NamingMode = Literal["free", "chosen", "new"]
"""What happens if a sample of the name exists and has other content.

With "free", for a name that was derived from a path, a number is appended: two honeys may come in
directories of one name. With "chosen", the content is added to that sample. "new" raises an error.
"""


@dataclass(frozen=True)
class SampleDestination:
    """The sample to write to, and the account to record."""

    project: str
    name: str
    naming: NamingMode
    user: str


def get_or_create_sample(
    session: Session, destination: SampleDestination, has_same_content: Callable[[int], bool]
) -> SampleRow:
    """Return the sample for `destination`, locked for the rest of the transaction.

    Args:
        session: A write transaction.
        destination: The requested name.
        has_same_content: Tells from a sample's id whether this write repeats an earlier one.

    Raises:
        PollenlabError: If the naming mode is "new" and the name belongs to other content, or if a
            requested name belongs to an archived sample.
    """
    names = generate_numbered_names(destination.name)
    while row := find_sample(session, destination.project, name := next(names)):
        if row.is_archived:
            if destination.naming == "free":
                continue
            raise PollenlabError(
                f"The sample '{row.name}' is archived. Restore it, or choose another name.",
                parameter="sample",
            )
        if destination.naming == "chosen" or has_same_content(row.id):
            session.refresh(row, with_for_update=True)
            return row
        if destination.naming == "new":
            raise PollenlabError(
                f"There is a sample '{row.name}' already. Choose another name, or add to that one.",
                parameter="sample",
            )
    row = SampleRow(
        project=destination.project, name_key=casefold_name(name), name=name, user=destination.user
    )
    session.add(row)
    session.flush()
    return row
