"""Find the field that an annotation file names."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.io import is_image, iterate_files
from pollenlab.text import normalize_text

_ANNOTATION_DIRECTORY_PREFIXES = ("annot", "label", "box", "bound", "xml", "json")


def _normalize_name(name: str) -> str:
    return normalize_text(name).casefold()


def _count_shared_parents(image: Path, reference: Path) -> int:
    """Count the trailing directory names that two paths have in common."""
    count = 0
    for first, second in zip(
        reversed(image.parent.parts), reversed(reference.parent.parts), strict=False
    ):
        if _normalize_name(first) != _normalize_name(second):
            break
        count += 1
    return count


class ImageIndex:
    """The images under a directory, by name. The directory is listed once, on first use.

    Annotation files name their fields without a directory, or with one from another machine.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._resolved_paths: dict[tuple[Path, str], Path] = {}

    @cached_property
    def _images_by_stem(self) -> Mapping[str, list[Path]]:
        images = list(filter(is_image, iterate_files(self._directory)))
        absolute = self._directory.resolve()
        if not images and absolute.name.casefold().startswith(_ANNOTATION_DIRECTORY_PREFIXES):
            images = list(filter(is_image, iterate_files(absolute.parent)))
        by_stem = defaultdict(list)
        for image in images:
            by_stem[_normalize_name(image.stem)].append(image)
        return by_stem

    def find_field(self, name: str, annotation_file: Path) -> Path:
        """Return the image that `annotation_file` calls `name`, or that path if there is none.

        Raises:
            PollenlabError: Several images match `name` equally well.
        """
        key = annotation_file, name
        if key not in self._resolved_paths:
            reference = annotation_file.parent / name.replace("\\", "/")
            # CVAT's instances_train.json describes images/train, whose names recur in images/val.
            subset = annotation_file.stem.partition("instances_")[2]
            self._resolved_paths[key] = self._find_best_match(
                reference, reference.parent != annotation_file.parent, subset
            )
        return self._resolved_paths[key]

    def find_sidecar_field(self, name: str, sidecar: Path) -> Path:
        """Return the image of a per-field file. Arguments and errors are those of `find_field`.

        An image with the sidecar's stem takes precedence over `name`, which is outdated if both
        files were renamed.
        """
        reference = sidecar.parent / (name.replace("\\", "/") or sidecar.stem)
        is_renamed = _normalize_name(reference.stem) != _normalize_name(sidecar.stem)
        sibling = sidecar.with_name(sidecar.stem if is_renamed else reference.name)
        if not is_renamed and reference.is_file():
            return reference
        image = self._find_best_match(sibling, True)
        return image if image.is_file() else self._find_best_match(reference, True)

    @cached_property
    def _image_directories(self) -> set[Path]:
        return {image.parent for images in self._images_by_stem.values() for image in images}

    def _find_best_match(self, reference: Path, use_directory: bool, subset: str = "") -> Path:
        """Return the best match for `reference`, or `reference` itself.

        With `use_directory`, search only the referenced directory, if it has images.

        Of otherwise equal matches, one under a directory named `subset` is returned.
        """
        if reference.is_file():
            return reference
        # The suffix may be omitted, or may have changed in a conversion.
        stem = reference.stem if is_image(reference) else reference.name
        same_stem = self._images_by_stem.get(_normalize_name(stem), [])
        if use_directory and reference.parent in self._image_directories:
            same_stem = [image for image in same_stem if image.is_relative_to(reference.parent)]
        same_name = [
            image
            for image in same_stem
            if _normalize_name(image.name) == _normalize_name(reference.name)
        ]
        if not (matches := same_name or same_stem):
            return reference
        ranks = [
            (
                _count_shared_parents(image, reference),
                image.parent.parent == reference.parent.parent,
                subset in image.parent.parts,
            )
            for image in matches
        ]
        best = [image for image, rank in zip(matches, ranks, strict=True) if rank == max(ranks)]
        if len(best) > 1:
            raise PollenlabError(
                f"The field {reference.name} may be {best[0]} or {best[1]}. "
                "Specify its directory and suffix in the annotation file."
            )
        return best[0]
