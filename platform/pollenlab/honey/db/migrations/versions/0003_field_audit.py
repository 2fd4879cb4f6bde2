"""Add the columns for field audits, split clumps, overlapping fields, scans and detectors.

All are nullable and none enters `reports.state`, so stored samples and reports do not change.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Add the new columns to `fields` and `grains`."""
    op.add_column("fields", sa.Column("audit_seed", sa.String(), nullable=True))
    op.add_column("fields", sa.Column("detector", sa.String(), nullable=True))
    op.add_column("fields", sa.Column("shared_boxes", sa.JSON(), nullable=True))
    op.add_column("fields", sa.Column("scan_origin", sa.JSON(), nullable=True))
    op.add_column("fields", sa.Column("overlap", sa.JSON(), nullable=True))
    op.add_column("grains", sa.Column("clump_number", sa.Integer(), nullable=True))
    op.add_column("grains", sa.Column("sharpness", sa.Double(), nullable=True))
