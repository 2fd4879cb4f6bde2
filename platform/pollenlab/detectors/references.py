"""Name the detectors of a project, and their scores. This module does not import MLflow."""

BUILT_IN_NAME = "built-in"
BUILT_IN_VERSION = 0
"""Stands for the detector that ships with the package. MLflow's version numbers start at 1."""
SCORE_TITLES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "average_precision": "AP"}
"""The title of each metric, by its name in `DetectorScore` and in a run."""


def get_registry_name(project_name: str) -> str:
    """Return the name of the detectors' experiment and registered model. No project has a "+"."""
    return f"{project_name}+detectors"


def format_detector_version(version: int | None) -> str:
    """Return "built-in", or a title such as "version 3"."""
    return f"version {version}" if version else BUILT_IN_NAME
