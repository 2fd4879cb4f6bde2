"""The workspace directory and its databases: locks, integrity checks, backups and upgrades."""
