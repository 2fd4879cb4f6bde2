"""What a backbone's update was trained on, and what that means for a run."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open

from pollenlab.data import Dataset
from pollenlab.errors import PollenlabError
from pollenlab_trainers.backbones.catalog import Backbone
from pollenlab_trainers.backbones.weights import DIGEST_LENGTH, BackboneWeights, hash_file

METADATA_KEY = "provenance"
# A copy of a public set in another file format has other grain ids, but the same class names.
# An unrelated library may share several common genera.
_MIN_SHARED_TAXON_COUNT = 20


class UpdateProvenance(BaseModel):
    """The metadata in the file of an update.

    Attributes:
        base_digest: The `BackboneWeights.digest` of the weights that it is added to.
        taxa: The names of the training classes.
        grain_ids: The training grains.
    """

    base_digest: str
    taxa: list[str]
    grain_ids: list[str]

    @classmethod
    def read_metadata(cls, path: Path) -> Self:
        """Read the update in the file `path`, or raise `PollenlabError`."""
        try:
            with safe_open(path, "numpy") as file:
                return cls.model_validate_json((file.metadata() or {}).get(METADATA_KEY, ""))
        except (OSError, SafetensorError, ValidationError) as error:
            raise PollenlabError(
                f"{path} is not a complete update from pollenlab_trainers.pretraining.train.",
                parameter="weights",
            ) from error


def find_update(backbone: Backbone, weights_path: Path | None) -> Path | None:
    """Return the update in the checkpoint directory `weights_path`, or else the shipped one.

    The result is None for random weights, and for a backbone that has no base.
    """
    if not (backbone.base_name and weights_path):
        return None
    path = weights_path / f"{backbone.name}.safetensors"
    return path if path.is_file() else Path(__file__).with_name(path.name)


def has_matching_update(backbone: Backbone, weights: BackboneWeights) -> bool:
    """Return whether `backbone` has an update that was trained from exactly `weights`."""
    path = find_update(backbone, weights.path)
    return path is not None and UpdateProvenance.read_metadata(path).base_digest == weights.digest


def describe_weights(backbone: Backbone, weights: BackboneWeights) -> dict[str, str]:
    """Return the checksums of the weights and of any update, for a run's metadata."""
    path = find_update(backbone, weights.path)
    update = {"update_sha256": hash_file(path)[:DIGEST_LENGTH]} if path else {}
    return {"weights_sha256": weights.digest, **update}


def describe_overlap(
    backbone: Backbone, weights: BackboneWeights, dataset: Dataset
) -> tuple[str, ...]:
    """Return a note for the run if the update was probably trained on grains of `dataset`."""
    if not (path := find_update(backbone, weights.path)):
        return ()
    provenance = UpdateProvenance.read_metadata(path)
    grain_count = len({grain.id for grain in dataset.grains} & set(provenance.grain_ids))
    taxon_count = len(set(map(str.lower, dataset.classes)) & set(map(str.lower, provenance.taxa)))
    if grain_count:
        overlap = f"{grain_count} of these grains"
    elif taxon_count >= _MIN_SHARED_TAXON_COUNT:
        overlap = f"{taxon_count} of these taxa, probably with the same images"
    else:
        return ()
    return (
        f"{backbone.name} was trained on {overlap}, so the scores may be too high. "
        f"Set backbone={backbone.base_name} for independent scores.",
    )
