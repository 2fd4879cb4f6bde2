"""An export has no path, name or image of its workspace, and still imports, adapts and repairs."""

import io
import json
import shutil
import signal
import sys
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from helpers.cli import cli
from helpers.fault_injection import inject_after, run_cli_with_fault
from helpers.forks import run_forked
from helpers.release_fixtures import get_export as get_export, release_lab as release_lab
from helpers.releases import MODELS, assert_predictions_match, list_input_files, predict_rows
from pollenlab import Lab, PollenlabError
from pollenlab.errors import DamagedModelError
from pollenlab.registry.exported_run import ExportedRun

# Parts of every directory, file, slide and sample name in the fixture, in lower case.
PRIVATE_STRINGS = (
    *("pollenlab-fixture", "inputs/", "reference-collection", "training-stacks", "new-preparation"),
    *("grain-1-", "slide1_", "field.jpg", "refslide", "newslide", "apiary", "pored 1", "pored1"),
    *("mlflow-artifacts", "analyst"),
)
TRAINING_DATA = "inputs/reference-collection"


@pytest.fixture(scope="module")
def other_lab(release_lab):
    """Another project, with an imported ensemble and its members as versions 1 to 3."""
    lab = Lab(release_lab.workspace, "other")
    directory = release_lab.export("temporary", MODELS["soft-ensemble"]["version"])
    assert lab.import_model(directory).version == 3
    shutil.rmtree(directory)
    return lab


def read_contents(directory):
    """Yield the name and bytes of each file except the code, with archives and tables unpacked."""
    for path in directory.rglob("*"):
        if not path.is_file() or path.relative_to(directory).parts[0] == "code":
            continue
        yield path.name, path.read_bytes()
        if path.suffix == ".parquet":
            yield path.name, pd.read_parquet(path).to_csv().encode()
        elif path.suffix in (".zip", ".npz"):
            with zipfile.ZipFile(path) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())


def find_strings(directory, strings=PRIVATE_STRINGS):
    content = b"".join(content.lower() for _, content in read_contents(directory))
    # NumPy stores text as UTF-32.
    encodings = "utf-8", "utf-32-le"
    return {
        string for string in strings for encoding in encodings if string.encode(encoding) in content
    }


def count_images(directory):
    count = 0
    for name, content in read_contents(directory):
        if name == "thumbnails.npy":
            count += np.load(io.BytesIO(content)).any(axis=(1, 2)).sum()
        count += content.startswith((b"\xff\xd8\xff", b"\x89PNG"))
    return count


def test_leak_detection_finds_leaks_in_release_exports(release_lab):
    leaked = {"pollenlab-fixture", "refslide", "newslide", "apiary", "field.jpg", "new-preparation"}
    assert find_strings(Path("exports/adapted")) >= leaked
    assert count_images(Path("exports/soft-ensemble")) > 45


@pytest.mark.parametrize("name", MODELS)
def test_export_has_no_paths_or_names(get_export, name):
    assert find_strings(get_export(name)) == set()


@pytest.mark.parametrize("name", MODELS)
def test_export_has_no_images_by_default(get_export, name):
    assert count_images(get_export(name)) == 0


@pytest.mark.parametrize("name", MODELS)
def test_export_predicts_as_the_registered_version(release_lab, get_export, name):
    assert_predictions_match(predict_rows(release_lab, name, get_export(name)), name)


def test_export_of_a_new_model_has_no_paths_or_names(trained, reference, tmp_path):
    directory = trained.export(tmp_path / "model")
    strings = str(reference).lower(), str(trained.workspace).lower(), "slide1_", "oval 1", "oval1"
    assert find_strings(directory, strings) == set()
    assert count_images(directory) == 0


def test_export_of_a_new_model_predicts_without_a_workspace(trained, sample, tmp_path):
    directory, files = trained.export(tmp_path / "model"), sorted(sample.iterdir())[:8]
    assert Lab(tmp_path / "none").predict(files, directory).calls == trained.predict(files).calls


@pytest.mark.parametrize("name", ["soft-ensemble", "adapted", "stack-kernel"])
def test_mlflow_loads_export_and_opens_paths_in_process(get_export, name, monkeypatch):
    import mlflow

    monkeypatch.setattr(sys, "path", list(sys.path))
    table = pd.DataFrame({"file": map(str, list_input_files(name))})
    predictions = mlflow.pyfunc.load_model(get_export(name)).predict(table)
    assert_predictions_match(predictions.to_dict("records"), name)


def run_export_command(*arguments):
    """Run the command of an export's `predict.py` in a forked process."""
    code = "from pollenlab.serving.predict_command import predict; predict(arguments)"
    return run_forked(partial(exec, code, {"arguments": list(map(str, arguments))}))


@pytest.mark.parametrize(
    "options", [[], ["--json", "--um-per-px", 0.3, "--project", "a", "--out", "labels.csv"]]
)
@pytest.mark.usefixtures("release_lab")
def test_export_command_prints_what_the_cli_prints(trained, tmp_path, options):
    export = trained.export(tmp_path / "model")
    (broken_file := tmp_path / "broken\x1b.png").write_bytes(b"junk")
    arguments = *list_input_files("kernel"), broken_file, "--model", export, *options
    actual, expected = run_export_command(*arguments), cli("predict", *arguments)
    parse = json.loads if options else str
    assert parse(actual.stdout) == parse(expected.stdout)
    assert "broken\\x1b.png" in actual.stderr


@pytest.mark.parametrize(
    ("options", "offending_value"),
    [(["--out", "a.png"], "a.png"), (["--um-per-px", -1], "-1"), (["--model", "inputs"], "inputs")],
)
def test_export_command_reports_invalid_options(get_export, options, offending_value):
    process = run_export_command(
        *list_input_files("kernel"), "--model", get_export("kernel"), *options
    )
    assert process.returncode == 2
    assert offending_value in process.stderr
    assert "Traceback" not in process.stderr


def test_release_export_is_redacted_when_exported_again(release_lab, tmp_path):
    directory = Lab(tmp_path / "none").export(tmp_path / "model", "exports/adapted")
    assert find_strings(directory) == set()
    assert count_images(directory) == 0


def test_include_images_keeps_images_and_no_names(release_lab, tmp_path):
    version = MODELS["adapted"]["version"]
    directory = release_lab.export(tmp_path / "model", version, include_images=True)
    assert count_images(directory) == count_images(Path("exports/adapted"))
    assert find_strings(directory) == set()


def test_record_keeps_only_settings_and_tags_without_free_text(release_lab):
    record = ExportedRun.read(Path("exports/adapted/members/1"))
    params = {"weights": "weights-of-hive-7", "table": "C:\\lab\\hive.csv", "ridge": "3e-05"}
    tags = {"pollenlab.note": "For Hive 7", "pollenlab.plugin_fact": "/lab/hive"}
    redacted = replace(record, params={**record.params, **params}, tags=record.tags | tags).redact()
    assert "hive" not in json.dumps([redacted.params, redacted.tags]).lower()
    expected = {**record.params, "ridge": "3e-05", "weights": "(removed)", "table": "(removed)"}
    assert redacted.params == expected


@pytest.mark.parametrize("slide", ["", "field 0123456789ab"])
def test_same_slide_scores_stay_same_slide_scores(release_lab, slide):
    record = ExportedRun.read(Path("exports/adapted/members/1"))
    predictions = replace(record.predictions, rows=record.predictions.rows.assign(slide=slide))
    assert not replace(record, predictions=predictions).redact().predictions.has_slides


def test_imported_model_has_the_same_scores(release_lab, other_lab):
    original = release_lab.predictions(MODELS["soft-ensemble"]["version"])
    assert other_lab.predictions(3).compute_metrics() == original.compute_metrics()


def test_imported_model_has_the_same_run_metrics(release_lab, other_lab):
    original, imported = (
        next(run.metrics for run in lab.runs(fold=False) if run.version == version)
        for lab, version in ((release_lab, MODELS["soft-ensemble"]["version"]), (other_lab, 3))
    )
    assert imported == {name: value for name, value in original.items() if "honey" not in name}


def test_imported_ensemble_predicts_without_the_export(other_lab):
    assert_predictions_match(predict_rows(other_lab, "soft-ensemble", 3), "soft-ensemble")


def test_import_is_idempotent(release_lab, other_lab, get_export):
    assert not other_lab.import_model(get_export("soft-ensemble")).new
    assert not release_lab.import_model(get_export("soft-ensemble")).new


def test_imported_models_can_be_compared(other_lab):
    other_lab.promote(2)
    assert other_lab.challenge(1).comparison.grains > 0


def test_imported_models_can_form_an_ensemble(other_lab):
    (ensemble,) = other_lab.ensemble([1, 2], ["hard"])
    rows = predict_rows(other_lab, "hard-ensemble", ensemble.version)
    assert_predictions_match(rows, "hard-ensemble")


def test_imported_model_can_be_adapted(other_lab):
    adaptation = other_lab.adapt("inputs/new-preparation", 3)
    result = other_lab.predict("inputs/new-preparation/simulated triangular", adaptation.version)
    assert {prediction.label for prediction in result.calls} == {"simulated triangular"}


def test_imported_model_counts_its_training_grains(other_lab):
    evaluation = other_lab.evaluate(TRAINING_DATA, 1)
    assert evaluation.trained_on == 45
    assert any("without images" in note for note in evaluation.notes)


@pytest.mark.parametrize("include_images", [False, True])
def test_edited_duplicates_are_matched_only_with_images(release_lab, tmp_path, include_images):
    for path in sorted(Path(TRAINING_DATA).glob("*/*.png"))[::15]:
        (directory := tmp_path / "data" / path.parent.name).mkdir(parents=True)
        Image.open(path).transpose(Image.Transpose.ROTATE_90).save(directory / path.name)
    export = release_lab.export(tmp_path / "model", include_images=include_images)
    assert release_lab.evaluate(tmp_path / "data", export).trained_on == (
        3 if include_images else 0
    )


@pytest.mark.parametrize("damaged_file", ["network.bin", "pollenlab-model.json"])
def test_repair_keeps_the_images_and_slides_that_the_export_lacks(
    release_lab, get_export, damaged_file
):
    directory = release_lab.model(MODELS["canvas-network"]["version"]).directory
    originals = {name: (directory / name).read_bytes() for name in ("taught.npz", "references.zip")}
    (directory / damaged_file).write_bytes(b"damage")
    lab = Lab(release_lab.workspace)
    assert lab.import_model(get_export("canvas-network")).mended
    rows = predict_rows(lab, "canvas-network", MODELS["canvas-network"]["version"])
    assert_predictions_match(rows, "canvas-network")
    assert {name: (directory / name).read_bytes() for name in originals} == originals


def test_export_without_its_members_is_damaged(release_lab, get_export, tmp_path):
    ignore = shutil.ignore_patterns("code", "members")
    directory = shutil.copytree(get_export("soft-ensemble"), tmp_path / "model", ignore=ignore)
    with pytest.raises(DamagedModelError):
        release_lab.model(directory)


@pytest.mark.parametrize(
    ("file_name", "old", "new", "reason"),
    [
        ("grey.xml", b"<net", b"<nat", r"grey\.xml changed"),
        ("pollenlab-model.json", b'"ranked"', b'"rbnked"', "card.rbnked"),
        ("pollenlab-model.json", b'"run_id"', b'"run"', "card.run"),
    ],
)
def test_modified_export_is_damaged(release_lab, get_export, tmp_path, file_name, old, new, reason):
    ignore = shutil.ignore_patterns("code")
    path = shutil.copytree(get_export("kernel"), tmp_path / "model", ignore=ignore) / file_name
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(DamagedModelError, match=reason):
        release_lab.model(path.parent)


def test_export_does_not_overwrite_files(release_lab, get_export):
    with pytest.raises(PollenlabError, match="already exists"):
        release_lab.export(get_export("kernel"))


@pytest.mark.parametrize("directory_exists", [False, True])
def test_export_succeeds_after_a_killed_export(release_lab, tmp_path, directory_exists):
    directory = tmp_path / "model"
    if directory_exists:
        directory.mkdir()
    kill = partial(signal.raise_signal, signal.SIGKILL)
    fault = inject_after("pollenlab.registry.exported_run:write_json", kill)
    exit_code, _ = run_cli_with_fault(
        fault, "export", "--out", directory, "--workspace", release_lab.workspace
    )
    assert exit_code == -signal.SIGKILL
    assert list(tmp_path.rglob(".staging-*"))
    release_lab.export(directory)
    assert_predictions_match(predict_rows(release_lab, "kernel", directory), "kernel")
    assert not list(tmp_path.rglob(".staging-*"))
