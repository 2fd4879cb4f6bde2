"""Add, upload, edit and inspect datasets."""

from collections.abc import Collection, Sequence
from pathlib import Path

from pollenlab.catalog import (
    DatasetRecord,
    DatasetSummary,
    LabelCorrection,
    UploadedFile,
    exclude_files,
    find_record,
    find_unused_path,
    format_table,
    hash_upload,
    is_repeated_upload,
    read_corrections,
    record_correction,
    record_upload,
    relabel_grain,
    store_uploads,
    undo_correction,
    write_table,
)
from pollenlab.data import Dataset, Inspection, check_single_grains, inspect_dataset, read_manifest
from pollenlab.errors import PollenlabError
from pollenlab.io import resolve_user_path
from pollenlab.lab.context import LabContext, PathLike, expand_path
from pollenlab.text import validate_name


class DatasetService:
    """Operations on the project's datasets."""

    def __init__(self, context: LabContext) -> None:
        self._context = context

    def list_datasets(self) -> list[DatasetRecord]:
        """Return the datasets that were added or trained on, newest first."""
        return self._context.get_catalog().list_records()

    def add_dataset(
        self, path: PathLike, name: str | None = None, *, simulated: bool = False
    ) -> DatasetRecord:
        """Validate the dataset at `path` and list it, without copying it.

        Models that are trained on a `simulated` dataset are marked as simulated.
        """
        resolved_path = resolve_user_path(path)
        read_manifest(resolved_path, self._context.get_volume_options())
        return self.record_dataset(resolved_path, name, simulated=simulated)

    def record_dataset(
        self,
        path: PathLike,
        name: str | None = None,
        *,
        version: str | None = None,
        uploaded: bool = False,
        simulated: bool = False,
    ) -> DatasetRecord:
        """Add or update the catalogue record of `path`, with the context's stack options."""
        return self._context.get_catalog().upsert_record(
            expand_path(path).resolve(),
            name,
            version=version,
            uploaded=uploaded,
            simulated=simulated,
            axes=self._context.axes,
            voxel_size=self._context.voxel_size,
        )

    def upload_dataset(
        self,
        name: str,
        files: Sequence[UploadedFile],
        taxon: str = "",
        slide: str = "",
        *,
        append: bool = False,
    ) -> DatasetRecord:
        """Store archives or images in the workspace. See `Lab.upload_dataset`."""
        name = validate_name(name)
        label = validate_name(taxon, "taxon") if taxon.strip() else None
        slide_name = validate_name(slide, "slide") if slide.strip() else None
        context, catalog = self._context, self._context.get_catalog()
        stack_options = context.axes, context.voxel_size
        digest = hash_upload(files, label, slide_name, stack_options)
        with catalog.get_lock("uploads"):
            record = (
                catalog.get_record(name) if append else find_record(catalog.list_records(), name)
            )
            if record is None:
                directory = find_unused_path(catalog.directory / "files", name)
            else:
                name, directory = record.name, _get_upload_directory(record)
                if is_repeated_upload(directory, digest):
                    return record
                if not append:
                    raise PollenlabError(
                        f"There is a dataset called '{name}' already, so nothing was stored. "
                        "Use another name, or append to the existing dataset.",
                        parameter="append",
                    )
                if not any(stack_options):
                    context = context.copy_for_dataset(record)
                label = self._match_label(label, record) if label else None
            store_uploads(directory, files, label, slide_name, context.get_volume_options())
            record_upload(directory, digest)
            return self.record_dataset(directory, name, uploaded=True)

    def relabel_grain(self, dataset: str, file: PathLike, taxon: str | None) -> list[Path]:
        """Change the label of `file` and of its duplicates, in an uploaded dataset.

        Args:
            dataset: The dataset's name.
            file: An image of the dataset, absolute or relative to its directory.
            taxon: The new label. None excludes the image.

        Returns:
            All affected files.
        """
        catalog = self._context.get_catalog()
        record = catalog.get_record(dataset)
        directory = _get_upload_directory(record)
        label = None if taxon is None else validate_name(taxon, "taxon")
        volume_options = self._context.copy_for_dataset(record).get_volume_options()
        with catalog.get_lock("uploads"), record_correction(directory, volume_options):
            return relabel_grain(directory, directory / file, label, volume_options)

    def exclude_files(
        self, dataset: str, files: Collection[Path], kept_files: Collection[Path] = ()
    ) -> DatasetRecord:
        """Exclude `files` from a dataset, such as all but one of a group of duplicates.

        A dataset that is read in place is never changed. It gets an editable table in the
        workspace, which refers to its files and is listed as "NAME (edited)".

        Args:
            dataset: The dataset's name.
            files: Absolute paths of its images.
            kept_files: Images that stay, even if they are in `files`. If one has been excluded in
                the meantime, nothing is changed.

        Returns:
            The record of the dataset that was changed.
        """
        catalog = self._context.get_catalog()
        record = catalog.get_record(dataset)
        context = self._context.copy_for_dataset(record)
        with catalog.get_lock("uploads"):
            if not record.uploaded:
                record = DatasetService(context)._ensure_editable_table(record)
            volume_options = context.get_volume_options()
            with record_correction(record.path, volume_options):
                exclude_files(record.path, files, kept_files, volume_options)
        return record

    def list_corrections(self, dataset: str) -> list[LabelCorrection]:
        """Return the relabellings and exclusions of an uploaded dataset, oldest first."""
        record = self._context.get_catalog().get_record(dataset)
        return read_corrections(_get_upload_directory(record))

    def undo_correction(self, dataset: str, number: int) -> None:
        """Take back correction `number` of `list_corrections`, counted from 1."""
        catalog = self._context.get_catalog()
        record = catalog.get_record(dataset)
        volume_options = self._context.copy_for_dataset(record).get_volume_options()
        with catalog.get_lock("uploads"):
            undo_correction(_get_upload_directory(record), number, volume_options)

    def _match_label(self, taxon: str, record: DatasetRecord) -> str:
        """Return the class of the dataset that the typed `taxon` means, or else `taxon`."""
        from pollenlab.lab.taxonomy_service import TaxonomyService

        volume_options = self._context.copy_for_dataset(record).get_volume_options()
        entries = read_manifest(record.path, volume_options).entries
        classes = dict.fromkeys(entry.label for entry in entries)
        return TaxonomyService(self._context).find_matching_name(taxon, classes).name

    def _ensure_editable_table(self, source: DatasetRecord) -> DatasetRecord:
        catalog, name = self._context.get_catalog(), f"{source.name} (edited)"
        if record := find_record(catalog.list_records(), name):
            _get_upload_directory(record)
            return record
        directory = find_unused_path(catalog.directory / "files", name)
        entries = read_manifest(source.path, self._context.get_volume_options()).entries
        table = format_table(directory, entries)
        directory.mkdir(parents=True)
        write_table(directory, table)
        return self.record_dataset(directory, name, uploaded=True, simulated=source.simulated)

    def remove_dataset(self, dataset: str | DatasetRecord) -> None:
        """Remove a dataset from the list, by name or by record. Its files and runs are kept.

        A record is matched by its path, and one that is no longer listed is ignored.
        """
        catalog = self._context.get_catalog()
        record = catalog.get_record(dataset) if isinstance(dataset, str) else dataset
        catalog.remove_record(record.path)

    def inspect_dataset(self, data: PathLike) -> Inspection:
        """Return the counts, problems and split of the dataset at `data`."""
        return self._inspect_loaded_dataset(self._context.load_dataset(data))

    def load_summary(self, name: str) -> DatasetSummary:
        """Load and inspect the listed dataset `name`. This decodes every image."""
        record = self._context.get_catalog().get_record(name)
        dataset = self._context.copy_for_dataset(record).load_dataset(record.path)
        return DatasetSummary(record, dataset, self._inspect_loaded_dataset(dataset))

    def _inspect_loaded_dataset(self, dataset: Dataset) -> Inspection:
        from pollenlab.tracking import resolve_split

        project = self._context.find_project()
        try:
            check_single_grains(dataset)
            return inspect_dataset(
                dataset, resolve_split(project, dataset.deduplicate_grains()), None
            )
        except PollenlabError as error:
            return inspect_dataset(dataset, None, str(error))


def _get_upload_directory(record: DatasetRecord) -> Path:
    if not record.uploaded:
        raise PollenlabError(
            f"The dataset '{record.name}' is read from {record.path}, which pollenlab never "
            "changes. Change the files there, or upload under another name."
        )
    return record.path
