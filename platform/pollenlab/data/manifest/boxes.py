"""Convert box annotations to a manifest."""

from pathlib import Path

from pollenlab.data.annotations import AnnotationSet
from pollenlab.data.annotations.splits import find_explicit_subsets
from pollenlab.data.manifest.types import Manifest, ManifestEntry
from pollenlab.errors import PollenlabError


def convert_annotations(annotation_set: AnnotationSet, root: Path) -> Manifest:
    """Return an entry for each box of the dataset in the directory `root`.

    Raises:
        PollenlabError: `annotation_set` has no boxes, or a box has no class.
    """
    annotation_set.check_has_boxes()
    manifest = Manifest(skipped=annotation_set.skipped, notes=annotation_set.notes)
    subsets = find_explicit_subsets(annotation_set.annotations, root)
    for annotation, subset in zip(annotation_set.annotations, subsets, strict=True):
        if not annotation.label:
            raise PollenlabError(
                f"{annotation.location} has no class. Fill it in or delete the box."
            )
        manifest.entries.append(
            ManifestEntry(
                path=annotation.field,
                label=annotation.label,
                slide=annotation.slide,
                um_per_px=annotation.um_per_px,
                subset=subset,
                box=annotation.box,
            )
        )
    return manifest
