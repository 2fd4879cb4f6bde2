"""Classify the images of a sample, write its records, and read them as a snapshot."""
