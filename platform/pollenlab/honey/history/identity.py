"""Rename, archive and restore a sample."""

from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.change_schema import ChangeKind
from pollenlab.honey.db.models import ChangeRow, SampleRow
from pollenlab.honey.db.queries import find_sample
from pollenlab.honey.samples.entries import MAX_NAME_LENGTH
from pollenlab.text import casefold_name, validate_name


def rename_sample(session: Session, sample_id: int, name: str, user: str) -> str:
    """Give the sample `name`, and return it as stored.

    Raises:
        PollenlabError: If `name` is invalid, or belongs to another sample of the project.
    """
    name = validate_name(name, "sample", MAX_NAME_LENGTH)
    row = session.get_one(SampleRow, sample_id)
    if (other := find_sample(session, row.project, name)) and other.id != row.id:
        article = "an archived" if other.is_archived else "a"
        raise PollenlabError(
            f"There is {article} sample '{other.name}' already. Choose another name."
        )
    if name != row.name:
        description = f"Renamed the sample from {row.name} to {name}."
        session.add(
            ChangeRow(sample_id=row.id, user=user, kind=ChangeKind.RENAME, description=description)
        )
        row.original_name = row.original_name or row.name
        row.name, row.name_key = name, casefold_name(name)
    return name


def set_archived(session: Session, sample_id: int, is_archived: bool, user: str) -> None:
    """Archive or restore the sample, unless it is already in that state."""
    row = session.get_one(SampleRow, sample_id)
    if bool(row.is_archived) != is_archived:
        description = "Archived the sample." if is_archived else "Restored the sample."
        session.add(
            ChangeRow(sample_id=row.id, user=user, kind=ChangeKind.ARCHIVE, description=description)
        )
        row.is_archived = is_archived
