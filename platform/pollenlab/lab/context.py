"""The state that all services of a `Lab` share: workspace, project, stack options, model cache."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pollenlab.errors import PollenlabError

if TYPE_CHECKING:
    from pollenlab.catalog import DatasetCatalog, DatasetRecord
    from pollenlab.data import Dataset, VolumeOptions
    from pollenlab.io import ValueRange
    from pollenlab.serving import Model
    from pollenlab.storage import Workspace
    from pollenlab.tracking import Project

PathLike = str | os.PathLike[str]
ImageInputs = PathLike | Iterable[PathLike | tuple[str, bytes]]
"""Files, directories to search, or pairs of a name and the bytes of an image file."""
ModelReference = int | PathLike
"""A version number, an alias, or the directory of an exported model."""
RunReference = int | str
"""A run's ID, or the number or alias of its version."""

_DEFAULT_WORKSPACE = "mlruns"
_PROJECT_NAME_PATTERN = r"\w([\w .-]{0,98}\w)?"
_VERSION_PATTERN = r"champion|v?\d+"


class LabContext:
    """One project in one workspace. The arguments are those of `Lab`.

    Attributes:
        workspace_directory: The absolute path of the workspace.
        project_name: The project.
        axes: The axis order that overrides the metadata of stacks, if any.
        voxel_size: The voxel size that overrides the metadata of stacks, if any.
    """

    def __init__(
        self,
        workspace: PathLike | None,
        project: str,
        *,
        axes: str | None = None,
        voxel_size: str | Sequence[float] | None = None,
    ) -> None:
        if not re.fullmatch(_PROJECT_NAME_PATTERN, project):
            raise PollenlabError(
                f"'{project}' is not a valid project name. Use up to 100 letters and digits, "
                "with spaces, dots, hyphens or underscores between them.",
                parameter="project",
            )
        workspace = workspace or os.environ.get("POLLENLAB_WORKSPACE") or _DEFAULT_WORKSPACE
        self.workspace_directory = expand_path(workspace).resolve()
        self.project_name = project
        self.axes = axes
        self.voxel_size = voxel_size
        self._cached_model: Model | None = None

    @property
    def rules_directory(self) -> Path:
        """The directory of the laboratory's own rules and taxa."""
        return self.workspace_directory / "rules"

    def get_workspace(self) -> Workspace:
        """Return the workspace, without creating it."""
        from pollenlab.storage import Workspace

        return Workspace.from_directory(self.workspace_directory)

    def get_catalog(self) -> DatasetCatalog:
        """Return the project's list of datasets."""
        from pollenlab.catalog import DatasetCatalog

        return DatasetCatalog(self.workspace_directory, self.project_name)

    def find_project(self, create: bool = False) -> Project | None:
        """Return the MLflow project, or None if it does not exist and `create` is false."""
        workspace = self.get_workspace()
        if not workspace.has_store and not create:
            return None

        from pollenlab.tracking import Project

        return Project.open(workspace, self.project_name, create)

    def open_project(self, create: bool = False) -> Project:
        """Return the MLflow project.

        Raises:
            PollenlabError: It does not exist, and `create` is false.
        """
        if project := self.find_project(create):
            return project
        raise PollenlabError(
            f"There is no model yet in the project '{self.project_name}' of "
            f"{self.workspace_directory}. Train and promote one, or check the workspace path.",
            parameter="workspace",
            operation="train",
        )

    def close_stale_runs(self) -> None:
        """Mark each running run whose process has exited as interrupted."""
        if project := self.find_project():
            from pollenlab.tracking import terminate_stale_runs

            terminate_stale_runs(project)

    def get_volume_options(self) -> VolumeOptions:
        """Return `axes` and `voxel_size` in parsed form."""
        from pollenlab.data import VolumeOptions

        return VolumeOptions.parse(self.axes, self.voxel_size)

    def copy_for_dataset(self, record: DatasetRecord) -> LabContext:
        """Return a context that reads stacks with the axes and voxel size stored in `record`."""
        return LabContext(
            self.workspace_directory,
            self.project_name,
            axes=record.axes,
            voxel_size=record.voxel_size,
        )

    def load_dataset(self, data: PathLike, preferred_ranges: Sequence[ValueRange] = ()) -> Dataset:
        """Load a labelled dataset. `preferred_ranges` scale images of more than 8 bits."""
        from pollenlab.data import load_dataset

        return load_dataset(expand_path(data), self.get_volume_options(), preferred_ranges)

    def load_grain_dataset(
        self, data: PathLike, preferred_ranges: Sequence[ValueRange] = ()
    ) -> Dataset:
        """Call `load_dataset`, and raise a `PollenlabError` if the images are whole fields."""
        from pollenlab.data import check_single_grains

        dataset = self.load_dataset(data, preferred_ranges)
        check_single_grains(dataset)
        return dataset

    def load_model(self, reference: ModelReference = "champion") -> Model:
        """Load a model. The registered version that was loaded last is cached."""
        from pollenlab.serving import load_model

        directory, version = self.locate_model(reference)
        model = self._cached_model
        # An export is always read again, because its directory may have been replaced.
        if (
            model is None
            or version is None
            or (model.directory, model.version) != (directory, version)
        ):
            model = load_model(directory, self._fetch_artifact, version)
            self._cached_model = model
        return model

    def locate_model(self, reference: ModelReference) -> tuple[Path, int | None]:
        """Return a model's local directory, and its version number unless it is an export."""
        from pollenlab.serving import find_model_directory

        # A directory named "champion" or "3" must not take precedence over the registry.
        is_version = isinstance(reference, str) and re.fullmatch(_VERSION_PATTERN, reference)
        if not isinstance(reference, int) and not is_version:
            path = expand_path(reference)
            if directory := find_model_directory(path):
                return directory, None
            if path.exists() or len(path.parts) > 1:
                raise PollenlabError(f"{path} is not a model directory.", operation="export")
        return self._locate_version(str(reference))

    def _locate_version(self, reference: str) -> tuple[Path, int]:
        from pollenlab.registry import find_local_version
        from pollenlab.serving import PYFUNC_PATH

        # This lookup avoids importing MLflow.
        if local_version := find_local_version(self.get_workspace(), self.project_name, reference):
            artifact_directory, number = local_version
            return artifact_directory / PYFUNC_PATH, number

        from pollenlab.registry import find_version

        project = self.open_project()
        version = find_version(project, reference)
        return project.fetch_artifact(version.source) / PYFUNC_PATH, version.version

    def _fetch_artifact(self, uri: str) -> Path:
        from pollenlab.mlflow_plugin import resolve_workspace_artifact_path

        is_local = not self.get_workspace().server_uri
        if is_local and (path := resolve_workspace_artifact_path(uri, self.workspace_directory)):
            return path
        return self.open_project().fetch_artifact(uri)


def expand_path(path: PathLike) -> Path:
    """Return `path` as a `Path`, with a leading ~ expanded."""
    return Path(path).expanduser()


def list_image_inputs(images: ImageInputs) -> list[Path | tuple[str, bytes]]:
    """Return `images` as a list of paths and of pairs of a name and bytes."""
    items = [images] if isinstance(images, str | os.PathLike) else images
    return [item if isinstance(item, tuple) else expand_path(item) for item in items]
