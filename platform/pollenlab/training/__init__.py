"""Workflows that produce a registered version: training, ensembling and adaptation."""
