"""Analyses of a listed dataset that need trained models or recipes."""

import shutil

import numpy as np
import pytest

from pollenlab import Lab
from pollenlab.analysis.augmentation_preview import render_augmentation_previews
from pollenlab.data.thumbnails import encode_square_thumbnail
from pollenlab.demo.confocal import write_stacks
from pollenlab.recipes import find_recipe


@pytest.fixture(scope="module")
def summary(module_lab):
    [record] = module_lab.datasets()
    return module_lab.dataset_service.load_summary(record.name)


@pytest.fixture(scope="module")
def stack_grain(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stacks")
    write_stacks(directory / "stacks", 1, slides=1)
    service = Lab(directory / "mlruns", voxel_size="2,0.5,0.5").dataset_service
    record = service.add_dataset(directory / "stacks")
    return Lab(directory / "mlruns").dataset_service.load_summary(record.name).dataset.grains[0]


@pytest.fixture(scope="module")
def image_grain(summary):
    return summary.dataset.grains[0]


def test_training_adds_its_dataset_to_the_catalog(summary, reference):
    assert summary.record.path == reference.resolve()


def test_dataset_models_are_listed_best_first(module_lab, summary):
    models = module_lab.analysis_service.list_dataset_models(summary)
    assert [(model.version, model.is_current) for model in models] == [(2, True), (1, True)]


def test_projection_places_grains_next_to_their_class(module_lab, summary):
    projection = module_lab.analysis_service.compute_projection(summary, 2)
    labels = np.array([grain.label for grain in projection.grains])
    distances = np.linalg.norm(projection.points - projection.points[:, None], axis=2)
    assert len(labels) == summary.inspection.n
    assert (labels[distances.argsort(axis=1)[:, 1]] == labels).mean() > 0.7


def test_mislabeled_grain_is_the_first_label_issue(module_lab, summary, reference, tmp_path):
    grain = summary.select_grains("simulated spiny")[0]
    table = shutil.copytree(reference, tmp_path / "changed") / "labels.csv"
    file = grain.path.relative_to(summary.record.path).as_posix()
    table.write_text(table.read_text().replace(f"{file},{grain.label}", f"{file},simulated netted"))
    record = module_lab.dataset_service.add_dataset(table.parent)
    changed_summary = module_lab.dataset_service.load_summary(record.name)
    report = module_lab.analysis_service.find_label_issues(changed_summary, 2)
    issue = report.issues[0]
    assert issue.grain.id == grain.id
    assert issue.predicted_label == "simulated spiny"
    assert issue.neighbor_labels.count("simulated spiny") > 7
    assert issue.label_example.label == "simulated netted"
    assert issue.predicted_example.label == "simulated spiny"
    assert report.checked_count == summary.inspection.n


def test_voxel_size_is_stored_with_the_record(stack_grain):
    assert stack_grain.spacing == (2, 0.5, 0.5)


def test_stack_previews_differ_by_plane(stack_grain):
    plane_numbers = None, 1, stack_grain.plane_count // 2
    previews = map(stack_grain.read_preview, plane_numbers)
    assert len(set(map(encode_square_thumbnail, previews))) == 3


@pytest.mark.parametrize(
    ("recipe", "grain_fixture"),
    [("frozen", "image_grain"), ("finetune", "image_grain"), ("stack", "stack_grain")],
)
def test_seed_changes_every_preview_except_the_original(request, recipe, grain_fixture):
    grain = request.getfixturevalue(grain_fixture)
    first, second = (
        render_augmentation_previews(find_recipe(recipe), grain, 3, seed) for seed in (0, 1)
    )
    for view in first:
        is_equal = [a == b for a, b in zip(first[view], second[view], strict=True)]
        assert is_equal == [True, False, False, False]
