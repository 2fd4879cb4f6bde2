"""Every kind of classifier, built in or from a plug-in, satisfies the `Classifier` protocol."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from helpers.plugin_classifier import DISTRIBUTION_NAME, MeanColorClassifier, write_distribution
from helpers.release_fixtures import release_lab as release_lab
from helpers.releases import MODELS, list_input_files
from pollenlab import PollenlabError
from pollenlab.data.grain_image import read_image_or_volume
from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS
from pollenlab.serving.classifiers.base import MemberClassifier
from pollenlab.serving.classifiers.kinds import list_classifier_kinds
from pollenlab.serving.model_io import read_model_file, save_model, write_model_file

PLUGIN, CURRENT = "plugin", "current"
MODEL_NAMES = [*(name for name in MODELS if name != "trial"), PLUGIN, CURRENT]


@pytest.fixture(scope="module")
def plugin_model(release_lab, tmp_path_factory):
    """A stored `MeanColorClassifier`, with its plug-in installed."""
    kernel_model = release_lab.model(MODELS["kernel"]["version"])
    metadata = replace(kernel_model.metadata, unknown_threshold=-0.8)
    parts = kernel_model.load_embedding_store(), kernel_model.load_training_index()
    directory = tmp_path_factory.mktemp("plugin") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(write_distribution(tmp_path_factory.mktemp("site")))
        save_model(directory, metadata, MeanColorClassifier(np.eye(3)), *parts)
        yield release_lab.model(directory)


@pytest.fixture(scope="module", params=MODEL_NAMES)
def model_name(request):
    return request.param


@pytest.fixture(scope="module")
def model(model_name, release_lab, plugin_model, trained):
    if model_name == CURRENT:
        return trained.model()
    if model_name == PLUGIN:
        return plugin_model
    return release_lab.model(MODELS[model_name]["version"])


@pytest.fixture(scope="module")
def images(model_name, model):
    paths = list_input_files(model_name if model_name in MODELS else "kernel")
    dimensions = model.metadata.dimensions
    return [read_image_or_volume(path, DEFAULT_VOLUME_OPTIONS, dimensions) for path in paths]


@pytest.fixture(scope="module")
def output(model, images):
    return model.classifier.classify(images)


def list_members(model):
    return [
        MemberClassifier(member.classifier, member.metadata.unknown_threshold)
        for member in model.members
    ]


def test_suite_covers_every_registered_kind(plugin_model, trained):
    kinds = {model["kind"] for model in MODELS.values()}
    kinds |= {plugin_model.classifier.kind, trained.model().classifier.kind}
    assert kinds == set(list_classifier_kinds())


def test_output_has_one_row_for_each_image(model, images, output):
    assert output.probabilities.shape == (len(images), len(model.metadata.classes))
    assert output.inlier_scores.shape == (len(images),)
    assert output.embeddings.shape[:-1] == (len(images),)


def test_output_is_finite(output):
    assert np.isfinite(output.inlier_scores).all()
    assert np.isfinite(output.embeddings).all()


def test_probabilities_are_a_distribution_or_one_hard_vote(model, output):
    assert (output.probabilities >= 0).all()
    if model.metadata.has_probabilities:
        assert output.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
    else:
        assert (np.count_nonzero(output.probabilities, axis=1) == 1).all()


def test_domain_confidence_is_absent_or_a_fraction_for_each_image(images, output):
    if output.domain_confidence is not None:
        assert output.domain_confidence.shape == (len(images),)
        assert ((output.domain_confidence >= 0) & (output.domain_confidence <= 1)).all()


def test_result_is_independent_of_batch_and_thread(model, images, output):
    with ThreadPoolExecutor(2) as pool:
        outputs = list(pool.map(model.classifier.classify, [images[:1], images[1:]]))
    combined = type(output).from_batches(outputs)
    np.testing.assert_allclose(combined.probabilities, output.probabilities, atol=1e-4)
    np.testing.assert_allclose(combined.inlier_scores, output.inlier_scores, atol=1e-3)


def test_margin_is_negative_exactly_below_the_threshold(model):
    inlier_scores = model.metadata.unknown_threshold + np.array([-0.01, 0, 0.01])
    assert (model.compute_margins(inlier_scores) < 0).tolist() == [True, False, False]


def test_continuous_variant_gives_every_class_a_probability(model, images):
    probabilities = model.classifier.to_continuous().classify(images[:1]).probabilities
    assert (probabilities > 0).all()


def test_member_vote_reproduces_the_probabilities(model, images, output):
    vote = model.classifier.get_member_vote()
    assert (vote is None) == model.classifier.has_training_data
    if vote:
        outputs = [member.classifier.classify(images) for member in model.members]
        stacked = np.stack([member_output.probabilities for member_output in outputs])
        np.testing.assert_allclose(vote(stacked), output.probabilities, atol=1e-6)


def test_only_an_adapted_model_has_an_adapter(model_name, model):
    assert (model.classifier.get_adapter() is not None) == (model_name == "adapted")


def test_saved_classifier_loads_with_the_same_output(model, images, output, tmp_path):
    model.classifier.save(tmp_path)
    loaded = type(model.classifier).load(tmp_path, list_members(model))
    loaded_output = loaded.classify(images[:1])
    np.testing.assert_allclose(loaded_output.probabilities, output.probabilities[:1], atol=1e-4)


def test_saved_files_are_byte_identical_to_the_stored_ones(model, tmp_path):
    model.classifier.save(tmp_path)
    contents = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert contents
    assert contents == {name: (model.directory / name).read_bytes() for name in contents}


def test_model_file_is_rewritten_byte_for_byte(model, tmp_path):
    directory = shutil.copytree(model.directory, tmp_path / "model")
    path = directory / "pollenlab-model.json"
    expected, file_names = path.read_bytes(), read_model_file(directory).file_names
    write_model_file(directory, model.classifier.kind, model.metadata, file_names)
    assert path.read_bytes() == expected


@pytest.mark.parametrize("name", [name for name in MODEL_NAMES if name in MODELS])
def test_stored_embeddings_have_the_width_of_the_output(release_lab, name):
    model = release_lab.model(MODELS[name]["version"])
    path, dimensions = list_input_files(name)[0], model.metadata.dimensions
    image = read_image_or_volume(path, DEFAULT_VOLUME_OPTIONS, dimensions)
    width = model.classifier.classify([image]).embeddings.shape[1]
    assert model.load_embedding_store().embeddings.shape[1] == width


def test_export_of_a_plugin_model_requires_the_plugin(release_lab, plugin_model, tmp_path):
    directory = release_lab.export(tmp_path / "export", plugin_model.directory)
    assert f"{DISTRIBUTION_NAME}==1.0" in (directory / "requirements.txt").read_text().split()


def test_model_of_an_unregistered_kind_is_refused(release_lab, plugin_model, tmp_path):
    write_model_file(tmp_path, "uninstalled", plugin_model.metadata, [])
    with pytest.raises(PollenlabError, match=r"'uninstalled'.*pollenlab\.classifiers"):
        release_lab.model(tmp_path)


@pytest.mark.parametrize("kind", ["uninstalled", "kernel"])
def test_classifier_that_could_not_be_loaded_is_not_saved(plugin_model, tmp_path, kind):
    classifier = type("OtherClassifier", (MeanColorClassifier,), {"kind": kind})(np.eye(3))
    with pytest.raises(PollenlabError, match=repr(kind)):
        save_model(tmp_path / "model", plugin_model.metadata, classifier)
    assert not (tmp_path / "model").exists()
