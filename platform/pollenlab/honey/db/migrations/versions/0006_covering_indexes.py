"""Add indexes that find a sample's withdrawn fields and grains without reading their images."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    """Create the indexes."""
    op.create_index("ix_fields_withdrawal", "fields", ["sample_id", "is_withdrawn"])
    op.create_index("ix_grains_withdrawal", "grains", ["sample_id", "is_withdrawn", "lot"])
