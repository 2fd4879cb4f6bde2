"""Train, compare, promote and load grain detectors."""

import io
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.detectors import (
    BUILT_IN_NAME,
    BUILT_IN_VERSION,
    BoxedField,
    BoxedFieldSet,
    format_detector_version,
    get_registry_name,
    read_boxed_fields,
    score_detector,
)
from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile, read_image
from pollenlab.lab.context import LabContext, ModelReference, PathLike, expand_path
from pollenlab.registry import find_local_version, may_have_alias
from pollenlab.segmentation import (
    SETTINGS_FILE_NAME,
    BoxSource,
    DetectorScore,
    GrainDetector,
    ImportedBoxes,
    Source,
    load_pretrained_detector,
)
from pollenlab.system import stage_directory
from pollenlab.text import format_names

if TYPE_CHECKING:
    from pollenlab.detectors import (
        DetectorCheck,
        DetectorProject,
        DetectorPromotion,
        DetectorTraining,
        DetectorVersion,
    )
    from pollenlab.honey import CorrectedField
    from pollenlab.registry import ExpectedChampion, PromotionEvent

MAX_STEP_COUNT = 100_000

_CHAMPION = "champion"
_VERSION_PATTERN = rf"{_CHAMPION}|{BUILT_IN_NAME}|v?\d+"


@dataclass(frozen=True)
class DetectorEvaluation:
    """The score of the detector of the name `detector`, and the files that were left out."""

    detector: str
    score: DetectorScore
    skipped: list[SkippedFile]


class DetectorService:
    """Operations on the project's detectors. Loading one from a local store needs no MLflow."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._registry_name = get_registry_name(context.project_name)

    def load_box_source(
        self, detector: ModelReference, box_file: PathLike | None, sources: Sequence[Source]
    ) -> BoxSource:
        """Return the boxes that `box_file` gives for the sources or, without one, `detector`."""
        if not box_file:
            return self.load_detector(detector)
        if detector != _CHAMPION:
            raise PollenlabError(
                "Give either a detector or the boxes to use, not both.", parameter="detector"
            )
        boxes = ImportedBoxes.read(expand_path(box_file), [name for name, _ in sources])
        return BoxSource.from_imported_boxes(boxes.drop_other_images(sources))

    def load_detector(self, reference: ModelReference = _CHAMPION) -> BoxSource:
        """Load a version, "champion", "built-in", or the detector in a directory."""
        # A directory named "champion" or "3" must not take precedence over the registry.
        if not isinstance(reference, int) and not re.fullmatch(_VERSION_PATTERN, str(reference)):
            if not ((directory := expand_path(reference)) / SETTINGS_FILE_NAME).is_file():
                raise PollenlabError(
                    f"'{reference}' is not a version, '{BUILT_IN_NAME}' or a detector's directory.",
                    parameter="detector",
                )
            title = f"directory {directory.resolve().name}"
            return BoxSource.from_detector(GrainDetector.load(directory), title)
        detector, version = self._load_version(str(reference))
        return BoxSource.from_detector(detector, format_detector_version(version))

    def train_detector(
        self,
        data: PathLike | None,
        detector: int | str,
        samples: Sequence[str],
        steps: int | None,
    ) -> DetectorTraining:
        """Fine-tune and register a detector. See `Lab.train_detector`."""
        if steps is not None and not 1 <= steps <= MAX_STEP_COUNT:
            raise PollenlabError(
                f"steps must be from 1 to {MAX_STEP_COUNT}, not {steps}.", parameter="steps"
            )
        field_set = read_boxed_fields(expand_path(data)) if data else BoxedFieldSet()
        corrected_fields = self._list_corrected_fields(samples) if samples or not data else []
        fields = [*field_set.fields, *corrected_fields]
        names = [expand_path(data).resolve().name, *samples] if data else samples

        from pollenlab.detectors import train_detector

        project = self._open_project(create=True)
        return train_detector(
            project,
            BoxedFieldSet(fields, field_set.skipped, field_set.notes),
            source=format_names(names) or "reviewed fields",
            base_version=project.resolve_version(detector),
            step_count=steps,
        )

    def evaluate_detector(self, data: PathLike, detector: ModelReference) -> DetectorEvaluation:
        """Score `detector` on every field of the box file `data`."""
        source, field_set = self.load_detector(detector), read_boxed_fields(expand_path(data))
        score = score_detector(source.detector, field_set.fields)
        return DetectorEvaluation(source.name, score, list(field_set.skipped))

    def export_detector(self, output_directory: PathLike, detector: ModelReference) -> Path:
        """Copy the graph and the settings of `detector`, and none of its fields."""
        source_directory = self.load_detector(detector).detector.directory
        destination = expand_path(output_directory)
        with stage_directory(destination, last_entry=SETTINGS_FILE_NAME) as directory:
            for file in source_directory.glob(f"{Path(SETTINGS_FILE_NAME).stem}.*"):
                shutil.copyfile(file, directory / file.name)
        return destination

    def list_versions(self) -> list[DetectorVersion]:
        """Return the registered detectors, newest first."""
        project = self._find_project()
        return project.list_versions() if project else []

    def check_promotion(self, version: int | str) -> DetectorCheck:
        """Compare `version` with the champion."""
        from pollenlab.detectors import check_detector

        project = self._open_project()
        return check_detector(project, project.resolve_version(version))

    def promote_version(
        self,
        version: int | str,
        reason: str = "",
        expected: ExpectedChampion = "any",
        user: str = "",
    ) -> DetectorPromotion:
        """Make `version` the champion. The arguments are those of `RegistryService`."""
        from pollenlab.detectors import DetectorPromotion, check_detector
        from pollenlab.registry import replace_champion

        project = self._open_project()
        number, check_version = project.resolve_version(version), partial(check_detector, project)
        event, check = replace_champion(project, number, check_version, reason, expected, user)
        return DetectorPromotion(
            **vars(event),
            comparison=check.comparison if check else None,
            overruled=check.objection if check else None,
        )

    def roll_back_champion(
        self,
        reason: str = "",
        expected: ExpectedChampion = "any",
        user: str = "",
        target: int | None = None,
    ) -> PromotionEvent:
        """Restore the previous champion. The arguments are those of `RegistryService`."""
        from pollenlab.registry import roll_back_champion

        try:
            return roll_back_champion(self._open_project(), reason, expected, user, target)
        except PollenlabError as error:
            if error.operation == "promote":
                error.operation = "promote_detector"
            raise

    def get_rollback_target(self) -> int | None:
        """Return the version that a rollback would restore, if any."""
        from pollenlab.registry import find_rollback_version

        if not (project := self._find_project()):
            return None
        return find_rollback_version(project, self.list_promotions(), project.get_champion())

    def list_promotions(self) -> list[PromotionEvent]:
        """Return every promotion and rollback of a detector, oldest first."""
        from pollenlab.registry import load_promotion_history

        project = self._find_project()
        return load_promotion_history(project) if project else []

    def _list_corrected_fields(self, sample_names: Sequence[str]) -> list[BoxedField]:
        """Return the corrected fields of the named samples or, without names, of all samples."""
        from pollenlab.honey import SampleRepository

        context = self._context
        repository = SampleRepository.open(
            context.get_workspace(), context.project_name, context.rules_directory
        )
        names = sample_names or [sample.name for sample in repository.list_samples()]
        fields = [
            _convert_corrected_field(field, name)
            for name in names
            for field in repository.list_corrected_fields(name)
        ]
        if not fields:
            raise PollenlabError(
                f"No whole field of {format_names(sample_names) or 'any sample'} has been "
                "reviewed. Review some fields, or give a box file."
            )
        return fields

    def _load_version(self, reference: str) -> tuple[GrainDetector, int]:
        workspace, name = self._context.get_workspace(), self._registry_name
        if reference not in (BUILT_IN_NAME, str(BUILT_IN_VERSION)):
            if local_version := find_local_version(workspace, name, reference):
                directory, version = local_version
                return GrainDetector.load(directory), version
            is_required = reference != _CHAMPION
            if is_required or may_have_alias(workspace, name, _CHAMPION):
                project = self._open_project() if is_required else self._find_project()
                if project:
                    version = project.resolve_version(reference)
                    return project.load_detector(version), version
        return load_pretrained_detector(), BUILT_IN_VERSION

    def _find_project(self, create: bool = False) -> DetectorProject | None:
        workspace = self._context.get_workspace()
        if not workspace.has_store and not create:
            return None

        from pollenlab.detectors import DetectorProject

        return DetectorProject.open(workspace, self._registry_name, create)

    def _open_project(self, create: bool = False) -> DetectorProject:
        if project := self._find_project(create):
            return project
        raise PollenlabError(
            f"The project '{self._context.project_name}' of {self._context.workspace_directory} "
            "has only the built-in detector.",
            operation="train_detector",
        )


def _convert_corrected_field(field: CorrectedField, sample_name: str) -> BoxedField:
    """Unreviewed detections stay grains, so that answers about debris cannot remove pollen."""
    size = Image.open(io.BytesIO(field.jpeg)).size

    def convert_boxes(boxes: Sequence[Sequence[int]]) -> FloatArray:
        scaled = np.reshape(boxes, (-1, 4)) * size[0] / field.width
        return np.concatenate([scaled[:, :2], scaled[:, :2] + scaled[:, 2:]], axis=1)

    return BoxedField(
        digest=field.digest,
        slide=sample_name,
        size=size,
        read_image=partial(read_image, field.jpeg),
        grain_boxes=convert_boxes([*field.grain_boxes, *field.unreviewed_boxes]),
        debris_boxes=convert_boxes(field.debris_boxes),
        is_complete=field.is_checked,
    )
