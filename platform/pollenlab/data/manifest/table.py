"""Read a labels table, with the columns `file` and `label`, as a manifest."""

from collections import defaultdict
from pathlib import Path

from pollenlab.data.annotations import find_annotations
from pollenlab.data.columns import GRAIN_COLUMNS
from pollenlab.data.manifest.boxes import convert_annotations
from pollenlab.data.manifest.types import Manifest, ManifestEntry
from pollenlab.data.volumes import VolumeOptions
from pollenlab.errors import PollenlabError
from pollenlab.io import TableRow, list_directory, read_table
from pollenlab.text import casefold_name, normalize_text, parse_class_name

_PREDICTION_COLUMNS = frozenset({"confidence", "unknown"})
_COLUMNS = {
    **GRAIN_COLUMNS,
    **dict.fromkeys(sorted(_PREDICTION_COLUMNS), ()),
    "um_per_plane": ("µm_per_plane", "z_step", "um_per_slice"),
}


class _PathResolver:
    """Resolves paths as Windows and macOS do, ignoring letter case and Unicode normalisation."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def resolve_path(self, path: Path) -> Path:
        """Return the only existing path that matches `path`, or else `path` itself."""
        if path.exists() or path.parent == path:
            return path
        directory = self.resolve_path(path.parent)
        if directory not in self._listings:
            self._listings[directory] = defaultdict(list)
            for child in list_directory(directory) if directory.is_dir() else []:
                self._listings[directory][normalize_text(child.name).casefold()].append(child)
        matches = self._listings[directory].get(normalize_text(path.name).casefold(), [])
        return matches[0] if len(matches) == 1 else path


def read_table_manifest(table: Path) -> Manifest:
    """Return an entry for each row of `table`, which may also be a table of boxes.

    Raises:
        PollenlabError: The table is unreadable or empty, has an invalid row, or is the output of
            a prediction.
    """
    if annotation_set := find_annotations(table):
        return convert_annotations(annotation_set, table.parent)
    manifest, resolver = Manifest(), _PathResolver()
    for row in read_table(table, _COLUMNS, required=("file", "label")):
        path = table.parent / row.get_required_cell("file").replace("\\", "/")
        manifest.entries.append(_parse_entry(row, resolver.resolve_path(path)))
        if _PREDICTION_COLUMNS.issubset(row.cells):
            raise PollenlabError(
                f"{table} contains a model's predictions, not labels. Move it elsewhere or, once "
                "you have checked its labels, delete its columns confidence and unknown."
            )
    if not manifest.entries:
        raise PollenlabError(f"{table} has a header but no rows. Add a row for each image.")
    return manifest


def _parse_entry(row: TableRow, path: Path) -> ManifestEntry:
    label = parse_class_name(row.get_required_cell("label"))
    um_per_px = row.parse_positive_number("um_per_px")
    um_per_plane = row.parse_positive_number("um_per_plane")
    if um_per_plane and not um_per_px:
        raise PollenlabError(f"{row.location} has um_per_plane but no um_per_px. Specify both.")
    spacing = (um_per_plane, um_per_px, um_per_px) if um_per_plane and um_per_px else None
    slide = normalize_text(row.get_optional_cell("slide") or "") or None
    field_id = normalize_text(row.get_optional_cell("field") or "") or None
    field_cell = {"field": row.cells["field"]} if row.cells.get("field") else {}
    return ManifestEntry(
        path=path,
        label=label,
        slide=slide,
        um_per_px=um_per_px,
        volume_options=VolumeOptions(spacing=spacing),
        # Fields are often numbered within their slide, so their names are not unique.
        field_id=f"{casefold_name(slide)}/{field_id}" if slide and field_id else field_id,
        other_cells=tuple((field_cell | dict(row.other_cells)).items()),
    )
