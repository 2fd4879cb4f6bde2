"""Ranking, promotion and rollback on a real registry."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from helpers.cli import cli, run_cli_json
from helpers.factories import SMALL_SETTINGS, WEAK_SETTINGS
from helpers.registry import create_mlflow_client, get_run_summary, register_table
from pollenlab import PollenlabError
from pollenlab.tracking.active_run import ActiveRun
from pollenlab.tracking.ranking import RANKING_RULE


def call_twice_concurrently(function):
    with ThreadPoolExecutor(2) as executor:
        futures = [executor.submit(function) for _ in range(2)]
    return [future.result() for future in futures]


def test_worse_model_needs_recorded_reason(lab):
    with pytest.raises(PollenlabError) as error:
        lab.promote(1)
    assert error.value.parameter == "reason"
    workspace_flag = "--workspace", lab.workspace
    assert "give a reason" in cli("promote", 1, *workspace_flag, exit_code=2).stderr
    assert lab.champion() == 2
    result = run_cli_json("promote", 1, "--reason", "for teaching", *workspace_flag)
    assert result["comparison"]["transfer"]["high"] < 0
    assert result["comparison"]["worse_classes"]
    assert lab.champion() == 1
    assert lab.history()[-1].reason == "for teaching"


def test_runs_best_and_clean_share_one_order(lab, reference, tmp_path):
    for name in ("simulated spiny", "simulated pored", "simulated triangular"):
        shutil.copytree(reference / name, tmp_path / "other" / name)
    register_table(lab, lab.predictions(1))
    lab.train(tmp_path / "other", settings=WEAK_SETTINGS)
    assert [run.version for run in lab.runs()] == [2, 3, 1, 4]
    removed = [item.what for item in lab.clean(keep=2).items if item.what.startswith("version")]
    assert removed == [f"version {get_run_summary(lab, 1).title}"]
    with pytest.raises(PollenlabError, match=r"not trained on .*simulated oval"):
        lab.promote(4)

    result = cli("promote", "--best", "--workspace", lab.workspace)
    assert "Version 2 is already the champion" in result.stdout
    assert "pollenlab promote 4" in result.stderr
    listing = cli("runs", "--workspace", lab.workspace).stdout
    assert f"\n\n{lab.runs()[-1].group}\nversion" in listing
    assert RANKING_RULE in " ".join(listing.split())


def test_same_slide_run_does_not_outrank_run_with_slides(lab, reference, tmp_path):
    shutil.copytree(reference, tmp_path / "data", ignore=shutil.ignore_patterns("labels.csv"))
    assert lab.train(tmp_path / "data", settings=SMALL_SETTINGS).version == 3
    assert lab.best() == 2
    with pytest.raises(PollenlabError, match="same-slide"):
        lab.promote(3)


def test_box_run_of_release_0_1_0_is_same_slide(lab):
    table = lab.predictions(2)
    probabilities = table.probabilities.copy()
    probabilities[~table.is_perturbed, table.labels[~table.is_perturbed]] = 1
    table = replace(table, probabilities=probabilities)
    field_names = table.rows["group"].map("field {:012x}".format)
    stored_table = replace(table, rows=table.rows.assign(slide=field_names))
    version = register_table(lab, stored_table, dataset_version="boxes")
    run = ActiveRun.from_run_id(lab.context.open_project(), get_run_summary(lab, version).run_id)
    run.log_batch(table.compute_metrics(), step=1)  # That release scored fields as slides.
    expected = replace(table, rows=table.rows.assign(slide="")).compute_metrics()
    assert expected["val_transfer"] != table.compute_metrics()["val_transfer"]

    [listed_summary] = [summary for summary in lab.runs() if summary.version == version]
    for summary in (get_run_summary(lab, version), listed_summary):
        assert summary.marks == ["same-slide", "refitted"]
        assert summary.metrics == pytest.approx(expected)
    assert lab.best() == 2
    assert "same-slide" in lab.challenge(version).objection


def test_rollbacks_undo_promotions_in_reverse_order(lab):
    lab.promote(1, "a trial")
    lab.promote(register_table(lab))
    assert [lab.rollback().version, lab.rollback().version] == [1, 2]
    with pytest.raises(PollenlabError, match="no earlier champion"):
        lab.rollback()
    champion = create_mlflow_client(lab).get_model_version_by_alias("pollen", "champion")
    assert int(champion.version) == 2
    events = [
        (event.action, event.previous, event.version, event.reason) for event in lab.history()
    ]
    assert events == [
        ("promote", None, 2, ""),
        ("promote", 2, 1, "a trial"),
        ("promote", 1, 3, ""),
        ("rollback", 3, 1, ""),
        ("rollback", 1, 2, ""),
    ]


def test_promotion_is_stored_with_user_and_becomes_rollback_target(lab):
    assert lab.registry_service.get_rollback_target() is None
    event = lab.registry_service.promote_version(1, "a trial", user=" Ana ")
    assert lab.registry_service.get_rollback_target() == 2
    assert lab.history()[-1].user == "Ana"
    tags = create_mlflow_client(lab).get_registered_model("pollen").tags
    expected = {"action": "promote", "version": 1, "previous": 2, "user": "Ana"}
    assert tags[max(tags)] == json.dumps(expected | {"time": event.time, "reason": "a trial"})


def test_rollback_undoes_alias_change_made_in_mlflow(lab):
    create_mlflow_client(lab).set_registered_model_alias("pollen", "champion", "1")
    assert lab.rollback().version == 2


def test_promotion_against_stale_champion_is_refused(lab):
    with pytest.raises(PollenlabError, match="just made version 2"):
        lab.registry_service.promote_version(1, expected=None)
    assert lab.champion() == 2


def test_stale_rollback_is_refused_when_champion_is_unchanged(lab):
    version = register_table(lab, dataset_version="copy")
    lab.promote(version)
    stale_target = lab.registry_service.get_rollback_target()
    lab.promote(1, "trial")
    lab.promote(version)
    with pytest.raises(PollenlabError, match="restore version 1, not version 2"):
        lab.registry_service.roll_back_champion(expected=version, target=stale_target)
    assert lab.champion() == version


def test_concurrent_repeats_change_champion_once(lab):
    service = lab.registry_service
    promotions = call_twice_concurrently(partial(service.promote_version, 1, "trial", expected=2))
    rollbacks = call_twice_concurrently(partial(service.roll_back_champion, expected=1, target=2))
    assert [event.version for event in promotions + rollbacks] == [1, 1, 2, 2]
    assert [event.version for event in lab.history()] == [2, 1, 2]
