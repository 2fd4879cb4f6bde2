"""Update a library from detected crops: keep earlier decisions, and screen the new crops."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pollenlab.array_types import FloatArray
from pollenlab.catalog.library.detection import DetectedCrops
from pollenlab.catalog.library.schema import LibraryCrop, LibraryDocument
from pollenlab.catalog.library.screening import find_appearance_outliers, find_shape_outliers
from pollenlab.catalog.library.store import (
    MIN_GRAIN_COUNT,
    Library,
    format_labels_table,
    merge_crops,
    select_trainable_crops,
)
from pollenlab.catalog.upload_labels import TABLE_NAME
from pollenlab.data import Dataset, load_dataset
from pollenlab.errors import PollenlabError
from pollenlab.io import TEMP_DIRECTORY_PREFIX, format_skipped_files

type DatasetEmbedder = Callable[[Dataset], FloatArray]
"""Returns an embedding for each grain of a deduplicated dataset that can be trained on."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TaxonSummary:
    """The content of a library for one class.

    Attributes:
        taxon: The class.
        slides: The names of its slides.
        fields: The number of its fields that have a crop.
        grains: The number of crops to train on.
        set_aside: The number of crops that await a review.
        excluded: The number of crops that a person has excluded.
    """

    taxon: str
    slides: list[str]
    fields: int
    grains: int
    set_aside: int
    excluded: int


def screen_crops(
    library: Library, detected: DetectedCrops, embed_dataset: DatasetEmbedder
) -> dict[str, str]:
    """Return the reason to set each outlier aside, by file name. Without new crops, none is.

    Raises:
        PollenlabError: Fewer than two taxa have enough grains.
    """
    crops = detected.crops
    if len({crop.label for crop in select_trainable_crops(crops)}) < 2:
        skipped_files = format_skipped_files(detected.skipped, limit=4)
        skipped_note = f" These files were skipped: {skipped_files}." if skipped_files else ""
        raise PollenlabError(
            f"The fields have {len(crops)} grains, but at least two taxa need {MIN_GRAIN_COUNT} "
            f"each. Add fields, or train a detector for this kind of image.{skipped_note}"
        )
    if all(merge_crops(library.read_crops(), crops)[0]):
        return {}
    reasons = {crops[i].grain.file_name: text for i, text in find_shape_outliers(crops).items()}
    remaining = select_trainable_crops([c for c in crops if c.grain.file_name not in reasons])
    if len({crop.label for crop in remaining}) < 2:
        return reasons
    _log.info("Comparing %d grains with the rest of their taxon", len(remaining))
    crops_by_path = {detected.paths[crop.grain.file_name]: crop for crop in remaining}
    with TemporaryDirectory(prefix=TEMP_DIRECTORY_PREFIX) as temp_directory:
        table = Path(temp_directory, TABLE_NAME)
        table.write_bytes(format_labels_table(crops_by_path))
        dataset = load_dataset(table).deduplicate_grains()
    embedded = [crops_by_path[grain.path] for grain in dataset.grains]
    outliers = find_appearance_outliers(embedded, embed_dataset(dataset))
    return reasons | {embedded[index].grain.file_name: text for index, text in outliers.items()}


def update_library(
    library: Library, name: str, source: Path, detected: DetectedCrops, reasons: Mapping[str, str]
) -> list[LibraryCrop]:
    """Store `detected` in `library`, and return its present crops. New outliers are set aside."""
    merged, absent_crops = merge_crops(library.read_crops(), detected.crops)
    crops, sources = [], {}
    for crop, detected_crop in zip(merged, detected.crops, strict=True):
        file_name = detected_crop.grain.file_name
        if crop is None:
            state = "review" if file_name in reasons else "grains"
            values = {"state": state, "reason": reasons.get(file_name, "")}
            crop = detected_crop.model_copy(update=values)
        crops.append(crop)
        # A crop that a person deleted is not written again.
        if crop.state != "excluded":
            sources[crop.grain.file_name] = detected.paths[file_name]
    document = LibraryDocument(name=name, source=str(source), crops=[*crops, *absent_crops])
    library.save(document, sources)
    return crops


def summarize_taxa(crops: Sequence[LibraryCrop], taxa: Sequence[str]) -> list[TaxonSummary]:
    """Return a summary for each label of `crops` and for each of `taxa`, sorted by name."""
    crops_by_label: dict[str, list[LibraryCrop]] = defaultdict(list, {name: [] for name in taxa})
    for crop in crops:
        crops_by_label[crop.label].append(crop)
    return [
        TaxonSummary(
            taxon=label,
            slides=sorted({crop.slide for crop in class_crops}),
            fields=len({crop.grain.field for crop in class_crops}),
            grains=sum(crop.state == "grains" for crop in class_crops),
            set_aside=sum(crop.state == "review" for crop in class_crops),
            excluded=sum(crop.state == "excluded" for crop in class_crops),
        )
        for label, class_crops in sorted(crops_by_label.items())
    ]
