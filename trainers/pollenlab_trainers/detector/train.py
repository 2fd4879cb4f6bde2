"""Train the detector that ships with the package.

    python -m pollenlab_trainers.detector.train DATA OUTPUT

Each stage has a subdirectory of OUTPUT with its checkpoint, and the result is OUTPUT/detector.
The same command resumes an interrupted run. `sources` describes DATA.
"""

import argparse
import logging
from dataclasses import dataclass
from pathlib import Path

from pollenlab.segmentation import DetectorSettings, GrainDetector
from pollenlab_trainers.backbones.weights import download_repository
from pollenlab_trainers.detector.batches import TrainingData
from pollenlab_trainers.detector.export import save_detector
from pollenlab_trainers.detector.labeling import (
    add_hard_negatives,
    cut_isolated_grains,
    cut_negatives,
    label_field,
)
from pollenlab_trainers.detector.loop import train_network
from pollenlab_trainers.detector.network import (
    BACKBONE_REPOSITORY,
    build_network,
    fold_batch_norm,
    freeze_stem,
    load_backbone_weights,
)
from pollenlab_trainers.detector.sources import (
    LABORATORIES,
    build_sprite_library,
    list_unboxed_fields,
    read_boxed_fields,
    read_pixels,
)
from pollenlab_trainers.detector.synthesis import SpriteLibrary
from pollenlab_trainers.fit.steps import Schedule


@dataclass(frozen=True)
class Stage:
    """A period of training, which starts from the weights of the stage before.

    Attributes:
        name: The name of its subdirectory.
        step_count: The number of optimiser steps.
        laboratories: The boxed sets that it uses.
        has_model_labels: Whether it uses unboxed fields, labelled by the stage before.
        learning_rate: The peak learning rate.
    """

    name: str
    step_count: int
    laboratories: tuple[str, ...]
    has_model_labels: bool
    learning_rate: float = 1.5e-3


STAGES = (
    Stage("warm-up", 500, ("ntnu",), has_model_labels=False),
    Stage("bootstrap", 1000, ("ntnu",), has_model_labels=False),
    Stage("self-training", 1500, ("ntnu", "maize"), has_model_labels=True),
    Stage("all-laboratories", 4700, LABORATORIES, has_model_labels=True),
    Stage("refinement", 4500, LABORATORIES, has_model_labels=True, learning_rate=9e-4),
)
_SOURCE_WEIGHTS = {
    "ntnu": 4.0,
    "alexander": 2.0,
    "maize": 2.6,
    "reference-fields": 2.0,
    "fields/stained": 1.6,
    "fields/rice": 0.4,
}
_FIELDS_PER_SPRITE_GROUP = 12
_MAX_SPRITES_PER_GROUP = 24


def load_training_data(
    data_directory: Path,
    laboratories: list[str],
    sprites: SpriteLibrary,
    labeler: GrainDetector | None,
) -> TrainingData:
    """Return the boxed sets of `laboratories`, and the fields that `labeler` labels, if given."""
    groups = {name: read_boxed_fields(data_directory, name, "train") for name in laboratories}
    grains, debris = list(sprites.grains), list(sprites.debris)
    if labeler:
        groups = {
            name: [add_hard_negatives(labeler, field) for field in fields]
            for name, fields in groups.items()
        }
        debris += cut_negatives(groups.get("ntnu", []))
        for name, paths in list_unboxed_fields(data_directory).items():
            fields = (label_field(labeler, read_pixels(path)) for path in paths)
            groups[name] = [field for field in fields if field]
            # Neighbours in name order are mostly of one taxon.
            size = _FIELDS_PER_SPRITE_GROUP if name == "reference-fields" else 2
            grains += [
                cut_isolated_grains(groups[name][start : start + size], _MAX_SPRITES_PER_GROUP)
                for start in range(0, len(groups[name]), size)
            ]
    groups = {name: fields for name, fields in groups.items() if fields}
    return TrainingData(
        field_groups=list(groups.values()),
        group_weights=[_SOURCE_WEIGHTS[name] for name in groups],
        sprites=SpriteLibrary([group for group in grains if group], debris),
    )


def main() -> None:
    """Run every stage, and write the detector."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--leave-out", choices=LABORATORIES, help="a boxed set not to train on")
    parser.add_argument("--step-factor", type=float, default=1, help="scales each stage's steps")
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--workers", type=int, default=0, help="processes that draw scenes")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    network = build_network(has_batch_norm=True)
    load_backbone_weights(network, download_repository(BACKBONE_REPOSITORY) / "model.safetensors")
    sprites = build_sprite_library(arguments.data)
    detector = None
    for seed, stage in enumerate(STAGES):
        laboratories = [name for name in stage.laboratories if name != arguments.leave_out]
        labeler = detector if stage.has_model_labels else None
        data = load_training_data(arguments.data, laboratories, sprites, labeler)
        schedule = Schedule(
            step_count=max(1, round(stage.step_count * arguments.step_factor)),
            batch_size=arguments.batch_size,
            learning_rate=stage.learning_rate,
            seed=seed,
            worker_count=arguments.workers,
        )
        stage_directory = arguments.output / stage.name
        train_network(network, data, schedule, stage_directory)
        freeze_stem(network)
        save_detector(fold_batch_norm(network), DetectorSettings(), stage_directory)
        detector = GrainDetector.load(stage_directory)
    save_detector(fold_batch_norm(network), DetectorSettings(), arguments.output / "detector")


if __name__ == "__main__":
    main()
