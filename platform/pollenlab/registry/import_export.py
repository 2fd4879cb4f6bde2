"""Move a model between registries. An export carries its run's scores, so it can be compared."""

import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pollenlab.errors import DamagedModelError
from pollenlab.registry.exported_run import ExportedRun
from pollenlab.registry.versions import find_version
from pollenlab.serving import (
    MEMBERS_DIRECTORY_NAME,
    MODEL_FILE_NAME,
    PYFUNC_PATH,
    REDACTED_FILE_NAMES,
    RUN_DIRECTORY_NAME,
    Model,
    load_model,
    read_model_file,
    write_model_file,
    write_redacted_model,
    write_runtime,
)
from pollenlab.system import stage_directory
from pollenlab.tracking import (
    ActiveRun,
    LineageParams,
    Project,
    RunTags,
    VersionRecord,
    load_predictions,
    log_predictions,
    log_saved_model,
    start_run,
)


@dataclass(frozen=True)
class ImportResult:
    """The version that holds an imported model.

    Attributes:
        new: False if the registry already had this model.
        mended: Whether the registry's copy was damaged, and has been replaced.
    """

    run_id: str
    version: int
    new: bool
    mended: bool = False


def export_model(
    project: Project | None, model: Model, output_directory: Path, include_images: bool
) -> None:
    """Write `model` with its members and scores, and no path, slide name or sample name.

    Args:
        project: The registry that has `model`, or None if `model` is itself an export.
        model: The model to export.
        output_directory: A new or empty directory.
        include_images: Whether to keep the thumbnails and reference images of training grains.

    Raises:
        PollenlabError: If `output_directory` is a file or is not empty.
    """

    def write_model_tree(model: Model, directory: Path) -> None:
        write_redacted_model(model, directory, include_images)
        for number, member in enumerate(model.members, start=1):
            write_model_tree(member, directory / MEMBERS_DIRECTORY_NAME / str(number))
        if project:
            record = project.get_run(model.metadata.run_id)
            predictions = load_predictions(project, record.run_id)
            ExportedRun.from_run(record, predictions).redact().write(directory)
        elif (model.directory / RUN_DIRECTORY_NAME).exists():
            ExportedRun.read(model.directory).redact().write(directory)

    with stage_directory(output_directory, last_entry=MODEL_FILE_NAME) as staging_directory:
        write_runtime(staging_directory, model)
        write_model_tree(model, staging_directory)


def import_model(project: Project, model: Model) -> ImportResult:
    """Register an exported model, after registering each of its members as a separate version.

    A model that the project already has is not registered again, and is repaired if damaged.

    Raises:
        PollenlabError: If the export's run files are missing or damaged.
    """
    exported_run = ExportedRun.read(model.directory)
    existing = _find_existing_version(project, exported_run.origin_run_id)
    if existing and _is_intact_model(project, existing.source):
        return ImportResult(existing.run_id, existing.version, new=False)
    member_versions = [import_model(project, member).version for member in model.members]
    member_uris = [find_version(project, version).source for version in member_versions]
    if existing:
        _repair_version(project, existing, model, member_uris)
        return ImportResult(existing.run_id, existing.version, new=False, mended=True)
    params = dict(exported_run.params)
    if member_versions:
        # The exported version numbers belong to the source registry.
        lineage = LineageParams(member_versions=member_versions, parent_version=member_versions[0])
        params |= {key: value for key, value in lineage.to_mlflow().items() if key in params}
    with start_run(project, exported_run.name, exported_run.tags) as run:
        run.log_batch(exported_run.metrics, params)
        log_predictions(run, exported_run.predictions)
        _log_imported_model(run, model, member_uris)
        return ImportResult(run.run_id, run.register_model(), new=True)


def _find_existing_version(project: Project, origin_run_id: str) -> VersionRecord | None:
    """Return the version that was trained as or imported from `origin_run_id`, or None."""
    if versions := project.store.list_versions(origin_run_id):
        return versions[0]
    return project.find_version_by_run_tag(RunTags.get_key("origin_run_id"), origin_run_id)


def _is_intact_model(project: Project, model_uri: str) -> bool:
    try:
        load_model(project.fetch_artifact(model_uri) / PYFUNC_PATH, project.fetch_artifact)
    except DamagedModelError:
        return False
    return True


def _repair_version(
    project: Project, version: VersionRecord, model: Model, member_uris: Sequence[str]
) -> None:
    local_directory = project.fetch_artifact(version.source)
    run = ActiveRun.from_run_id(project, version.run_id)
    _log_imported_model(run, model, member_uris, local_directory / PYFUNC_PATH)
    if local_directory.is_relative_to(project.workspace.cache_directory):
        shutil.rmtree(local_directory)


def _log_imported_model(
    run: ActiveRun, model: Model, member_uris: Sequence[str], damaged_directory: Path | None = None
) -> None:
    """Log `model`. A repair keeps the intact originals of the files that an export redacts."""
    file_names = [Path(name).name for name in read_model_file(model.directory).file_names]
    source_paths = {name: model.directory / name for name in file_names}
    for name in source_paths.keys() & REDACTED_FILE_NAMES:
        if damaged_directory and _is_intact_archive(damaged_directory / name):
            source_paths[name] = damaged_directory / name
    with TemporaryDirectory(prefix="pollenlab-") as temp_directory:
        for name, path in source_paths.items():
            shutil.copyfile(path, Path(temp_directory, name))
        metadata = replace(model.metadata, run_id=run.run_id, member_uris=tuple(member_uris))
        write_model_file(Path(temp_directory), model.classifier.kind, metadata, source_paths)
        log_saved_model(run, Path(temp_directory))


def _is_intact_archive(path: Path) -> bool:
    """Check a zip or npz file by its own checksums, because the model file may be damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except Exception:  # zipfile raises at least seven unrelated types for damaged input.
        return False
