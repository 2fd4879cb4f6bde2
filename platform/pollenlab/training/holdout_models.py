"""Recover the model that predicted a grain while that grain was held out.

The stored model has usually been fitted on the grain, and so no longer makes the same mistake.
"""

from dataclasses import replace

import numpy as np

from pollenlab.array_types import BoolArray
from pollenlab.serving import (
    TEST_FOLD,
    Branch,
    EnsembleClassifier,
    HoldoutPlan,
    KernelRidgeClassifier,
    MemberClassifier,
    Model,
    TrainingSetIndex,
)
from pollenlab.training.kernel_ridge import extract_training_embeddings, fit_kernel_head


def recover_holdout_model(model: Model, grain_id: str) -> Model | None:
    """Return the model that gave the stored prediction for `grain_id`.

    Returns:
        None if `model` was fitted on the grain and has no `HoldoutPlan`.
    """
    classifier = model.classifier
    if isinstance(classifier, EnsembleClassifier):
        members = []
        for member in model.members:
            if not (recovered := recover_holdout_model(member, grain_id)):
                return None
            members.append(
                MemberClassifier(recovered.classifier, member.metadata.unknown_threshold)
            )
        return replace(model, classifier=replace(classifier, members=members))
    training_ids = TrainingSetIndex.load(model.directory).ids.tolist()
    if grain_id not in training_ids:
        return model
    # Stored predictions use every branch, whereas a served model may skip one.
    plan, classifier = HoldoutPlan.find(model.directory), classifier.to_continuous()
    if not plan or not isinstance(classifier, KernelRidgeClassifier):
        return None
    folds = np.array(plan.folds)
    train_mask = ~np.isin(folds, (TEST_FOLD, folds[training_ids.index(grain_id)]))
    gray_branch, *color_branches = (
        _refit_branch(branch, plan, index, train_mask, len(model.metadata.classes))
        for index, branch in enumerate((classifier.gray_branch, classifier.color_branch))
        if branch
    )
    holdout_classifier = replace(
        classifier,
        gray_branch=gray_branch,
        color_branch=next(iter(color_branches), None),
        fusion=replace(classifier.fusion, in_domain_distance=plan.in_domain_distance),
    )
    return replace(model, classifier=holdout_classifier)


def _refit_branch(
    branch: Branch, plan: HoldoutPlan, branch_index: int, train_mask: BoolArray, class_count: int
) -> Branch:
    labels = np.array(plan.labels)
    views, debris = extract_training_embeddings(branch.head, labels, plan.view_counts[branch_index])
    head = fit_kernel_head(
        views[:, train_mask], labels[train_mask], class_count, plan.ridges[branch_index], debris
    )
    return replace(branch, head=head)
