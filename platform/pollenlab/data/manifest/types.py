"""The records that every dataset layout is read into."""

from dataclasses import dataclass, field
from pathlib import Path

from pollenlab.data.annotations import AnnotationBox
from pollenlab.data.subsets import Subset
from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS, VolumeOptions
from pollenlab.io import SkippedFile


@dataclass(frozen=True)
class ManifestEntry:
    """One labelled grain, before its image is read.

    Attributes:
        path: An image, a stack, a directory of planes or, with `box`, a whole field.
        label: The class name.
        slide: The slide's name, if it is known.
        um_per_px: The scale in micrometres per pixel, if a table gives it.
        subset: The subset, if the dataset has an explicit split.
        volume_options: The options for reading `path`.
        box: The grain's position in the field.
        field_id: The field of the grain. It groups grains in a split, but is not a slide.
        other_cells: The heading and text of each other non-empty cell of its table row.
    """

    path: Path
    label: str
    slide: str | None = None
    um_per_px: float | None = None
    subset: Subset | None = None
    volume_options: VolumeOptions = DEFAULT_VOLUME_OPTIONS
    box: AnnotationBox | None = None
    field_id: str | None = None
    other_cells: tuple[tuple[str, str], ...] = field(default=(), compare=False, repr=False)


@dataclass
class Manifest:
    """The labelled files of a dataset.

    Attributes:
        entries: One entry for each grain.
        skipped: The files that have no label or an unsupported format.
        notes: Messages on how the dataset was interpreted.
    """

    entries: list[ManifestEntry] = field(default_factory=list)
    skipped: list[SkippedFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
