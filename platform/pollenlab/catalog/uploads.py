"""Store uploaded datasets in the workspace. Labels are kept in a table, so any text is valid."""

import hashlib
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from pollenlab.catalog.upload_labels import TABLE_NAME, format_table, write_table
from pollenlab.data import ManifestEntry, VolumeOptions, group_plane_files, read_manifest
from pollenlab.errors import PollenlabError
from pollenlab.io import (
    TEMP_DIRECTORY_PREFIX,
    extract_zip,
    find_images,
    get_natural_sort_key,
    make_no_images_error,
)
from pollenlab.system import create_staging_directory, read_json, replace_path, write_json
from pollenlab.text import generate_numbered_names, sanitize_file_name

UploadedFile = tuple[str, bytes]
"""An unsanitised file name from a browser, and the file's content."""

_LAST_UPLOAD_FILE_NAME = ".last-upload.json"
_MAX_IN_MEMORY_BYTES = 2 * 10**9


def expand_zip_uploads(uploads: Sequence[UploadedFile]) -> list[UploadedFile]:
    """Return `uploads` in natural order, with each zip archive replaced by its images.

    Raises:
        PollenlabError: An archive is invalid or too large, or contains no images.
    """
    files = [upload for upload in uploads if not _is_zip(upload[0])]
    for name, content in uploads:
        if _is_zip(name):
            files += _read_zip_images(name, content)
    return sorted(files, key=lambda upload: get_natural_sort_key(upload[0]))


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _read_zip_images(archive_name: str, content: bytes) -> list[UploadedFile]:
    with tempfile.TemporaryDirectory(prefix=TEMP_DIRECTORY_PREFIX) as temp_directory:
        directory = Path(temp_directory)
        extract_zip(archive_name, content, directory, _MAX_IN_MEMORY_BYTES)
        try:
            images, unsupported_files = find_images([directory])
        except PollenlabError as error:
            raise make_no_images_error(Path(archive_name)) from error
        # Unsupported files are included, so that the caller reports them as skipped.
        paths = [*images, *(Path(skipped.file) for skipped in unsupported_files)]
        return [(path.relative_to(directory).as_posix(), path.read_bytes()) for path in paths]


def store_uploads(
    directory: Path,
    uploads: Sequence[UploadedFile],
    taxon: str | None,
    slide: str | None,
    volume_options: VolumeOptions,
) -> None:
    """Create the dataset in `directory`, or add to it.

    Args:
        directory: The dataset's directory in the workspace.
        uploads: Zip archives, images and tables.
        taxon: The label of every image. If None, each archive is read as a dataset, and the
            remaining files as another.
        slide: The slide of every image, which overrides that of a labels table.
        volume_options: The options for reading stacks.

    Raises:
        PollenlabError: `uploads` is empty, or one of them is invalid. Nothing is changed.
    """
    if not uploads:
        raise PollenlabError("The upload is empty. Select a zip archive or images.")
    with create_staging_directory(directory.parent) as staging_directory:
        staging_path = staging_directory / "new"
        staging_path.mkdir()
        entries_by_source = {
            source: _read_staged_entries(source, display_name, taxon, volume_options)
            for display_name, source in _stage_uploads(uploads, staging_path)
        }
        if len(entries_by_source) == 1 and not (taxon or slide or directory.exists()):
            # Stored unchanged, which preserves any box annotations or explicit split.
            replace_path(next(iter(entries_by_source)), directory)
            return
        old_entries = read_manifest(directory, volume_options).entries if directory.exists() else []
        batch_directory = directory / f"added-{uuid.uuid4().hex[:8]}"
        new_entries = [
            replace(
                entry,
                path=batch_directory / entry.path.relative_to(staging_path),
                slide=slide or entry.slide,
            )
            for entries in entries_by_source.values()
            for entry in entries
        ]
        table = format_table(directory, [*old_entries, *new_entries])
        if old_entries and not (directory / TABLE_NAME).exists():
            # Without a table, `batch_directory` would be read as a class after an interruption.
            write_table(directory, format_table(directory, old_entries))
        directory.mkdir(exist_ok=True)
        replace_path(staging_path, batch_directory)
    write_table(directory, table)


def hash_upload(uploads: Sequence[UploadedFile], *options: object) -> str:
    """Return a digest of the names and contents of `uploads`, and of the request's `options`."""
    files = [(name, hashlib.sha256(content).hexdigest()) for name, content in uploads]
    return hashlib.sha256(ascii((files, options)).encode()).hexdigest()


def record_upload(directory: Path, digest: str) -> None:
    """Record the upload with `digest` as the latest change to the dataset in `directory`."""
    write_json(directory / _LAST_UPLOAD_FILE_NAME, [digest, _hash_table(directory)])


def is_repeated_upload(directory: Path, digest: str) -> bool:
    """Return whether the upload with `digest` is still the latest change, as on a double click."""
    return bool(read_json(directory / _LAST_UPLOAD_FILE_NAME) == [digest, _hash_table(directory)])


def _hash_table(directory: Path) -> str | None:
    table = directory / TABLE_NAME
    return hashlib.sha256(table.read_bytes()).hexdigest() if table.exists() else None


def find_unused_path(directory: Path, name: str) -> Path:
    """Return a path in `directory` that does not exist: `name`, sanitised and numbered."""
    file_name = Path(sanitize_file_name(name))
    candidates = (
        directory / f"{stem}{file_name.suffix}" for stem in generate_numbered_names(file_name.stem)
    )
    return next(path for path in candidates if not path.exists())


def _stage_uploads(
    uploads: Sequence[UploadedFile], staging_path: Path
) -> Iterator[tuple[str, Path]]:
    """Yield the display name and the directory of each extracted archive, then of other files."""
    files_directory = staging_path / "files"
    for number, (name, content) in enumerate(uploads, start=1):
        if _is_zip(name):
            archive_directory = staging_path / f"zip-{number}"
            archive_directory.mkdir()
            extract_zip(name, content, archive_directory)
            yield name, archive_directory
        else:
            files_directory.mkdir(exist_ok=True)
            find_unused_path(files_directory, PureWindowsPath(name).name).write_bytes(content)
    if files_directory.exists():
        yield "the upload", files_directory


def _read_staged_entries(
    directory: Path, display_name: str, taxon: str | None, volume_options: VolumeOptions
) -> list[ManifestEntry]:
    """Return the entries in `directory`. Errors refer to it as `display_name`."""
    try:
        if taxon:
            images, _ = find_images([directory])
            paths = group_plane_files(images, volume_options.axes, directory)
            return [ManifestEntry(path, taxon) for path in paths]
        entries = read_manifest(directory, volume_options).entries
    except PollenlabError as error:
        message = str(error).replace(str(directory), display_name)
        raise PollenlabError(message, parameter=error.parameter) from error
    if not all(entry.path.resolve().is_relative_to(directory) for entry in entries):
        raise PollenlabError(
            f"A table in {display_name} refers to files outside it. Upload the images with the "
            "table, and use paths relative to the table."
        )
    return entries
