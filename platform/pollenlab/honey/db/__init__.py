"""The records database: its schema, connections, migrations and queries."""
