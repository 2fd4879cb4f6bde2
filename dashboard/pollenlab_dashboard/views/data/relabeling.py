"""The callback that corrects a label in an uploaded dataset."""

from pollenlab.catalog import DatasetSummary
from pollenlab.data import Grain
from pollenlab.text import format_names
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.session import get_lab


def relabel_grain(summary: DatasetSummary, grain: Grain, taxon: str | None) -> None:
    """Label `grain` and its duplicates as `taxon`, or exclude them if `taxon` is None."""
    with queue_errors():
        paths = get_lab().dataset_service.relabel_grain(summary.record.name, grain.path, taxon)
        outcome = f"labelled {taxon}" if taxon else "excluded"
        message = f"{grain.path.name} is now {outcome}."
        if duplicates := [summary.format_file_name(path) for path in paths if path != grain.path]:
            message += f" The same applies to its duplicates: {format_names(duplicates)}."
        queue_success(message)
