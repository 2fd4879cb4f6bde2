"""Stored models and the inference code that runs them, without any training library."""

import os

import lazy_loader

# OpenVINO sends a usage report on import unless this variable is set.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
