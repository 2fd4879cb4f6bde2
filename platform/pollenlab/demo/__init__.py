"""Simulated grains, stacks and fields, and the demo that runs the whole workflow on them."""
