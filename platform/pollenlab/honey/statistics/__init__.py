"""Estimate the pollen spectrum of a sample from its predictions, reviews and audit."""
