"""Build libraries from reference slides, and review their outliers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from pollenlab.array_types import FloatArray
from pollenlab.catalog import (
    MIN_GRAIN_COUNT,
    CropState,
    Library,
    TaxonSummary,
    UploadedFile,
    detect_crops,
    find_record,
    find_unused_path,
    generate_dataset_name,
    hash_upload,
    read_reference_fields,
    screen_crops,
    summarize_taxa,
    update_library,
)
from pollenlab.data import Dataset, Grain, SplitAssignments, check_scale, split_dataset
from pollenlab.errors import PollenlabError
from pollenlab.io import TEMP_DIRECTORY_PREFIX, SkippedFile, extract_zip
from pollenlab.lab.context import LabContext, ModelReference, PathLike, expand_path
from pollenlab.lab.dataset_service import DatasetService
from pollenlab.lab.detector_service import DetectorService
from pollenlab.lab.training_service import TrainingService
from pollenlab.recipes import Recipe, Settings, TrainingContext, find_recipe
from pollenlab.system import map_batches, stage_directory
from pollenlab.text import casefold_name, format_names, validate_name

if TYPE_CHECKING:
    from pollenlab.training import TrainingRun

_UPLOAD_HASH_LENGTH = 12


@dataclass(frozen=True, kw_only=True)
class LibraryResult:
    """A library that was built or updated.

    Attributes:
        name: The name of its dataset.
        path: Its directory, which `train` accepts. The crops that were set aside are in the
            subdirectory `review`.
        taxa: The counts of each class.
        notes: How the slides were read, and which taxa have too few grains.
        skipped: The files that were not used.
        run: The model that was trained on it, if any.
    """

    name: str
    path: Path
    taxa: list[TaxonSummary]
    notes: list[str]
    skipped: list[SkippedFile]
    run: TrainingRun | None


class LibraryService:
    """Operations on the project's libraries, which are datasets in the workspace."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._catalog = context.get_catalog()

    def build_library(
        self,
        data: PathLike,
        name: str | None,
        recipe: str | None,
        settings: Mapping[str, object] | None,
        *,
        um_per_px: float | None,
        detector: ModelReference,
        train: bool,
    ) -> LibraryResult:
        """Detect, label, screen and train. See `Lab.build_library`."""
        check_scale(um_per_px)
        name = None if name is None else validate_name(name)
        selected_recipe = find_recipe(recipe, 2)
        parsed_settings = selected_recipe.parse_settings(settings or {})
        source = expand_path(data).resolve()
        fields = read_reference_fields(source)
        box_source = DetectorService(self._context).load_detector(detector)
        parsed_settings.fetch_requirements()
        workspace = self._context.get_workspace()
        with self._catalog.get_lock("library-build"):
            name, library = self._select_library(source, name)
            cache_directory = workspace.cache_directory / "reference-fields"
            detected = detect_crops(fields, box_source, um_per_px, cache_directory)
            embed_dataset = partial(self.embed_dataset, selected_recipe, parsed_settings)
            reasons = screen_crops(library, detected, embed_dataset)
            with self._catalog.get_lock("library-review"):
                crops = update_library(library, name, source, detected, reasons)
            DatasetService(self._context).record_dataset(library.directory, name)
        taxa = summarize_taxa(crops, [file.taxon for file in fields.files])
        notes = detected.notes
        if small_taxa := [row.taxon for row in taxa if row.grains < MIN_GRAIN_COUNT]:
            notes.append(
                f"Not trained on, with fewer than {MIN_GRAIN_COUNT} grains: "
                f"{format_names(small_taxa)}. Add fields, or restore crops that were set aside."
            )
        run = None
        if train:
            run = TrainingService(self._context).train_model(library.directory, recipe, settings)
        return LibraryResult(
            name=name,
            path=library.directory,
            taxa=taxa,
            notes=notes,
            skipped=detected.skipped,
            run=run,
        )

    def set_crop_state(self, dataset: str, file_names: Collection[str], state: CropState) -> None:
        """Restore the crops `file_names` of the library `dataset`, exclude them or set them aside.

        Raises:
            PollenlabError: `dataset` is not a library, or lacks one of the crops.
        """
        if not (library := Library.find(self._catalog.get_record(dataset).path)):
            raise PollenlabError(f"The dataset '{dataset}' was not built from reference slides.")
        with self._catalog.get_lock("library-review"):
            library.set_state(file_names, state)

    def store_uploaded_fields(self, archive: UploadedFile) -> Path:
        """Extract a zip `archive` of reference fields in the workspace, and return its directory.

        Raises:
            PollenlabError: The archive or its layout is invalid. Nothing is stored.
        """
        archive_name, content = archive
        digest = hash_upload([archive])[:_UPLOAD_HASH_LENGTH]
        directory = self._catalog.directory / "fields" / digest
        with self._catalog.get_lock("uploads"):
            if directory.exists():
                return directory
            with stage_directory(directory) as staging_directory:
                extract_zip(archive_name, content, staging_directory)
                try:
                    files = read_reference_fields(staging_directory).files
                except PollenlabError as error:
                    message = str(error).replace(str(staging_directory), archive_name)
                    raise PollenlabError(message) from error
                if not all(file.path.resolve().is_relative_to(staging_directory) for file in files):
                    raise PollenlabError(f"A table in {archive_name} refers to files outside it.")
        return directory

    def _select_library(self, source: Path, name: str | None) -> tuple[str, Library]:
        """Return the library called `name` or, without a name, that of `source`, or a new one."""
        root_directory, records = (
            self._catalog.directory / "libraries",
            self._catalog.list_records(),
        )
        for library in filter(None, map(Library.find, sorted(root_directory.glob("*")))):
            document = library.read_document()
            if name and casefold_name(name) == casefold_name(document.name):
                return document.name, library
            if not name and document.source == str(source):
                return document.name, library
        if name and find_record(records, name):
            raise PollenlabError(
                f"The dataset '{name}' was not built from reference slides. Choose another name.",
                parameter="name",
            )
        name = name or generate_dataset_name(source, records)
        return name, Library(find_unused_path(root_directory, name))

    def embed_dataset(self, recipe: Recipe, settings: Settings, dataset: Dataset) -> FloatArray:
        """Return the embeddings of an untracked fit, whose cached features training reuses."""
        if recipe.requires_subprocess:  # It would train a network, for hours on a CPU.
            recipe = find_recipe(None, 2)
            settings = recipe.parse_settings({})
        with TemporaryDirectory(prefix=TEMP_DIRECTORY_PREFIX) as temp_directory:
            context = TrainingContext(
                recipe_name=recipe.name,
                split=split_dataset(dataset, SplitAssignments()),
                cache_directory=self._context.get_workspace().cache_directory,
                temp_directory=Path(temp_directory),
                checkpoint_directory=Path(temp_directory, "checkpoints"),
            )
            trained = recipe.build_model(context, settings)
            if trained.embeddings is not None:
                return np.asarray(trained.embeddings[0], np.float32)

            def embed_batch(grains: Sequence[Grain]) -> FloatArray:
                return trained.classifier.classify([g.read_image() for g in grains]).embeddings

            return np.concatenate(list(map_batches(embed_batch, dataset.grains, "Embedding")))
