"""The "Detectors" page."""
