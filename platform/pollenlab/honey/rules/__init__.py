"""The rules that a honey is evaluated against: their schema, their files and their sets."""
