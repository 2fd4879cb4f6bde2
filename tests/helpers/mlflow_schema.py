"""Put a real MLflow database at an older schema revision, with MLflow's own migrations."""

from alembic import command
from mlflow.store.db.utils import _get_alembic_config
from sqlalchemy import NullPool, create_engine, inspect, text

# The next revision adds the column endpoints.exclude_content, and the one after it a table.
OLD_REVISION = "f4a9b2c7d1e6"


def downgrade_schema(url):
    command.downgrade(_get_alembic_config(url), OLD_REVISION)


def execute_sql(url, statement):
    with create_engine(url, poolclass=NullPool).begin() as connection:
        result = connection.execute(text(statement))
        return result.scalar() if result.returns_rows else None


def get_revision(url):
    return execute_sql(url, "SELECT version_num FROM alembic_version")


def has_upgraded_column(url):
    columns = inspect(create_engine(url, poolclass=NullPool)).get_columns("endpoints")
    return "exclude_content" in {column["name"] for column in columns}
