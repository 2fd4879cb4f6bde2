"""Compare backbones on real changes, over many random draws of the training grains.

python benchmarks/encoder.py DATA OUTPUT [--backbones NAME...] [--draws 10]

`transfer.py` has one draw, whose mean is too noisy to rank two backbones. This script fits the grey
branch alone, with one augmented copy. OUTPUT keeps the crops and the features between calls.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import peer
from pollenlab.data.loader import load_dataset
from pollenlab.training import fit_kernel_head
from pollenlab_trainers.encoders.selection import select_backbone
from pollenlab_trainers.frozen.embedding import plan_branches
from pollenlab_trainers.frozen.features import extract_features
from pollenlab_trainers.frozen.projection import fit_principal_components, rescale_embeddings
from pollenlab_trainers.frozen.settings import FrozenSettings
from transfer_data import THREE_LABS, write_grain_pools

ATLAS_COUNT, TWO_CLASS_COUNT = 8, 20  # Training grains of each class.
BRIGHT_FIELD = ("pollen73s", "california", "oslo", "catania")
# The name of a row, the pools to train on, and the pools to test on.
ROWS = (
    ("second preparation", ["pollen73s"], ["pollen73s, second"]),
    ("second slide", ["california"], ["california, second"]),
    ("other bright-field laboratory", ["pollen73s"], ["california"]),
    ("other bright-field laboratory", ["california"], ["pollen73s"]),
    ("bright to dark field", ["pollen73s"], ["new-zealand"]),
    ("bright to dark field", ["california"], ["new-zealand"]),
    ("dark to bright field", ["new-zealand", "quebec"], BRIGHT_FIELD),
    *(("three laboratories", [name], sorted({*THREE_LABS} - {name})) for name in THREE_LABS),
)
AUROC_ROW = "AUROC, correct against unseen"


def create_branch_predictor(backbone_name, grains, cache_directory):
    """Return a function from training rows and their labels to every grain's class scores."""
    settings, _, weights = select_backbone(
        FrozenSettings(backbone=backbone_name, colour=False, copies=1)
    )
    (branch,) = plan_branches(settings, weights, len(grains))
    masks = dict.fromkeys(branch.views, np.ones(len(grains), bool))
    features = extract_features(grains, masks, cache_directory)
    views = [features[request] for request in branch.views]

    def predict_scores(rows, labels):
        mask = np.ones(len(rows), bool)
        embeddings = fit_principal_components(
            [view[rows] for view in views],
            views[0],
            mask,
            settings.components,
            settings.seed,
            unit_norm=True,
            debris_features=None,
        )
        embeddings = rescale_embeddings(
            embeddings, mask, damping=settings.damping, gamma=settings.gamma, keep_residual=True
        )
        head = fit_kernel_head(embeddings.views, labels, labels.max() + 1, settings.ridge)
        return head(embeddings.perturbed).scores

    return predict_scores


def predict_peer_scores(features, rows, labels):
    return peer.create_head().fit(features[rows], labels).predict_proba(features)


def score_draws(predict_scores, table, draw_count):
    """Return each row's mean recall over the classes, averaged over the draws."""
    scores = defaultdict(list)
    for seed in range(draw_count):
        for name, train_pools, test_pools in ROWS:
            count = TWO_CLASS_COUNT if train_pools[0] in THREE_LABS else ATLAS_COUNT
            shuffled = table[table["pool"].isin(train_pools)].sample(frac=1, random_state=seed)
            training = shuffled.groupby("label").head(count)
            classes, labels = np.unique(training["label"], return_inverse=True)
            class_scores = predict_scores(training.index, labels)
            tested = table.assign(
                is_correct=classes[class_scores.argmax(axis=1)] == table["label"],
                top_score=class_scores.max(axis=1),
            )[table["pool"].isin(test_pools)]
            is_known = tested["label"].isin(classes)
            recalls = tested[is_known].groupby(["pool", "label"])["is_correct"].mean()
            scores[name].append(recalls.mean())
            ranked = tested[tested["is_correct"] | ~is_known]
            if ranked["is_correct"].nunique() == 2:
                scores[AUROC_ROW].append(roc_auc_score(ranked["is_correct"], ranked["top_score"]))
    auroc = np.mean(scores.pop(AUROC_ROW))
    means = {name: np.mean(values) for name, values in scores.items()}
    return means | {"mean": np.mean(list(means.values())), AUROC_ROW: auroc}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--backbones", nargs="+", default=["dinov2-pollen", "dinov2-small"])
    parser.add_argument("--draws", type=int, default=10)
    arguments = parser.parse_args()
    pools_directory = arguments.output / "pools"
    if not pools_directory.exists():
        write_grain_pools(arguments.data.resolve(), arguments.output)
    pools = sorted(pools_directory.iterdir())
    grains = [
        grain for pool in pools for grain in sorted(load_dataset(pool).grains, key=lambda g: g.path)
    ]
    table = pd.DataFrame(
        [(grain.path.parents[1].name, grain.label) for grain in grains], columns=["pool", "label"]
    )
    predictors = {
        name: create_branch_predictor(name, grains, arguments.output / "cache")
        for name in arguments.backbones
    }
    peer_path = arguments.output / "peer.npy"
    if not peer_path.exists():
        network = peer.load_network()
        np.save(peer_path, np.concatenate([peer.embed_directory(network, p)[0] for p in pools]))
    predictors["peer"] = partial(predict_peer_scores, np.load(peer_path))
    results = {
        name: score_draws(predict_scores, table, arguments.draws)
        for name, predict_scores in predictors.items()
    }
    print(pd.DataFrame(results).round(3).to_string())


if __name__ == "__main__":
    main()
