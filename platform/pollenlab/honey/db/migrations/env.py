"""Alembic's entry point. It uses the connection that `engine.py` passes in the configuration."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="records_version"
)
with context.begin_transaction():
    context.run_migrations()
