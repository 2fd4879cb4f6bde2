"""Add the laboratory's letterhead, and the PDF, number, language and approver of a report.

The new columns are nullable and none enters `reports.state`, so signed reports do not change.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Add the table `laboratories`, and the new columns of `reports`."""
    op.create_table(
        "laboratories",
        sa.Column("id", sa.Integer(), primary_key=True),
        *(
            sa.Column(name, sa.String(), nullable=False)
            for name in ("name", "address", "method", "language", "who", "time")
        ),
        sa.Column("logo", sa.LargeBinary(), nullable=True),
    )
    for name in ("laboratory_number", "language", "conclusion_reason", "approver", "signed_at"):
        op.add_column("reports", sa.Column(name, sa.String(), nullable=True))
    op.add_column("reports", sa.Column("pdf", sa.LargeBinary(), nullable=True))
    op.create_index("ix_reports_laboratory_number", "reports", ["laboratory_number"], unique=True)
