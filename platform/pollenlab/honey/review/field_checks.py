"""Record that an analyst has checked a region completely, or has taken that back."""

from collections.abc import Iterable

from sqlalchemy.orm import Session

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.samples.entries import insert_entries
from pollenlab.honey.samples.regions import FieldRegion
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.text import format_names


def find_field_regions(snapshot: SampleSnapshot, name: str | int) -> list[FieldRegion]:
    """Return the region `name`, or all regions of the field with that number.

    Raises:
        PollenlabError: If there is none.
    """
    name = str(name).strip()
    regions = [r for r in snapshot.regions if name in (r.name, r.name.partition(".")[0])]
    if not regions:
        raise PollenlabError(
            f"{snapshot.sample.name} has no field '{name}'. Its fields are numbered from 1, and "
            f"it has {len(snapshot.records.field_numbers)}, of which "
            f"{len(snapshot.records.field_numbers) - len(snapshot.records.fields)} are withdrawn."
        )
    return regions


def insert_field_checks(
    session: Session,
    snapshot: SampleSnapshot,
    names: Iterable[str | int],
    is_checked: bool,
    user: str,
) -> None:
    """Set the state of the regions `names`, as one entry with the user and the time.

    Raises:
        PollenlabError: If a name is not that of exactly one region.
    """
    values = {}
    for name in names:
        region, *other_regions = regions = find_field_regions(snapshot, name)
        if other_regions:
            region_names = format_names(sorted(region.name for region in regions))
            raise PollenlabError(f"Field {name} is checked by region. Choose from {region_names}.")
        values[region.name] = region.box if is_checked else None
    insert_entries(session, snapshot.sample.id, {EntryKind.FIELD_CHECKS: values}, user)
