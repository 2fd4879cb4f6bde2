"""Runs in MLflow: their tags, artifacts, status and ranking, and the stored dataset splits."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
