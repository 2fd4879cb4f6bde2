"""The "Honey" page: test, review and sign honey samples."""
