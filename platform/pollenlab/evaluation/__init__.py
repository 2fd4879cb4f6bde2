"""Prediction tables, and the metrics, comparisons and plots that are computed from them."""
