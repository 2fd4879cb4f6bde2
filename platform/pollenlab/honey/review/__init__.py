"""Prioritise grains for review, and validate the answers and marks of an analyst."""
