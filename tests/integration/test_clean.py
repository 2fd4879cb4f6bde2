"""What cleanup deletes, and what it protects."""

import pytest

from helpers.cli import cli, run_cli_json
from helpers.factories import SMALL_SETTINGS
from helpers.registry import create_mlflow_client, list_versions, register_table
from pollenlab import Lab, PollenlabError, honey


@pytest.fixture
def crops(sample):
    return sorted(sample.iterdir())[:4]


def measure_artifacts_and_cache(lab):
    return sum(path.stat().st_size for path in lab.workspace.glob("[ac]*/**/*") if path.is_file())


def test_dry_run_deletes_nothing_and_lists_what_is_then_freed(lab, reference, crops, tmp_path):
    with pytest.raises(PollenlabError):
        lab.train(reference, settings={"weights": str(tmp_path)})
    expected_predictions = lab.predict(crops).calls
    initial_bytes = measure_artifacts_and_cache(lab)
    listing = run_cli_json("clean", 1, "--workspace", lab.workspace)
    assert [item["what"].split()[0] for item in listing["items"]] == ["cached", "version", "failed"]
    assert measure_artifacts_and_cache(lab) == initial_bytes
    assert len(lab.runs()) == 3

    assert "Freed" in cli("clean", 1, "--yes", "--workspace", lab.workspace).stdout
    assert measure_artifacts_and_cache(lab) == initial_bytes - listing["bytes"]
    assert len(lab.runs()) == 1
    assert Lab(lab.workspace).predict(crops).calls == expected_predictions
    assert lab.clean().items == []


def test_referenced_versions_are_protected(lab, reference, crops):
    for seed in (1, 2):
        lab.train(reference, settings=SMALL_SETTINGS | {"seed": seed})
    assert [register_table(lab), register_table(lab)] == [5, 6]
    lab.promote(lab.ensemble([1, 3], ["soft"])[0].version, "a trial")
    lab.honey(crops, 4, sample="Hive")
    sample = lab.sample("Hive")
    sample.review({grain.number: "simulated oval" for grain in sample.audit()})
    sample.sign("Analyst")
    reasons = {1: "part of version 7", 2: "a rollback", 4: "sample's report", 7: "the champion"}
    for version, reason in reasons.items():
        with pytest.raises(
            PollenlabError, match=f"Nothing was removed: version {version}.*{reason}"
        ):
            lab.clean([5, version], remove=True)
    assert list_versions(lab) == [1, 2, 3, 4, 5, 6, 7]

    best_version = lab.best()
    lab.clean(keep=1, remove=True)
    assert list_versions(lab) == sorted({1, 2, 3, 4, 7, best_version})
    assert len(Lab(lab.workspace).predict(crops).calls) == 4
    assert lab.rollback().version == 2


def test_ensemble_is_deleted_with_members_and_numbers_are_not_reused(lab):
    member_versions = [1, register_table(lab)]
    [ensemble] = lab.ensemble(member_versions, ["soft"])
    lab.clean([*member_versions, ensemble.version], remove=True)
    assert list_versions(lab) == [2]
    assert register_table(lab) == 5


def test_deleted_trial_version_keeps_its_scores(lab, reference):
    version = lab.search(reference, 2, None, SMALL_SETTINGS, keep=1).best.version
    expected = {run.run_id: run.metrics for run in lab.runs(fold=False)}
    lab.clean([version], remove=True)
    assert list_versions(lab) == [1, 2]
    assert {run.run_id: run.metrics for run in lab.runs(fold=False)} == expected


def test_cleanup_is_refused_while_sample_is_classified(lab, crops, monkeypatch):
    classify_crops, attempts = honey.classify_crops, []

    def clean_then_classify(*args, **kwargs):
        with pytest.raises(PollenlabError, match="is running") as error:
            Lab(lab.workspace).clean([1], remove=True)
        attempts.append(error)
        return classify_crops(*args, **kwargs)

    monkeypatch.setattr(honey, "classify_crops", clean_then_classify)
    lab.honey(crops, 1)
    assert attempts
    assert list_versions(lab) == [1, 2]
    assert lab.clean(remove=True).removed


def test_champion_members_survive_deletions_in_mlflow(lab, reference, crops):
    member = lab.train(reference, settings=SMALL_SETTINGS)
    [ensemble] = lab.ensemble([1, 3], ["soft"])
    lab.promote(ensemble.version, "a trial")
    client = create_mlflow_client(lab)
    client.delete_run(ensemble.run_id)
    with pytest.raises(PollenlabError, match="version 3 is part of version 4"):
        lab.clean([3], remove=True)
    client.delete_model_version(lab.project, "3")
    client.delete_run(member.run_id)
    lab.clean(keep=1, remove=True)
    assert len(Lab(lab.workspace).predict(crops).calls) == 4


def test_foreign_files_are_kept_and_no_workspace_is_created(lab, tmp_path):
    paths = [tmp_path / "home/cache/features.db", lab.workspace / "cache/downloads/paper.pdf"]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("user data")
    for directory in (tmp_path / "home", lab.workspace, tmp_path / "missing"):
        Lab(directory).clean(checkpoints=True, remove=True)
    assert [path.read_text() for path in paths] == ["user data"] * 2
    assert not (tmp_path / "missing").exists()


def test_checkpoints_are_deleted_only_on_request(empty_lab):
    checkpoint_path = empty_lab.workspace / "cache/checkpoints/0123456789abcdef/weights"
    checkpoint_path.parent.mkdir(parents=True)
    checkpoint_path.write_bytes(bytes(500))
    assert empty_lab.clean(remove=True).checkpoint_bytes == 500
    assert checkpoint_path.exists()
    result = run_cli_json("clean", "--checkpoints", "--yes", "--workspace", empty_lab.workspace)
    assert result["bytes"] == 500
    assert not checkpoint_path.exists()


def test_caches_are_deleted_even_if_store_cannot_be_opened(empty_lab):
    features_path = empty_lab.workspace / "cache/features.db"
    features_path.parent.mkdir()
    features_path.write_bytes(bytes(500))
    (empty_lab.workspace / "mlflow.db").write_bytes(b"not a database" * 999)
    cli("clean", "--yes", "--workspace", empty_lab.workspace, exit_code=2)
    assert not features_path.exists()
