"""Which honey sets are accepted, and how they affect ranking and promotion."""

import numpy as np
import pytest

from helpers.cli import cli
from helpers.registry import get_run_summary
from pollenlab import PollenlabError
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, STAINS, draw_grain, save_simulated_image
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.honey.taxonomy.taxa_file import Taxon
from pollenlab.registry.honey_scoring import predict_honey_set, score_versions
from pollenlab.registry.honey_set import attach_honey_set, load_holdout_keys
from pollenlab.tracking.active_run import ActiveRun
from pollenlab.tracking.artifact_logging import log_predictions_table
from pollenlab.tracking.run_artifacts import get_honey_predictions_file_name
from pollenlab.tracking.runs import get_honey_set_name
from pollenlab.tracking.tags import RunTags

OVAL, SPINY = "simulated oval", "simulated spiny"


def write_grains(directory, counts):
    """Write `counts[label]` oval grains under each label."""
    generator = np.random.default_rng(7)
    for label, count in counts.items():
        for index in range(count):
            grain = draw_grain(MORPHOLOGIES[OVAL], STAINS[0], generator)
            save_simulated_image(grain, directory / label / f"{index}.png")
    return directory


def get_attached_name(lab):
    return get_honey_set_name(lab.context.open_project())


@pytest.mark.parametrize("counts", [{"thyme": 2, "heather": 2}, {"thyme": 3, OVAL: 1}])
def test_set_of_mostly_unknown_taxa_is_refused(module_lab, tmp_path, counts):
    with pytest.raises(PollenlabError, match=r"has no class for.*thyme"):
        module_lab.honey_set(write_grains(tmp_path / "honey", counts))
    assert module_lab.honey_set() is None


def test_refused_set_leaves_attached_set_unchanged(lab, reference, tmp_path):
    attached = lab.honey_set(write_grains(tmp_path / "honey", {OVAL: 2}))
    with pytest.raises(PollenlabError, match="trained on 90 of these grains"):
        lab.honey_set(reference)
    assert lab.honey_set() == attached


def test_minority_of_unknown_taxa_is_named(lab, tmp_path):
    directory = write_grains(tmp_path / "honey", {OVAL: 3, "thyme": 1})
    assert not get_attached_name(lab)
    result = cli("honey-set", directory, "--workspace", lab.workspace)
    assert "thyme" in result.stderr
    scores = {run.version: run.metrics["honey_accuracy"] for run in lab.runs(fold=False)}
    assert scores == {version: lab.evaluate(directory, version).accuracy for version in (1, 2)}
    check = lab.challenge(1)
    assert check.comparison.on_honey
    assert check.objection


def test_two_names_of_one_taxon_give_equal_accuracy(lab, tmp_path):
    single_name = lab.honey_set(write_grains(tmp_path / "single", {OVAL: 4}))
    dataset = lab.context.load_grain_dataset(write_grains(tmp_path / "mixed", {OVAL: 1, "egg": 3}))
    taxa = TaxonTable([Taxon(OVAL, ("egg",))])
    attach_honey_set(lab.context.open_project(), dataset, taxa)
    assert single_name.accuracy[2] > 0.5
    assert (
        score_versions(lab.context.open_project(), lab.model, taxa).accuracy == single_name.accuracy
    )


def test_attaching_again_applies_a_new_synonym(lab, tmp_path):
    directory = write_grains(tmp_path / "honey", {OVAL: 2, "egg": 2})
    before = lab.honey_set_service.update_honey_set(directory, expected="")
    cli("taxon", OVAL, "--synonym", "egg", "--workspace", lab.workspace)
    after = lab.honey_set_service.update_honey_set(directory, expected=get_attached_name(lab))
    assert before.accuracy[2] <= 0.5
    assert after.accuracy[2] > 0.5


def test_unknown_taxa_attached_by_release_0_1_0_do_not_affect_ranking(lab, tmp_path):
    project = lab.context.open_project()
    dataset = lab.context.load_grain_dataset(write_grains(tmp_path / "honey", {"thyme": 2}))
    attach_honey_set(project, dataset, lab.taxa())
    name = get_attached_name(lab)
    for version in (1, 2):  # That release scored every version 0%, and ranked it.
        run = ActiveRun.from_run_id(project, get_run_summary(lab, version).run_id)
        table = predict_honey_set(lab.model(version), dataset, lab.taxa())
        log_predictions_table(run, get_honey_predictions_file_name(name), table)
        tags = RunTags(honey_set=name, unranked_reason="")
        run.log_batch({"honey_accuracy": 0}, tags=tags.to_mlflow())
    assert lab.best() == 2
    with pytest.raises(PollenlabError, match="its simulated transfer is"):
        lab.promote(1)


def test_version_without_any_class_of_set_is_unranked(lab, tmp_path):
    dataset = lab.context.load_grain_dataset(write_grains(tmp_path / "honey", {"thyme": 2}))
    attach_honey_set(lab.context.open_project(), dataset, lab.taxa())
    assert lab.honey_set().unranked == dict.fromkeys(
        (1, 2), "it has no class for any of these taxa"
    )


def test_stored_copy_keeps_grains_of_one_field_in_one_group(lab, tmp_path):
    directory = write_grains(tmp_path / "honey", {OVAL: 3})
    rows = (f"{OVAL}/{index}.png,{OVAL},{field}" for index, field in enumerate("aab"))
    (directory / "labels.csv").write_text("\n".join(("file,label,field", *rows)))
    lab.honey_set(directory)
    assert {"a", "b"} <= load_holdout_keys(lab.context.open_project())
    assert lab.run_service.compare_runs(2, 2).comparison.accuracy.group_count == 2


def test_stale_write_is_refused_and_repeated_write_is_ignored(lab, tmp_path):
    first_directory = write_grains(tmp_path / "first", {OVAL: 2})
    lab.honey_set_service.update_honey_set(first_directory, expected="")
    name = get_attached_name(lab)
    for expected in ("", name):
        lab.honey_set_service.update_honey_set(first_directory, expected=expected)
    with pytest.raises(PollenlabError, match="just changed the honey set"):
        lab.honey_set_service.update_honey_set(
            write_grains(tmp_path / "second", {SPINY: 2}), expected=""
        )
    with pytest.raises(PollenlabError, match="just changed the honey set"):
        lab.honey_set_service.update_honey_set(detach=True, expected="an earlier set")
    assert get_attached_name(lab) == name
    for _ in range(2):
        assert lab.honey_set_service.update_honey_set(detach=True, expected=name) is None
