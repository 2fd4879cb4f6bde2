"""Adaptation to new taxa and to a new stain, from datasets and from reviewed samples."""

import shutil

import numpy as np
import pytest

from helpers.factories import SMALL_SETTINGS
from helpers.records import add_sample, open_repository
from pollenlab import Lab, PollenlabError
from pollenlab.demo.synthetic_grains import MORPHOLOGIES, GrainMorphology, draw_grain
from pollenlab.evaluation import list_cell_grains

NEW_TAXA = {
    "square": GrainMorphology(lobes=4, depth=0.16, length=1.2, pores=4),
    "rod": GrainMorphology(length=2.4, cells=20),
}
STAIN = (0.25, 1.0, 0.45)


@pytest.fixture(scope="module")
def deeper_workspace(module_lab, reference):
    """Its champion, version 3, has enough DINOv2 blocks to separate the taxa in `NEW_TAXA`."""
    settings = SMALL_SETTINGS | {
        "size": 84,
        "stages": "2,4",
        "colour_size": 84,
        "colour_stages": "2,4",
    }
    module_lab.promote(module_lab.train(reference, settings=settings).version, "deeper")
    return module_lab.workspace


@pytest.fixture
def deeper_lab(deeper_workspace, tmp_path):
    return Lab(shutil.copytree(deeper_workspace, tmp_path / "mlruns"))


def write_grains(directory, morphologies, count, seed):
    rng = np.random.default_rng(seed)
    for name, morphology in morphologies.items():
        (directory / name).mkdir(parents=True)
        for number in range(count):
            draw_grain(morphology, STAIN, rng).save(directory / name / f"{number}.png")
    return directory


def test_unseen_taxa_are_clustered_as_unknown_and_learned_from_reviews(deeper_lab, tmp_path):
    lab = deeper_lab
    write_grains(tmp_path / "honey", NEW_TAXA | MORPHOLOGIES, 6, 1)
    honey_sample = lab.sample(lab.honey(tmp_path / "honey").sample)
    groups = [
        [grain for grain in group if grain.file.split("/")[-2] in NEW_TAXA]
        for group in honey_sample.list_unknown_groups()
    ]
    for group in filter(None, groups):
        [name] = {grain.file.split("/")[-2] for grain in group}
        honey_sample.review({grain.number: name for grain in group})
    assert sum(map(len, groups)) >= 8
    shutil.rmtree(tmp_path / "honey")
    shutil.rmtree(lab.workspace / "cache")

    adaptation = lab.adapt()
    assert adaptation.new_taxa == ["rod", "square"]
    assert adaptation.before == 0
    assert adaptation.after > 0.6
    grains = list_cell_grains(
        lab.predictions(adaptation.version).select("val", "clean"), "rod", "rod"
    )
    images = lab.analysis_service.load_sample_images(grains)
    assert len(images) == len(grains) > 0
    assert lab.promote(lab.best()).version == adaptation.version
    test_directory = write_grains(tmp_path / "unseen", NEW_TAXA | MORPHOLOGIES, 10, 2)
    assert (
        Lab(tmp_path / "none").evaluate(test_directory, lab.export(tmp_path / "out")).accuracy > 0.9
    )
    assert honey_sample.reclassify_grains(lab.model()).audit.grains == 0

    second_adaptation = lab.adapt(
        write_grains(tmp_path / "more", {"Simulated_Oval": MORPHOLOGIES["simulated oval"]}, 2, 3)
    )
    assert second_adaptation.new_taxa == []
    assert lab.evaluate(test_directory, second_adaptation.version).accuracy > 0.9


def test_ensemble_adaptation_holds_out_whole_samples(deeper_lab, reference, tmp_path):
    lab = deeper_lab
    gray_settings = SMALL_SETTINGS | {"colour": False, "copies": 0, "stages": "3,4"}
    member = lab.train(reference, settings=gray_settings).version
    for seed, (name, morphology) in enumerate(NEW_TAXA.items()):
        honey_sample = lab.sample(
            lab.honey(write_grains(tmp_path / name, {name: morphology}, 3, seed)).sample
        )
        honey_sample.review(dict.fromkeys((1, 2, 3), name))
    adaptation = lab.adapt(model=lab.ensemble([3, member], ["soft"])[0].version)
    # Each taxon is in one sample, so no fold that scores it was trained on it.
    assert adaptation.after == 0
    assert adaptation.notes == []
    assert (
        lab.evaluate(write_grains(tmp_path / "unseen", NEW_TAXA, 3, 9), adaptation.version).accuracy
        > 0.8
    )


def test_honey_set_ranks_every_version_and_is_excluded_from_adaptation(lab, tmp_path):
    honey_directory = write_grains(tmp_path / "honey", NEW_TAXA | MORPHOLOGIES, 4, 4)
    ranking = lab.honey_set(honey_directory)
    assert ranking.accuracy == {
        version: lab.evaluate(honey_directory, version).accuracy for version in (1, 2)
    }
    with pytest.raises(PollenlabError, match="outside the project's honey set"):
        lab.adapt(honey_directory)
    shutil.rmtree(honey_directory)
    adapted_version = lab.adapt(write_grains(tmp_path / "adaptation", NEW_TAXA, 3, 5)).version
    [ensemble] = lab.ensemble([1, 2], ["soft"])
    accuracies = {run.version: run.metrics["honey_accuracy"] for run in lab.runs()}
    assert next(iter(accuracies)) == adapted_version
    assert set(accuracies) == {1, 2, adapted_version, ensemble.version}
    assert lab.promote(lab.best()).comparison.on_honey
    assert lab.champion() == adapted_version


def test_adaptation_reports_overlap_with_training_set(lab, reference, tmp_path):
    (directory := tmp_path / "data" / "simulated oval").mkdir(parents=True)
    for path in sorted((reference / directory.name).iterdir())[:3]:
        shutil.copy(path, directory)
    assert lab.adapt(directory.parent).notes[0].startswith("3 of the grains are in the model's")


def test_adaptation_drops_withdrawn_mark_of_parent(lab):
    repository = open_repository(lab.workspace)
    honey_sample = add_sample(repository, "a")
    number = honey_sample.add_grain(1, (100, 320, 30, 30), "Citrus")
    honey_sample.review({1: "Thymbra", 2: "Erica"})
    [mark_id] = (
        example.id
        for example in repository.list_reviewed_examples("a", 2)
        if example.label == "Citrus"
    )
    parent = lab.model(lab.adapt().version)
    assert mark_id in parent.load_embedding_store().ids
    honey_sample.withdraw_marks([number])
    child = lab.model(lab.adapt(model=parent.version).version)
    assert mark_id not in child.load_embedding_store().ids
    assert set(parent.metadata.classes) - set(child.metadata.classes) == {"Citrus"}
