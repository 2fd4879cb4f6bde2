"""The "Registry" page: promotion, rollback, model versions and the honey set."""
