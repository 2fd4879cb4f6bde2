"""What the fork server imports once, so that each forked command starts in milliseconds.

TensorFlow, Numba and Streamlit are excluded: tests assert that commands do not load them. So is
huggingface_hub, which reads the environment on import.
"""

import gc
import importlib
import os
import sys

MODULES = (
    "pollenlab.cli.main",
    "pollenlab.cli.results.samples",
    "pollenlab.cli.results.system",
    "pollenlab.honey.repository",
    "pollenlab.honey.samples.ingestion",
    "pollenlab.lab.dataset_service",
    "pollenlab.lab.inference_service",
    "pollenlab.lab.registry_service",
    "pollenlab.lab.run_service",
    "pollenlab.lab.sample_service",
    "pollenlab.lab.search_service",
    "pollenlab.search.runner",
    "pollenlab_trainers.frozen.build",
    "mlflow.pyfunc",
    "mlflow.store.model_registry.sqlalchemy_store",
    "mlflow.store.tracking.sqlalchemy_store",
    "openvino",
    "pyarrow.parquet",
    "scipy.stats",
    # Each child process runs the main module again, which is pytest's script.
    "pytest",
)

_initial_environment = dict(os.environ)
for _name in MODULES:
    importlib.import_module(_name)
importlib.import_module("sqlalchemy.orm").configure_mappers()
assert "huggingface_hub" not in sys.modules
gc.freeze()

PROCESS_ID = os.getpid()
"""The process that did these imports."""
ENVIRONMENT_DEFAULTS = dict(os.environ.items() - _initial_environment.items())
"""The variables that these imports set, as they would in a new process."""
