"""The debris class of the grey head, and the rule that rejects a grain."""

from dataclasses import replace

import numpy as np
import pytest

from pollenlab.serving.classifiers.adapted import AdaptedClassifier, AdapterHead
from pollenlab.serving.classifiers.base import MemberClassifier
from pollenlab.serving.classifiers.debris_aware import DebrisAwareClassifier, DebrisAwareFusion
from pollenlab.serving.classifiers.ensemble import EnsembleClassifier, Vote
from pollenlab.serving.classifiers.fusion import FusionParameters, HeadOutput
from pollenlab.serving.classifiers.kernel_ridge import Branch
from pollenlab.serving.embedding_store import EmbeddingStore
from pollenlab.serving.open_set import OUTLIER_SCORE
from pollenlab.training.adaptation.head import fit_adapter_head
from pollenlab.training.kernel_ridge import fit_kernel_head
from pollenlab_trainers.frozen.calibration import HoldoutOutputs, fit_cascade, fit_gray_thresholds

UNFITTED_FUSION = FusionParameters(gray_only_weight=10)
FUSION = DebrisAwareFusion(gray_only_weight=10, gray_only_threshold=0.3, in_domain_distance=1)


def create_output(top_score, debris_score=0.0, distance=0.0, grain_count=1, similarity=1.0):
    return HeadOutput(
        scores=np.tile([top_score, 0.0], (grain_count, 1)),
        neighbor_distances=np.full(grain_count, distance),
        class_distances=np.full((grain_count, 2), distance),
        debris_scores=np.full(grain_count, debris_score),
        similarities=np.full(grain_count, similarity),
    )


@pytest.mark.parametrize(
    ("top_score", "debris_score", "is_unknown"),
    [(0.5, 0.0, False), (0.2, 0.0, True), (0.5, 0.6, True)],
)
def test_out_of_domain_grain_is_judged_by_its_scores(top_score, debris_score, is_unknown):
    gray, color = create_output(top_score, debris_score, distance=5), create_output(0, distance=5)
    assert (FUSION.compute_margins(gray, color)[0] < 0) == is_unknown


@pytest.mark.parametrize(("similarity", "is_unknown"), [(0.6, False), (0.4, True)])
def test_out_of_domain_grain_must_resemble_its_top_class(similarity, is_unknown):
    holdout = create_output(0.8, grain_count=20, similarity=0.8)
    fusion = fit_gray_thresholds(UNFITTED_FUSION, holdout, holdout)
    margins = fusion.compute_margins(create_output(0.8, similarity=similarity), None)
    assert (margins[0] < 0) == is_unknown


def test_similarity_is_to_the_top_class_and_ignores_length_and_residual():
    views = np.float32([[[1, 0, 0], [0, 1, 0]]])
    head = fit_kernel_head(views, np.arange(2), 2, 1e-3)
    output = head(np.float32([[0.2, 0, 0.5], [0.3, 0.4, 0]]))
    np.testing.assert_allclose(output.similarities, [1, 0.8], atol=1e-5)


def test_residuals_lengthen_the_distance_and_do_not_attract():
    head = fit_kernel_head(np.float32([[[0.5, 0, 0], [0, 0.5, 1]]]), np.arange(2), 2, 1e-3)
    output = head(np.float32([[0.3, 0.2, 1], [0, 0.5, 1]]))
    assert output.scores.argmax(axis=1).tolist() == [0, 1]
    np.testing.assert_allclose(output.neighbor_distances, [1.08, 1.5], atol=1e-5)


def test_ensemble_lists_the_debris_that_all_members_have():
    def create_member(debris):
        debris = np.float32(debris)
        head = fit_kernel_head(np.eye(2, 3, dtype=np.float32)[None], np.arange(2), 2, 1, debris)
        classifier = DebrisAwareClassifier(Branch(None, None, None, head), None, FUSION)
        return MemberClassifier(classifier, 0)

    members = [create_member([[0, 2, 0], [-2, 0, 0]]), create_member([[0, 0, 3]])]
    debris = EnsembleClassifier(Vote((1, 1)), members).list_debris_embeddings()
    np.testing.assert_allclose(debris, [[0, 1, 0, 0, 0, 1]])


def test_adapter_head_rejects_simulated_debris():
    centers, rng = np.eye(3, 8, dtype=np.float32), np.random.default_rng(0)

    def create_store(prefix):
        embeddings = centers[[0, 1] * 4] + rng.normal(0, 0.1, (1, 8, 8)).astype(np.float32)
        ids = [f"{prefix}{index}" for index in range(8)]
        return EmbeddingStore.from_views(ids, list("ab" * 4), embeddings)

    head = fit_adapter_head(
        create_store("base"), create_store("added"), *[["a", "b"]] * 2, centers[2:]
    )
    scores, inlier_scores, _ = AdapterHead.from_arrays(head.to_arrays()).score_embeddings(centers)
    assert scores.shape == (3, 2)
    assert (inlier_scores == OUTLIER_SCORE).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("grain_count", "changed_count", "decided_count"), [(200, 0, 150), (200, 70, 130), (100, 0, 0)]
)
def test_cascade_stops_where_the_gray_branch_changes_labels(
    grain_count, changed_count, decided_count
):
    color, gray = (create_output(1.0, grain_count=grain_count) for _ in range(2))
    color.scores[:, 0] = np.linspace(0.5, 1, grain_count)
    gray.scores[:changed_count] = 0, 1
    fusion = replace(FUSION, gray_weight=2, color_weight=1)
    final = replace(color, scores=color.scores + 0.3)
    fusion = fit_cascade(fusion, HoldoutOutputs([gray], [color]), np.zeros(grain_count, int), final)
    assert fusion.is_decided_by_color(final).sum() == decided_count


def test_color_never_decides_out_of_domain():
    fusion = replace(FUSION, decisive_score=-10)
    assert not fusion.is_decided_by_color(create_output(1.0, distance=5))[0]


def test_continuous_ensemble_and_adapter_disable_the_cascade_of_their_members():
    fusion, color = replace(FUSION, decisive_score=0.5), create_output(1.0)
    assert fusion.is_decided_by_color(color)[0]
    member = MemberClassifier(DebrisAwareClassifier(None, None, fusion), 0)
    [ensemble_member] = EnsembleClassifier(Vote((1,)), [member]).to_continuous().members
    base = AdaptedClassifier(member, None, None, None).to_continuous().base
    assert not ensemble_member.classifier.fusion.is_decided_by_color(color)[0]
    assert not base.classifier.fusion.is_decided_by_color(color)[0]


def test_debris_is_rejected_in_domain():
    assert FUSION.compute_margins(create_output(0.5, 0.6), create_output(1.0))[0] < 0


def test_training_class_that_resembles_debris_is_not_rejected():
    output = create_output(0.4, debris_score=0.5, grain_count=20)
    fusion = fit_gray_thresholds(UNFITTED_FUSION, output, output)
    assert fusion.compute_margins(create_output(0.45, 0.5), None)[0] > 0


def test_debris_is_neither_a_class_nor_a_neighbor():
    centers = np.eye(3, 4, dtype=np.float32)
    head = fit_kernel_head(centers[None, :2], np.arange(2), 2, 1e-3, debris=centers[2:])
    output = head(centers)
    np.testing.assert_allclose(output.scores, centers[:, :2], atol=0.01)
    np.testing.assert_allclose(output.debris_scores, [0, 0, 1], atol=0.01)
    np.testing.assert_allclose(output.neighbor_distances, [0, 0, 2], atol=0.01)


def test_color_range_extends_the_weight_of_color_but_not_the_domain():
    fusion = replace(FUSION, fade_start_distance=1, fade_end_distance=1.5, color_range=2)
    color = create_output(1.0, distance=2)
    assert fusion.compute_color_weight(color) == 1
    assert fusion.compute_domain_weight(color) == 0
