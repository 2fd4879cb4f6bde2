"""Analyse, store and list honey samples."""

import dataclasses
import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pollenlab.errors import PollenlabError
from pollenlab.honey import (
    MAX_SHEET_BYTES,
    CountSheet,
    SheetMapping,
    read_count_sheet,
)
from pollenlab.lab.context import (
    ImageInputs,
    LabContext,
    ModelReference,
    PathLike,
    expand_path,
    list_image_inputs,
)
from pollenlab.lab.taxonomy_service import TaxonomyService
from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.honey import Assessment, NamingMode, Sample, SampleRepository, SampleSummary

_PROGRESS_INTERVAL = 50
"""The number of samples between two progress messages."""
_MAX_DERIVED_NAME_LENGTH = 150

_logger = logging.getLogger(__name__)


class SampleService:
    """Operations on the project's honey samples."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._taxonomy_service = TaxonomyService(context)

    def analyze_images(
        self,
        images: ImageInputs,
        model: ModelReference = "champion",
        *,
        fields: bool = False,
        sample: str | None = None,
        new: bool = False,
        um_per_px: float | None = None,
        details: Mapping[str, str] | None = None,
        measurements: Mapping[str, object] | None = None,
        rules: str | Sequence[str] | None = None,
        detector: ModelReference = "champion",
        use_boxes: PathLike | None = None,
    ) -> Assessment:
        """Classify, store and assess the images of one sample. See `Lab.honey`."""
        from pollenlab.data import check_scale
        from pollenlab.honey import (
            IngestionBuffer,
            classify_crops,
            classify_fields,
            parse_entries,
        )
        from pollenlab.serving import collect_image_sources

        # Invalid arguments must fail before anything is classified or stored.
        parse_entries(self._taxonomy_service.load_rules(), details, measurements, rules)
        check_scale(um_per_px)
        is_detector_requested = bool(use_boxes) or detector != "champion"
        if is_detector_requested and not fields:
            raise PollenlabError(
                "A detector and boxes apply to whole fields, not to crops.", parameter="fields"
            )
        inputs, volume_options = list_image_inputs(images), self._context.get_volume_options()
        sources, skipped = collect_image_sources(
            inputs, group_planes=not fields, volume_options=volume_options
        )
        name = _derive_sample_name(inputs) if sample is None else sample
        naming = _select_naming_mode(sample, new)
        loaded_model = self._context.load_model(model)
        with ExitStack() as stack:
            if loaded_model.version:
                # No sample refers to the version yet, so only this lock protects it from cleanup.
                stack.enter_context(self._context.get_workspace().acquire_activity_lock())
            buffer = IngestionBuffer(stack.enter_context(tempfile.TemporaryFile()), skipped=skipped)
            if fields:
                from pollenlab.lab.detector_service import DetectorService

                detector_service = DetectorService(self._context)
                box_source = detector_service.load_box_source(detector, use_boxes, sources)
                buffer.skipped += box_source.skipped
                buffer.detector = box_source.name
                buffer.is_detector_requested = is_detector_requested
                find_previous = partial(self.open_repository().find_previous_fields, name, naming)
                buffer.add_objects(
                    classify_fields(loaded_model, sources, um_per_px, box_source, find_previous)
                )
            else:
                buffer.add_objects(classify_crops(loaded_model, sources, volume_options, um_per_px))
            stored_sample, duplicates = self.open_repository().add_images(
                name, naming, buffer, loaded_model
            )
        stored_sample.describe(details, measurements, rules)
        return dataclasses.replace(
            stored_sample.assess(), duplicates=duplicates, skipped=buffer.skipped
        )

    def read_count_sheet(
        self,
        table: PathLike | tuple[str, bytes],
        *,
        columns: Mapping[str, str] | None = None,
        groups: str | None = None,
        ignore_rows: str | Sequence[int] = (),
        worksheet: str | None = None,
    ) -> CountSheet:
        """Read a count sheet without storing it. See `Lab.read_count_sheet`."""
        file_name, content = table if isinstance(table, tuple) else _read_sheet_file(table)
        mapping = SheetMapping(
            columns=columns or {}, groups=groups, ignore_rows=ignore_rows, worksheet=worksheet
        )
        active_rules = self._taxonomy_service.load_rules().active_rules.values()
        rule_taxa = {rule.taxon for rule in active_rules if rule.taxon}
        return read_count_sheet(
            content, file_name, self._taxonomy_service.load_taxa(), mapping, rule_taxa
        )

    def store_counts(
        self,
        table: PathLike | tuple[str, bytes] | CountSheet,
        *,
        sample: str | None = None,
        new: bool = False,
        replace: bool = False,
        details: Mapping[str, str] | None = None,
        measurements: Mapping[str, object] | None = None,
        rules: str | Sequence[str] | None = None,
    ) -> list[Assessment]:
        """Store and assess all samples of a count sheet, or none. See `Lab.honey_counts`."""
        from pollenlab.honey import parse_entries

        # Invalid arguments must fail before anything is stored.
        parse_entries(self._taxonomy_service.load_rules(), details, measurements, rules)
        sheet = table if isinstance(table, CountSheet) else self.read_count_sheet(table)
        if len(sheet.samples) > 1 and (sample or measurements):
            raise PollenlabError(
                f"{sheet.file} contains several samples ({format_names(list(sheet.samples))}), so "
                "one name or measurement cannot apply. Add measurements to each sample afterwards.",
                operation="sample",
            )
        counts_by_sample = {
            sample or name or Path(sheet.file).stem: counts
            for name, counts in sheet.samples.items()
        }
        stored_samples = self.open_repository().add_counts(
            counts_by_sample, _select_naming_mode(sample, new), replace
        )
        for stored_sample in stored_samples:
            stored_sample.describe(details, measurements, rules)
        assessments = []
        for stored_sample in stored_samples:
            assessments.append(stored_sample.assess(manual=True))
            if len(assessments) % _PROGRESS_INTERVAL == 0:
                _logger.info("Assessed %d of %d samples.", len(assessments), len(stored_samples))
        return assessments

    def list_samples(self, archived: bool = False) -> list[SampleSummary]:
        """Return the current samples, or else the `archived` ones, newest first."""
        return self.open_repository().list_samples(archived)

    def get_sample(self, name: str) -> Sample:
        """Return the stored sample `name`, or raise a `PollenlabError` if there is none."""
        return self.open_repository().get_sample(name)

    def open_repository(self) -> SampleRepository:
        """Return the project's sample repository. Its database is created by the first write."""
        from pollenlab.honey import SampleRepository

        return SampleRepository.open(
            self._context.get_workspace(), self._context.project_name, self._context.rules_directory
        )


def _read_sheet_file(table: PathLike) -> tuple[str, bytes]:
    path = expand_path(table)
    if not path.is_file():
        raise PollenlabError(f"{path} is not a file. Give a CSV or xlsx with taxon and count.")
    with path.open("rb") as stream:
        # The extra byte lets the reader detect a file over the limit.
        return str(path), stream.read(MAX_SHEET_BYTES + 1)


def _select_naming_mode(sample: str | None, must_be_new: bool) -> NamingMode:
    if sample is None:
        return "free"
    return "new" if must_be_new else "chosen"


def _derive_sample_name(inputs: Sequence[Path | tuple[str, bytes]]) -> str:
    """Return the name of the only input, or of the inputs' common parent directory."""
    paths = [item.resolve() for item in inputs if isinstance(item, Path)]
    common_path = Path(os.path.commonpath(paths)) if paths else Path()
    name = common_path.stem if common_path.is_file() else common_path.name
    return name[:_MAX_DERIVED_NAME_LENGTH].strip() or "sample"
