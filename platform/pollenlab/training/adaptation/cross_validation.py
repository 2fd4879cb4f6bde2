"""Fit an adapter, and score the model before and after by cross-validation on the added grains."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pollenlab.array_types import BoolArray, FloatArray, IntArray
from pollenlab.errors import PollenlabError
from pollenlab.evaluation import CONDITIONS, Predictions, fit_logit_scale
from pollenlab.serving import (
    FALSE_REJECT_RATE,
    MAX_EMBEDDING_COUNT,
    OUTLIER_SCORE,
    AdaptedClassifier,
    AdapterCalibration,
    AdapterHead,
    ClassifierOutput,
    EmbeddingStore,
    MemberClassifier,
    Model,
    compute_squared_distances,
)
from pollenlab.training.adaptation.debris import fit_debris_gate
from pollenlab.training.adaptation.features import AdaptationFeatures, make_cached_view_classifier
from pollenlab.training.adaptation.head import fit_adapter_head

_FOLD_COUNT = 4
_MAX_ADDED_ROW_COUNT = MAX_EMBEDDING_COUNT // 2
_MIN_COLOR_GRAIN_COUNT = 20
_COLOR_DISTANCE_QUANTILE = 0.9
_MIN_CALIBRATION_GRAIN_COUNT = 100
_DEFAULT_LOGIT_SCALE = 10.0
# Each fold also holds out one in this many of the base's grains, to stabilise the calibration.
_BASE_HOLDOUT_STRIDE = 24


@dataclass(frozen=True, kw_only=True)
class FittedAdapter:
    """The result of `fit_adapter`.

    Attributes:
        classifier: The adapter, fitted on all added grains.
        added_embeddings: Those of this adaptation and of earlier ones, to store with the model.
        before: The parent's predictions for the added grains.
        after: The adapter's out-of-fold predictions for the same grains.
        has_sample_folds: Whether each fold held out whole samples or slides.
    """

    classifier: AdaptedClassifier
    added_embeddings: EmbeddingStore
    before: Predictions
    after: Predictions
    has_sample_folds: bool


class _HoldoutScores(NamedTuple):
    """A head's outputs for held-out grains whose class is in its training set."""

    scores: FloatArray
    inlier_scores: FloatArray
    labels: IntArray
    is_added: BoolArray


@dataclass(frozen=True, kw_only=True)
class _AdaptationData:
    """The embeddings of the base's grains, of earlier adaptations and of this one."""

    base_store: EmbeddingStore
    previous_store: EmbeddingStore
    new_store: EmbeddingStore
    classes: tuple[str, ...]
    base_classes: tuple[str, ...]
    debris_label: str = ""
    unlabeled_pollen: Sequence[FloatArray] = ()
    simulated_debris: Sequence[FloatArray] = ()

    def get_added_store(self) -> EmbeddingStore:
        return (self.previous_store + self.new_store).subsample_rows(_MAX_ADDED_ROW_COUNT)

    def fit_head(self) -> AdapterHead:
        added_store = self.get_added_store()
        head = fit_adapter_head(
            self.base_store, added_store, self.classes, self.base_classes, self.simulated_debris
        )
        gate = fit_debris_gate(added_store, self.unlabeled_pollen, self.classes, self.debris_label)
        return replace(head, debris_gate=gate)

    def fit_fold(self, folds: IntArray, fold: int) -> tuple[AdapterHead, _HoldoutScores]:
        """Fit a head without the new grains whose entry in `folds` is `fold`, and score those."""
        base_folds = np.unique(self.base_store.ids, return_inverse=True)[1] % _BASE_HOLDOUT_STRIDE
        view_count = len(self.new_store) // len(folds)
        training = replace(
            self,
            base_store=self.base_store.select_rows(base_folds != fold),
            new_store=self.new_store.select_rows(np.tile(folds != fold, view_count)),
        )
        head = training.fit_head()
        base_holdout = self.base_store.select_rows(base_folds == fold)
        holdout = base_holdout + self.new_store.select_rows(np.flatnonzero(folds == fold))
        training_labels = np.concatenate(
            [training.base_store.labels, self.previous_store.labels, training.new_store.labels]
        )
        has_known_class = np.isin(holdout.labels, training_labels)
        scores, inlier_scores, _ = head.score_embeddings(holdout.embeddings)
        labels = np.searchsorted(self.classes, holdout.labels)
        is_added = np.arange(len(holdout)) >= len(base_holdout)
        columns = scores, inlier_scores, labels, is_added
        return head, _HoldoutScores._make(column[has_known_class] for column in columns)


def get_base_model(model: Model) -> Model:
    """Return the base of an adapted `model`, or else `model`. Adapters are never stacked."""
    return model.members[0] if model.classifier.get_adapter() else model


def fit_adapter(
    parent: Model,
    features: AdaptationFeatures,
    withdrawn_ids: Collection[str] = (),
    *,
    debris_label: str,
    unlabeled_pollen: Sequence[FloatArray] = (),
) -> FittedAdapter:
    """Fit one head on the new grains, the base's grains and those of earlier adaptations.

    Args:
        parent: The model to adapt, which may itself be adapted.
        features: The outputs of its base model for the new grains.
        withdrawn_ids: Grains of earlier adaptations to leave out.
        debris_label: The name of the class that is not counted as pollen.
        unlabeled_pollen: Embeddings of unreviewed grains from the samples of the new debris.

    Raises:
        PollenlabError: The new labels contradict nearly all of the base's training grains.
    """
    base = get_base_model(parent)
    parent_adapter = parent.classifier.get_adapter()
    inherited_pollen = parent_adapter.list_pollen_embeddings() if parent_adapter else []
    has_debris_class = debris_label in base.metadata.classes
    data = replace(
        _collect_embeddings(parent, features, withdrawn_ids),
        debris_label=debris_label,
        unlabeled_pollen=[*unlabeled_pollen, *inherited_pollen],
        simulated_debris=() if has_debris_class else base.classifier.list_debris_embeddings(),
    )
    folds, has_sample_folds = _assign_folds(features.rows)
    fold_heads, holdout_scores = {}, []
    for fold in np.unique(folds).tolist():
        fold_heads[fold], scores = data.fit_fold(folds, fold)
        holdout_scores.append(scores)
    color_statistics = features.color_statistics
    if parent_adapter:
        color_statistics = np.concatenate([parent_adapter.color_statistics, color_statistics])
        color_statistics = color_statistics[-_MAX_ADDED_ROW_COUNT:]
    classifier = AdaptedClassifier(
        MemberClassifier(base.classifier, base.metadata.unknown_threshold),
        data.fit_head(),
        _fit_calibration(holdout_scores, color_statistics),
        color_statistics,
    )

    def predict_out_of_fold(view_outputs: Sequence[ClassifierOutput]) -> FloatArray:
        probabilities = np.zeros((len(folds), len(data.classes)), np.float32)
        for fold, head in fold_heads.items():
            rows = np.flatnonzero(folds == fold)
            classify_view = make_cached_view_classifier(view_outputs, rows)
            output = replace(classifier, head=head).classify_views(classify_view, len(rows))
            probabilities[rows] = output.probabilities
        return probabilities

    table = pd.concat(
        [features.rows.assign(condition=condition) for condition in CONDITIONS], ignore_index=True
    )
    conditions = features.clean_outputs, features.perturbed_outputs
    all_classes = tuple(sorted({*parent.metadata.classes, *data.classes}))
    before = [_predict_with_parent(parent, outputs, all_classes) for outputs in conditions]
    after = [predict_out_of_fold(outputs) for outputs in conditions]
    return FittedAdapter(
        classifier=classifier,
        added_embeddings=data.get_added_store(),
        before=Predictions(all_classes, table, np.concatenate(before)),
        after=Predictions(data.classes, table, np.concatenate(after)),
        has_sample_folds=has_sample_folds,
    )


def _collect_embeddings(
    parent: Model, features: AdaptationFeatures, withdrawn_ids: Collection[str]
) -> _AdaptationData:
    base = get_base_model(parent)
    ids, labels = features.rows["grain"].tolist(), features.rows["label"].tolist()
    embeddings = np.array([output.embeddings for output in features.clean_outputs])
    new_store = EmbeddingStore.from_views(ids, labels, embeddings)

    # A grain's new label replaces its earlier one.
    new_labels = dict(zip(ids, labels, strict=True))
    base_store = base.load_embedding_store()
    stored_labels = zip(base_store.ids, base_store.labels, strict=True)
    is_current = [new_labels.get(grain_id, label) == label for grain_id, label in stored_labels]
    base_store = base_store.select_rows(np.array(is_current))
    if len(set(base_store.ids)) < _FOLD_COUNT:
        raise PollenlabError(
            f"The new labels contradict all but {len(set(base_store.ids))} of the model's "
            "training grains. Train a new model instead.",
            operation="train",
        )
    if parent is base:
        previous_store = new_store.select_rows(np.arange(0))
    else:
        previous_store = parent.load_embedding_store()
        is_replaced = np.isin(previous_store.ids, [*ids, *withdrawn_ids])
        previous_store = previous_store.select_rows(~is_replaced)
    # An added class is dropped when it has no grains left.
    classes = {*base.metadata.classes, *previous_store.labels.tolist(), *labels}
    return _AdaptationData(
        base_store=base_store,
        previous_store=previous_store,
        new_store=new_store,
        classes=tuple(sorted(classes)),
        base_classes=base.metadata.classes,
    )


def _predict_with_parent(
    parent: Model, view_outputs: Sequence[ClassifierOutput], classes: Sequence[str]
) -> FloatArray:
    """Return the parent's probabilities, with a column for each of the sorted `classes`."""
    output = view_outputs[0]
    grain_count = len(output.probabilities)
    if adapter := parent.classifier.get_adapter():
        classify_view = make_cached_view_classifier(view_outputs, np.arange(grain_count))
        output = adapter.classify_views(classify_view, grain_count)
    probabilities = np.zeros((grain_count, len(classes)), np.float32)
    probabilities[:, np.searchsorted(classes, parent.metadata.classes)] = output.probabilities
    return probabilities


def _assign_folds(rows: pd.DataFrame) -> tuple[IntArray, bool]:
    """Return each grain's fold, and whether the folds are whole samples or slides.

    Groups are assigned round-robin in label order. A single group is divided by grain.
    """
    groups = rows["group"].to_numpy()
    has_sample_folds = bool(groups.any() and (rows["slide"] != "").all())
    if not groups.any():
        groups = np.arange(len(rows))
    ordered_groups = pd.unique(groups[np.argsort(rows["label"].to_numpy(), kind="stable")])
    return np.argsort(ordered_groups)[groups] % _FOLD_COUNT, has_sample_folds


def _fit_calibration(
    fold_scores: Sequence[_HoldoutScores], color_statistics: FloatArray
) -> AdapterCalibration:
    """Calibrate on the added grains alone if there are enough, and else on all held-out grains."""
    holdout = _HoldoutScores._make(map(np.concatenate, zip(*fold_scores, strict=True)))
    mask = holdout.is_added
    if mask.sum() < _MIN_CALIBRATION_GRAIN_COUNT:
        mask = np.ones_like(mask)
    mask = mask & (holdout.inlier_scores > OUTLIER_SCORE)
    logit_scale, unknown_threshold = _DEFAULT_LOGIT_SCALE, 0.0
    if mask.any():
        logit_scale = fit_logit_scale(holdout.scores[mask], holdout.labels[mask])
        unknown_threshold = float(np.quantile(holdout.inlier_scores[mask], FALSE_REJECT_RATE))
    return AdapterCalibration(
        logit_scale=logit_scale,
        unknown_threshold=unknown_threshold,
        max_color_distance=_estimate_max_color_distance(color_statistics),
    )


def _estimate_max_color_distance(color_statistics: FloatArray) -> float:
    """Return a high quantile of the squared nearest-neighbour distance, or 0 for few grains."""
    if len(color_statistics) < _MIN_COLOR_GRAIN_COUNT:
        return 0.0
    distances = compute_squared_distances(color_statistics, color_statistics)
    return float(np.quantile(np.sort(distances, axis=1)[:, 1], _COLOR_DISTANCE_QUANTILE))
