"""A library's directory. The subdirectory that a crop is in records the decision on it.

A crop is at `STATE/TAXON/NAME.png`. Screening decides only where a new crop is first written, so a
person's decision, made by moving or deleting the file, is never overridden.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

import numpy as np

from pollenlab.catalog.library.schema import CropState, LibraryCrop, LibraryDocument
from pollenlab.catalog.upload_labels import TABLE_NAME
from pollenlab.data import SUBSETS
from pollenlab.errors import PollenlabError
from pollenlab.io import NOT_GRAINS_FILE_NAME, encode_csv
from pollenlab.segmentation import compute_iou
from pollenlab.system import replace_path, write_bytes_atomically
from pollenlab.text import casefold_name, format_names, normalize_text, sanitize_file_name

MIN_GRAIN_COUNT = len(SUBSETS)
"""A taxon with fewer grains cannot be trained on, and is left out of the labels table."""

_DOCUMENT_FILE_NAME = "library.json"
_STATES: tuple[CropState, ...] = get_args(CropState.__value__)
_MIN_MATCH_IOU = 0.5
_MARKER_TEXTS = {
    "review": "These crops were set aside, and are not trained on. To restore one, move it to its\n"
    "taxon in ../grains. To confirm that it stays out, move it to ../excluded, or delete it.\n"
    "Then build the library again.\n",
    "excluded": "These crops were excluded by a reviewer, and are not trained on.\n",
}


@dataclass(frozen=True)
class Library:
    """The library in `directory`. A caller that changes it must hold the catalogue's lock."""

    directory: Path

    @classmethod
    def find(cls, directory: Path) -> Self | None:
        """Return the library in `directory`, or None if that is another kind of dataset."""
        return cls(directory) if (directory / _DOCUMENT_FILE_NAME).is_file() else None

    def read_document(self) -> LibraryDocument:
        """Return the stored document, which lacks the decisions made on disk since."""
        return LibraryDocument.load(self.directory / _DOCUMENT_FILE_NAME)

    def read_crops(self) -> list[LibraryCrop]:
        """Return every crop, with the state and the label that the location of its file gives."""
        if not self.find(self.directory):
            return []
        crops, paths = self.read_document().crops, self._find_files()
        labels = {
            casefold_name(sanitize_file_name(name)): name
            for crop in crops
            for name in (crop.label, crop.taxon)
        }

        def apply_location(crop: LibraryCrop) -> LibraryCrop:
            if not crop.is_present:
                return crop
            if not (path := paths.get(crop.grain.file_name)):
                return crop.model_copy(update={"state": "excluded"})
            state, *directory_names, _ = path.relative_to(self.directory).parts
            label = crop.label
            if directory_names and directory_names[0] != sanitize_file_name(label):
                name = normalize_text(directory_names[0])
                label = labels.get(casefold_name(name), name)
            return crop.model_copy(update={"state": state, "label": label})

        return list(map(apply_location, crops))

    def get_path(self, crop: LibraryCrop) -> Path:
        """Return the path that the file of `crop` has once the library is saved."""
        return self.directory / crop.state / sanitize_file_name(crop.label) / crop.grain.file_name

    def list_crop_files(self, state: CropState) -> list[tuple[LibraryCrop, Path]]:
        """Return each crop in `state` that has a file, with the path of that file."""
        paths = self._find_files()
        return [
            (crop, paths[crop.grain.file_name])
            for crop in self.read_crops()
            if crop.is_present and crop.state == state and crop.grain.file_name in paths
        ]

    def set_state(self, file_names: Collection[str], state: CropState) -> None:
        """Move the crops with `file_names` to `state`, and update the labels table.

        Raises:
            PollenlabError: A name is not that of a crop. Nothing is changed.
        """
        crops, paths = self.read_crops(), self._find_files()
        known_names = {crop.grain.file_name for crop in crops if crop.is_present} & paths.keys()
        if unknown_names := sorted(set(file_names) - known_names):
            raise PollenlabError(f"The library has no crop {format_names(unknown_names)}.")
        crops = [
            crop.model_copy(update={"state": state}) if crop.grain.file_name in file_names else crop
            for crop in crops
        ]
        self.save(self.read_document().model_copy(update={"crops": crops}), {})

    def save(self, document: LibraryDocument, sources: Mapping[str, Path]) -> None:
        """Store `document`, put each crop's file in its directory, and write the labels table.

        Args:
            document: The new content.
            sources: By file name, the files to copy for crops that have none in the library.
        """
        paths = self._find_files()
        present_crops = [crop for crop in document.crops if crop.is_present]
        # Files come first: a recorded crop without a file would count as deleted by a person.
        for crop in present_crops:
            name, destination = crop.grain.file_name, self.get_path(crop)
            if paths.get(name) != destination and (name in paths or name in sources):
                destination.parent.mkdir(parents=True, exist_ok=True)
                if name in paths:
                    replace_path(paths[name], destination)
                else:
                    destination.write_bytes(sources[name].read_bytes())
        for state, text in _MARKER_TEXTS.items():
            (self.directory / state).mkdir(parents=True, exist_ok=True)
            (self.directory / state / NOT_GRAINS_FILE_NAME).write_text(text, encoding="utf-8")
        document.save(self.directory / _DOCUMENT_FILE_NAME)
        files = {
            self.get_path(crop).relative_to(self.directory): crop
            for crop in select_trainable_crops(present_crops)
        }
        write_bytes_atomically(self.directory / TABLE_NAME, format_labels_table(files))
        present_names = {crop.grain.file_name for crop in present_crops}
        for name in {crop.grain.file_name for crop in document.crops} - present_names:
            if name in paths:
                paths[name].unlink()

    def _find_files(self) -> dict[str, Path]:
        """Return the path of each crop. Of a file and its copy, that in an earlier state counts."""
        return {
            path.name: path
            for state in reversed(_STATES)
            for path in (self.directory / state).rglob("*.png")
        }


def merge_crops(
    stored_crops: Sequence[LibraryCrop], detected_crops: Sequence[LibraryCrop]
) -> tuple[list[LibraryCrop | None], list[LibraryCrop]]:
    """Match detections with the crops that a library has, by their field's files and their box.

    Returns:
        For each of `detected_crops`, a copy with the stored decision, or None if it is new. Then
        the other `stored_crops`, marked as absent.
    """
    unmatched = dict(enumerate(stored_crops))
    indices_by_key = defaultdict(list)
    for index, crop in unmatched.items():
        for key in crop.grain.source_keys:
            indices_by_key[key].append(index)
    merged: list[LibraryCrop | None] = []
    for crop in detected_crops:
        indices = [
            index
            for key in crop.grain.source_keys
            for index in indices_by_key[key]
            if index in unmatched
        ]
        boxes = np.array([unmatched[index].grain.corners for index in indices], float)
        overlaps = compute_iou(np.array(crop.grain.corners, float), boxes.reshape(-1, 4))
        if overlaps.max(initial=0) < _MIN_MATCH_IOU:
            merged.append(None)
            continue
        stored = unmatched.pop(indices[overlaps.argmax()])
        grain = crop.grain
        if stored.is_present:  # Its pixels are kept, and with them its subset of the split.
            grain = grain.model_copy(update={"file_name": stored.grain.file_name})
        label = crop.taxon if stored.label == stored.taxon else stored.label
        values = {"grain": grain, "label": label, "state": stored.state, "reason": stored.reason}
        merged.append(crop.model_copy(update=values))
    return merged, [crop.model_copy(update={"is_present": False}) for crop in unmatched.values()]


def select_trainable_crops(crops: Sequence[LibraryCrop]) -> list[LibraryCrop]:
    """Return the crops in the state `grains` whose class has at least `MIN_GRAIN_COUNT`."""
    grains = [crop for crop in crops if crop.is_present and crop.state == "grains"]
    counts = Counter(crop.label for crop in grains)
    return [crop for crop in grains if counts[crop.label] >= MIN_GRAIN_COUNT]


def format_labels_table(crops_by_path: Mapping[Path, LibraryCrop]) -> bytes:
    """Return the `labels.csv` of a dataset with these files."""
    rows = [
        (path.as_posix(), crop.label, crop.slide, crop.grain.field, crop.grain.um_per_px or "")
        for path, crop in crops_by_path.items()
    ]
    # pollenlab reads this table back, and formula escaping would change the names.
    return encode_csv(("file", "label", "slide", "field", "um_per_px"), rows, escape_formulas=False)
