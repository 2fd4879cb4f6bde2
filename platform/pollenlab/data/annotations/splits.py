"""Find the explicit train, val and test split of a dataset of boxes."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from pollenlab.data.annotations.types import BoxAnnotation
from pollenlab.data.subsets import SUBSETS_BY_NAME, Subset
from pollenlab.io import list_directory, read_text
from pollenlab.text import casefold_name


def parse_subset_name(name: str) -> Subset | None:
    """Return the subset of a `name` such as `Train`, `val2017` or `instances_test2017`, or None."""
    return SUBSETS_BY_NAME.get(re.sub(r"^instances_|20\d\d$", "", name.lower()))


def find_explicit_subsets(annotations: Sequence[BoxAnnotation], root: Path) -> list[Subset | None]:
    """Return the subset of each of `annotations`, or None where the dataset specifies none.

    A directory under `root` that is named after a subset always decides. COCO names, CVAT subsets
    and VOC image sets apply if the dataset then has `train` and another subset, so that a single
    subset can be used as a whole dataset.
    """
    read_image_sets = cache(_read_image_sets)
    directory_subsets, subsets = [], []
    for annotation in annotations:
        field, source = annotation.field, annotation.source
        names = list(field.relative_to(root).parts if field.is_relative_to(root) else ())
        directory_subsets.append(
            _get_first_subset(SUBSETS_BY_NAME.get(name.lower()) for name in names)
        )
        names.append(annotation.subset_name)
        if source and source.stem.lower().startswith("instances_"):
            names.append(source.stem)
        candidates = [directory_subsets[-1], *map(parse_subset_name, names)]
        if source and source.suffix.lower() == ".xml":
            for directory in source.absolute().parents:
                if directory.name.lower() == "annotations":
                    key = source.absolute().relative_to(directory).with_suffix("").as_posix()
                    candidates.append(read_image_sets(directory.parent).get(casefold_name(key)))
        subsets.append(_get_first_subset(candidates))
    return subsets if "train" in subsets and {"val", "test"} & set(subsets) else directory_subsets


def _get_first_subset(candidates: Iterable[Subset | None]) -> Subset | None:
    return next(filter(None, candidates), None)


def _read_image_sets(voc_directory: Path) -> dict[str, Subset]:
    """Return the subset of each listed image id. Of two, the earlier in `SUBSETS` applies."""
    directory = voc_directory / "ImageSets" / "Main"
    files = (
        {file.name.lower(): file for file in list_directory(directory)}
        if directory.is_dir()
        else {}
    )

    def read_ids(name: str) -> list[str]:
        file = files.get(f"{name}.txt")
        return list(map(casefold_name, read_text(file).splitlines())) if file else []

    subsets: dict[str, Subset] = {}
    for name, subset in SUBSETS_BY_NAME.items():
        for image_id in read_ids(name):
            subsets.setdefault(image_id, subset)
    for image_id in read_ids("trainval"):
        subsets.setdefault(image_id, "train")
    return subsets
