"""The "Run details" page: the scores, errors and lineage of one run."""
