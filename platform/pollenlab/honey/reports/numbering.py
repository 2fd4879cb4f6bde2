"""Give each report a number that is unique across all projects of the records."""

from sqlalchemy import column, select, table
from sqlalchemy.orm import Session

from pollenlab.honey.db.models import ReportRow

# The only row that every database has. SQLite's write transaction already locks everything.
_LOCK_QUERY = select(table("records_version", column("version_num"))).with_for_update()


def reserve_laboratory_number(session: Session, timestamp: str) -> str:
    """Return the next number in the year of the ISO 8601 `timestamp`, such as "2027-0012".

    Other signers wait until the write transaction `session` ends. A report that is rolled back
    therefore leaves no gap.
    """
    session.execute(_LOCK_QUERY)
    prefix = timestamp.partition("-")[0] + "-"
    query = select(ReportRow.laboratory_number).where(
        ReportRow.laboratory_number.startswith(prefix)
    )
    latest_number = session.scalar(query.order_by(ReportRow.id.desc()).limit(1))
    position = int(latest_number.removeprefix(prefix)) if latest_number else 0
    return f"{prefix}{position + 1:04}"
