"""Read a directory of reference fields: the taxon and the slide of each file."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pollenlab.data import ManifestEntry, VolumeOptions, read_manifest
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile, get_natural_sort_key
from pollenlab.text import casefold_name, format_names, normalize_text, parse_class_name

type SlideOrigin = Literal["table", "subdirectory", "prefix", "assumed"]

# A letter and a digit, as in SA061715_ or slide2-, which excludes IMG_ and dates.
_SLIDE_PREFIX = re.compile(r"(?=[^\W_]*[^\W\d_])(?=[^\W_]*\d)([^\W_]+)[_ -].")
_NUMBERED_SLIDE = re.compile(r"slide\d+", re.IGNORECASE)
_IMAGE_COUNTER = re.compile(r"[_ -](\d+)$")


@dataclass(frozen=True, kw_only=True)
class FieldFile:
    """One photograph or scan of a reference slide.

    Attributes:
        path: The file.
        name: Its path for display, relative to the source's directory if it is inside it.
        taxon: The taxon of the slide.
        slide: The name of the slide, which is unique across taxa.
        slide_origin: What `slide` was read from.
        um_per_px: The scale, if a table gives it.
    """

    path: Path
    name: str
    taxon: str
    slide: str
    slide_origin: SlideOrigin
    um_per_px: float | None

    def assume_single_slide(self) -> FieldFile:
        """Return a copy that is on its taxon's only slide."""
        return replace(self, slide=self.taxon, slide_origin="assumed")


@dataclass(frozen=True)
class ReferenceFields:
    """The `files` of a source, the `skipped` ones, and `notes` on how it was interpreted."""

    files: list[FieldFile]
    skipped: list[SkippedFile]
    notes: list[str]

    def group_files(self) -> list[list[FieldFile]]:
        """Return the files of each slide and scale, in the order in which they were taken."""
        groups = defaultdict(list)
        for file in self.files:
            # A prefix may turn out to name a field, whose neighbours must be searched with it.
            slide = file.taxon if file.slide_origin == "prefix" else file.slide
            groups[file.taxon, slide, file.um_per_px].append(file)
        return [_sort_by_acquisition(files) for files in groups.values()]


def read_reference_fields(source: Path) -> ReferenceFields:
    """Read a directory with a subdirectory for each taxon, or a table of files and labels.

    Raises:
        PollenlabError: `source` is invalid, has boxes, or has fewer than two taxa.
    """
    manifest = read_manifest(source, VolumeOptions(axes="YX"))
    if any(entry.box for entry in manifest.entries):
        raise PollenlabError(
            f"{source} has boxes, so its grains need no detection. Train on it directly.",
            operation="train",
        )
    entries_by_taxon = defaultdict(list)
    for entry in manifest.entries:
        entries_by_taxon[entry.label].append(entry)
    if len(entries_by_taxon) < 2:
        raise PollenlabError(
            f"{source} has fields of a single taxon, {format_names(list(entries_by_taxon))}. "
            "Specify the directory that has one subdirectory for each of at least two taxa."
        )
    root = source if source.is_dir() else source.parent
    prefixes = {(entry.label, _parse_prefix(entry.path)) for entry in manifest.entries}
    taxon_counts = Counter(casefold_name(prefix) for _, prefix in prefixes)
    shared_prefixes = {prefix for prefix, count in taxon_counts.items() if count > 1}
    files = []
    for taxon, entries in entries_by_taxon.items():
        origin, slides = _find_slides(entries, root, shared_prefixes)
        for entry, slide in zip(entries, slides, strict=True):
            path = entry.path.relative_to(root) if entry.path.is_relative_to(root) else entry.path
            files.append(
                FieldFile(
                    path=entry.path,
                    name=path.as_posix().encode(errors="backslashreplace").decode(),
                    taxon=taxon,
                    slide=slide or taxon,
                    slide_origin=origin if slide else "assumed",
                    um_per_px=entry.um_per_px,
                )
            )
    return ReferenceFields(files, manifest.skipped, manifest.notes)


def describe_slide_origins(files: Sequence[FieldFile]) -> list[str]:
    """Return a note for each way in which the slides of `files` were read."""
    templates: dict[SlideOrigin, str] = {
        "table": "Slides were read from the table's slide column: {slides}.",
        "subdirectory": "Slides were read from the subdirectories of each taxon: {slides}.",
        "prefix": "Slides were read from the start of the file names: {slides}.",
        "assumed": "One slide is assumed for each of {slides}. If a taxon has several, put each "
        "in a subdirectory, or list the files in a labels.csv with file, label and slide.",
    }
    notes = []
    for origin, template in templates.items():
        if slides := sorted({file.slide for file in files if file.slide_origin == origin}):
            notes.append(template.format(slides=format_names(slides, 3)))
    return notes


def _find_slides(
    entries: Sequence[ManifestEntry], root: Path, shared_prefixes: set[str]
) -> tuple[SlideOrigin, list[str | None]]:
    """Return the slide, if it is known, of each of `entries`, which are of one taxon."""
    taxon = entries[0].label
    if any(entry.slide for entry in entries):
        return "table", [entry.slide for entry in entries]
    subdirectories = [_find_subdirectory(entry, root) for entry in entries]
    if any(subdirectories):
        return "subdirectory", [name and f"{taxon}/{name}" for name in subdirectories]
    prefixes = [_parse_prefix(entry.path) for entry in entries]
    if all(map(_NUMBERED_SLIDE.fullmatch, prefixes)):
        return "prefix", [f"{taxon}/{prefix.lower()}" for prefix in prefixes]
    if all(prefix and casefold_name(prefix) not in shared_prefixes for prefix in prefixes):
        return "prefix", [prefix.upper() for prefix in prefixes]
    return "assumed", [None for _ in entries]


def _find_subdirectory(entry: ManifestEntry, root: Path) -> str | None:
    """Return the name of the directory directly below that of the taxon, if the file is in one."""
    if not entry.path.is_relative_to(root):
        return None
    names = entry.path.parent.relative_to(root).parts
    keys = [casefold_name(parse_class_name(name)) for name in names[:-1]]
    if (key := casefold_name(entry.label)) in keys:
        return normalize_text(names[keys.index(key) + 1])
    return None


def _parse_prefix(path: Path) -> str:
    match = _SLIDE_PREFIX.match(normalize_text(path.stem))
    return match[1] if match else ""


def _sort_by_acquisition(files: Sequence[FieldFile]) -> list[FieldFile]:
    """Sort by name or, if no two files share it, by the camera's counter at the end of the name.

    Focal planes are merged only if they are consecutive.
    """
    files = sorted(files, key=lambda file: get_natural_sort_key(file.name))
    matches = {file: _IMAGE_COUNTER.search(file.path.stem) for file in files}
    counters = {file: (file.slide, int(match[1])) for file, match in matches.items() if match}
    if len(set(counters.values())) < len(counters):
        return files
    return [*sorted(counters, key=counters.__getitem__), *(f for f in files if f not in counters)]
