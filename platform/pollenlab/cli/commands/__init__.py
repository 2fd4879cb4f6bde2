"""The commands, grouped by subject.

Every module here is imported for `--help`, so each imports NumPy, pydantic and other slow
libraries only inside its functions.
"""
