"""The built-in recipes, with their backbones, augmentation and fit loop."""

import os

# Both libraries send usage reports by default, OpenVINO as soon as it is imported.
os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", HF_HUB_DISABLE_TELEMETRY="1")
# By default TensorFlow logs CUDA diagnostics on every run, and both backends fill the GPU.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
