"""Open the workspace, exports and inputs that a release stored in `compatibility/releases`."""

import json
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from pollenlab import Lab

RELEASE_DIRECTORY = Path(__file__).resolve().parents[1] / "compatibility" / "releases" / "0.1.0"
EXPECTED = json.loads((RELEASE_DIRECTORY / "expected.json").read_bytes())
MODELS = EXPECTED["models"]
# Limits a subprocess to float32 on x86 processors that have bfloat16.
FLOAT32_ENVIRONMENT = {"ONEDNN_MAX_CPU_ISA": "AVX2"}
UNSCALED_GRAINS = "inputs/unscaled-grains"

_ignore_tables = shutil.ignore_patterns("*.csv")


@contextmanager
def open_release(directory):
    """Extract the fixture to `directory`, make that the working directory, and yield its `Lab`.

    Networks run in float32 until the block ends, as they did when the expected values were
    recorded. OpenVINO's default is bfloat16 or float16 on some processors.
    """
    import openvino

    compile_model = openvino.Core.compile_model

    def compile_in_float32(core, model, device, options):
        return compile_model(core, model, device, options | {"INFERENCE_PRECISION_HINT": "f32"})

    with tarfile.open(RELEASE_DIRECTORY / "fixture.tar.xz") as archive:
        # The filter "data" resolves every path, which triples the time.
        archive.extractall(directory, filter="fully_trusted")
    # Release 0.1.0 did not read scales from `labels.csv` in `predict`.
    shutil.copytree(directory / "inputs/grains", directory / UNSCALED_GRAINS, ignore=_ignore_tables)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        patch.setenv("POLLENLAB_CACHE", str(directory / "graphs"))
        patch.setattr(openvino.Core, "compile_model", compile_in_float32)
        yield Lab(directory / "mlruns")


def assert_predictions_match(rows, model_name):
    """Compare records with `label`, `confidence` and `unknown` with the release's predictions."""
    expected = MODELS[model_name]["calls"]
    assert [row["label"] for row in rows] == [row["label"] for row in expected]
    assert [row["unknown"] for row in rows] == [row["unknown"] for row in expected]
    confidences = [row["confidence"] for row in rows]
    assert confidences == pytest.approx([row["confidence"] for row in expected], abs=1e-3)


def list_input_files(model_name):
    files = (row["file"] for row in MODELS[model_name]["calls"])
    return [Path(file.replace("inputs/grains", UNSCALED_GRAINS)) for file in files]


def predict_rows(lab, model_name, reference):
    """Classify the inputs of `model_name` with the model `reference`, and return plain records."""
    return [vars(row) for row in lab.predict(list_input_files(model_name), reference).calls]
