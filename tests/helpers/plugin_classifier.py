"""A classifier kind from outside pollenlab, and the package metadata that registers it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from pollenlab.serving.classifiers.base import Classifier, ClassifierOutput

DISTRIBUTION_NAME = "mean-color-plugin"


@dataclass(frozen=True)
class MeanColorClassifier(Classifier):
    """Assigns each image to the class with the nearest mean colour."""

    kind = "mean-color"

    centroids: np.ndarray

    def classify(self, images):
        embeddings = np.array([np.mean(image, axis=(0, 1)) / 255 for image in images])
        distances = np.linalg.norm(embeddings[:, None] - self.centroids, axis=2)
        return ClassifierOutput(softmax(-distances, axis=1), -distances.min(axis=1), embeddings)

    def save(self, directory):
        np.save(directory / "centroids.npy", self.centroids)

    @classmethod
    def load(cls, directory, members):
        return cls(np.load(directory / "centroids.npy"))


def write_distribution(site_directory):
    """Write the metadata of an installed plug-in to `site_directory`, which goes on `sys.path`."""
    directory = site_directory / "mean_color_plugin-1.0.dist-info"
    directory.mkdir()
    (directory / "METADATA").write_text(f"Name: {DISTRIBUTION_NAME}\nVersion: 1.0\n")
    entry_point = f"{MeanColorClassifier.kind} = {__name__}:MeanColorClassifier"
    (directory / "entry_points.txt").write_text(f"[pollenlab.classifiers]\n{entry_point}\n")
    return site_directory
