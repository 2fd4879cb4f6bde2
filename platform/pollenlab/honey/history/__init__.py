"""The history of a sample: list its changes, take them back, and rename or archive it."""
