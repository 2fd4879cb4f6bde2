"""Adapt a model to a few labelled grains of a new preparation or of new taxa."""
