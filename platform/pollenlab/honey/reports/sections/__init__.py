"""Word the sections of a report, once for all formats."""
