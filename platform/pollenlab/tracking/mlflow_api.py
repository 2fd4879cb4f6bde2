"""The MLflow names that tracking, registry and training use.

They are imported through this module, because it configures MLflow before its first import.
"""
# ruff: noqa: E402

import logging

from pollenlab.tracking.environment import configure_mlflow

configure_mlflow()
logging.getLogger("alembic").setLevel(logging.WARNING)

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

__all__ = [
    "Metric",
    "MlflowClient",
    "MlflowException",
    "Param",
    "RunTag",
    "ViewType",
    "get_artifact_repository",
]
