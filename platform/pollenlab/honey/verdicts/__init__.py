"""Evaluate honey rules on a sample's counts, and explain each verdict."""
