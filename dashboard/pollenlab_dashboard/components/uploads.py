"""An uploader for thousands of files, or for a directory.

Streamlit sends a request and redraws its list for each file, so the browser joins them into
packs. A pack is one line of JSON that lists each file's path and size, followed by the contents.
"""

import io
import zipfile
from collections.abc import Callable, Sequence

import streamlit as st
from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from pollenlab import PollenlabError
from pollenlab.catalog import UploadedFile
from pollenlab_dashboard.assets import read_asset

PACK_SUFFIX = ".pack"

_PACK_INDEX_SCHEMA = TypeAdapter(list[tuple[str, NonNegativeInt]])
_PACKING_SETTINGS = {"suffix": PACK_SUFFIX, "maxUnpackedCount": 20, "maxPackBytes": 200 * 10**6}
_DIRECTORY_BUTTON = '<button class="directory-button" disabled>Or select a directory</button>'


def show_file_uploader(label: str, key: str) -> Callable[[], list[UploadedFile]]:
    """Show the uploader, and return a function that reads its files with `unpack_uploads`."""
    with st.container(gap="xxsmall"):
        files = st.file_uploader(label, accept_multiple_files=True, key=key)
        mount_script = st.components.v2.component(
            "file_packing",
            html=_DIRECTORY_BUTTON,
            js=read_asset("file_packing.js"),
            isolate_styles=False,
        )
        mount_script(key=f"packing-{key}", data=_PACKING_SETTINGS)
    return lambda: unpack_uploads([(file.name, file.getvalue()) for file in files])


def unpack_uploads(uploads: Sequence[UploadedFile]) -> list[UploadedFile]:
    """Replace each pack by its files. Directories become one zip archive, which keeps the paths.

    Raises:
        PollenlabError: If a pack is damaged.
    """
    files = []
    for name, content in uploads:
        files += _read_pack(name, content) if name.endswith(PACK_SUFFIX) else [(name, content)]
    if not any("/" in path for path, _ in files):
        return files
    archives, other_files = list[UploadedFile](), list[UploadedFile]()
    for path, content in files:
        is_archive = "/" not in path and path.lower().endswith(".zip")
        (archives if is_archive else other_files).append((path, content))
    return [*archives, _create_archive(other_files)]


def _read_pack(name: str, content: bytes) -> list[UploadedFile]:
    stream = io.BytesIO(content)
    message = f"{name} is damaged, or is not a supported file. Remove it, and select it again."
    try:
        index = _PACK_INDEX_SCHEMA.validate_json(stream.readline())
    except ValidationError as error:
        raise PollenlabError(message) from error
    if stream.tell() + sum(size for _, size in index) != len(content):
        raise PollenlabError(message)
    return [(path, stream.read(size)) for path, size in index]


def _create_archive(files: Sequence[UploadedFile]) -> UploadedFile:
    """Return an archive that is named after the directory, and is equal for equal `files`."""
    root_names = {path.partition("/")[0] for path, _ in files}
    stem = root_names.pop() if len(root_names) == 1 else "upload"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, content in sorted(set(files)):
            archive.writestr(zipfile.ZipInfo(path), content)
    return f"{stem}.zip", stream.getvalue()
