"""The inputs that define one training run."""

import hashlib
from dataclasses import dataclass

from pollenlab.data import Split
from pollenlab.evaluation import PERTURBATION_VERSION
from pollenlab.recipes import Recipe, Settings
from pollenlab.tracking import RunTags
from pollenlab.training.code_version import compute_code_version


@dataclass(frozen=True)
class TrainingSpec:
    """One recipe with its settings, on one split."""

    split: Split
    recipe: Recipe
    settings: Settings
    is_simulated: bool = False

    @property
    def key(self) -> str:
        """A hash that is equal for two specs that describe the same work."""
        parts = self.split.fingerprint, self.recipe.name, self.settings.model_dump_json()
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]

    def build_tags(self) -> dict[str, str]:
        """Return the run tags that are known before training, in their stored form."""
        dataset = self.split.dataset
        return RunTags(
            recipe=self.recipe.name,
            task_key=self.key,
            dataset_version=dataset.version,
            # An undecodable file name contains surrogates, which the store rejects.
            dataset=dataset.source.resolve().name.encode(errors="replace").decode(),
            has_slides=dataset.has_slides,
            dimensions=dataset.dimensions,
            is_simulated=self.is_simulated,
            stress_version=PERTURBATION_VERSION,
            code_version=compute_code_version(self.recipe.builder.partition(".")[0]),
        ).to_mlflow()
