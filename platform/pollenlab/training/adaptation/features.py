"""Extract the base model's outputs for the labelled grains of an adaptation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pollenlab.array_types import FloatArray, IntArray, PixelArray
from pollenlab.data import Dataset, ImageOrVolume, make_thumbnail
from pollenlab.evaluation import perturb_grain
from pollenlab.serving import (
    VIEW_COUNT,
    ClassifierOutput,
    Model,
    ViewClassifier,
    apply_dihedral_transform,
    compute_color_statistics,
    map_inference_batches,
)


@dataclass(frozen=True)
class AdaptationExample:
    """A labelled grain from a dataset or from a reviewed sample.

    Attributes:
        id: The hash of its pixels.
        file: Its path or display name.
        label: Its taxon.
        slide: Its sample or slide, or an empty string.
        group: Equal for grains that must share a fold: a sample, a slide, or duplicate images.
        read_image: Decodes the grain.
        group_name: A dataset grain's slide or, if that is unknown, its field.
    """

    id: str
    file: str
    label: str
    slide: str
    group: str
    read_image: Callable[[], ImageOrVolume]
    group_name: str = ""

    @property
    def source_name(self) -> str:
        """The sample, slide or field, which must not be in both training and the honey set."""
        return self.slide or self.group_name


@dataclass(frozen=True, kw_only=True)
class AdaptationFeatures:
    """Everything that adaptation needs from the images, so that each is decoded once.

    Attributes:
        rows: The columns of a `Predictions` table, except `condition`.
        clean_outputs: The base model's output for each dihedral view of the grains.
        perturbed_outputs: The same for the perturbed grains.
        color_statistics: Shape (grain, 6).
        thumbnails: Shape (grain, height, width).
    """

    rows: pd.DataFrame
    clean_outputs: list[ClassifierOutput]
    perturbed_outputs: list[ClassifierOutput]
    color_statistics: FloatArray
    thumbnails: PixelArray


def list_dataset_examples(
    dataset: Dataset, rescaled: Dataset | None = None
) -> list[AdaptationExample]:
    """Return an example for each grain of `dataset`.

    Args:
        dataset: Supplies the labels and ids. A honey set of the same files has the same ids.
        rescaled: The same data read with the model's value ranges. It supplies the pixels.
    """
    rescaled_grains = {(grain.path, grain.box): grain for grain in (rescaled or dataset).grains}
    return [
        AdaptationExample(
            id=grain.id,
            file=str(grain.path),
            label=grain.label,
            slide=grain.slide or "",
            group=f"group {group_index}",
            read_image=rescaled_grains.get((grain.path, grain.box), grain).read_image_or_volume,
            group_name=grain.group_name or "",
        )
        for grain, group_index in zip(dataset.grains, dataset.group_indices, strict=True)
    ]


def extract_adaptation_features(
    base: Model, examples: Sequence[AdaptationExample]
) -> AdaptationFeatures:
    """Run `base` on every dihedral view of each example, both clean and perturbed."""

    def extract_example(
        example: AdaptationExample,
    ) -> tuple[ClassifierOutput, FloatArray, PixelArray]:
        image = example.read_image()
        views = [
            apply_dihedral_transform(variant, view_index)
            for variant in (image, perturb_grain(image, example.id))
            for view_index in range(VIEW_COUNT)
        ]
        output = base.classifier.classify(views)
        return output, compute_color_statistics(image), make_thumbnail(image)

    results = map_inference_batches(base, lambda batch: list(map(extract_example, batch)), examples)
    outputs, color_statistics, thumbnails = zip(*results, strict=True)
    combined_output, stride = ClassifierOutput.from_batches(outputs), 2 * VIEW_COUNT
    view_outputs = [
        combined_output.select_rows(np.arange(len(examples)) * stride + offset)
        for offset in range(stride)
    ]
    rows = pd.DataFrame(
        {
            "grain": [example.id for example in examples],
            "file": [example.file for example in examples],
            "label": [example.label for example in examples],
            "slide": [example.slide for example in examples],
            "group": np.unique([example.group for example in examples], return_inverse=True)[1],
            "side": "val",
        }
    )
    return AdaptationFeatures(
        rows=rows,
        clean_outputs=view_outputs[:VIEW_COUNT],
        perturbed_outputs=view_outputs[VIEW_COUNT:],
        color_statistics=np.array(color_statistics),
        thumbnails=np.array(thumbnails),
    )


def make_cached_view_classifier(
    view_outputs: Sequence[ClassifierOutput], rows: IntArray
) -> ViewClassifier:
    """Return a `ViewClassifier` for the grains `rows` that looks up `view_outputs`."""
    return lambda view_index, indices: view_outputs[view_index].select_rows(rows[indices])
