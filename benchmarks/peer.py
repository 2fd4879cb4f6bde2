"""The peer without PyTorch: DINOv2-small's class token at 224 px, and a logistic regression.

python benchmarks/peer.py TRAIN_DIRECTORY [TEST_DIRECTORY ...]

The features come from pollenlab's own graph. It omits the gain and bias of the final layer norm,
which the scaler would remove. Prints one JSON object, with an entry for each test directory.
"""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pollenlab.system import map_batches
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.graph_cache import GraphSpec, load_frozen_networks
from pollenlab_trainers.backbones.weights import find_weights

INPUT_SIZE, LAST_BLOCK, HIDDEN_SIZE = 224, 12, 384


def embed_directory(network, directory):
    """Return the class tokens and the labels of the images in `directory`."""

    def embed_batch(paths):
        images = (Image.open(path).convert("RGB") for path in paths)
        resized = (image.resize((INPUT_SIZE,) * 2, Image.Resampling.BICUBIC) for image in images)
        return network([np.asarray(image, np.float32) for image in resized])[:, :HIDDEN_SIZE]

    paths = sorted(directory.glob("*/*"))
    features = list(map_batches(embed_batch, paths, "Embedding", batch_size=4))
    return np.concatenate(features), np.array([path.parent.name for path in paths])


def load_network():
    backbone = BACKBONES["dinov2-small"]
    specs = [GraphSpec(INPUT_SIZE, [LAST_BLOCK])]
    (network,) = load_frozen_networks(backbone, find_weights(backbone, "hub"), specs)
    return network


def create_head():
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


def main():
    train_directory, *test_directories = map(Path, sys.argv[1:])
    network, head = load_network(), create_head()
    head.fit(*embed_directory(network, train_directory))
    results = {}
    for directory in test_directories:
        features, labels = embed_directory(network, directory)
        ranking = head.classes_[np.argsort(-head.predict_proba(features), axis=1)]
        is_match = ranking == labels[:, None]
        results[directory.name] = {
            "accuracy": is_match[:, 0].mean(),
            "top_3": is_match[:, :3].any(axis=1).mean(),
        }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
