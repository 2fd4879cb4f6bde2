"""Extract an uploaded zip archive, with size limits and protection against path traversal."""

import io
import ntpath
import os
import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from pollenlab.errors import PollenlabError

MAX_FILE_COUNT = 100_000
MAX_UNPACKED_BYTES = 10 * 10**9
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)
_MAX_PATH_DEPTH = 16
# Python decompresses the other methods without a bound on the memory that one block may take.
_COMPRESSION_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED_FLAG, _UTF8_NAME_FLAG = 0x1, 0x800
_IS_WINDOWS = os.name == "nt"
_PLAUSIBLE_NAME_SYMBOLS = "°´·±×"


def extract_zip(
    archive_name: str, content: bytes, output_directory: Path, max_bytes: int | None = None
) -> None:
    """Extract the regular files of a zip archive. All members are validated before any is written.

    Args:
        archive_name: The archive's name in messages.
        content: The archive's bytes.
        output_directory: An existing directory.
        max_bytes: The limit on the total uncompressed size. Default: `MAX_UNPACKED_BYTES`.

    Raises:
        PollenlabError: The archive is damaged, encrypted or over a limit, or a member's path is
            invalid, duplicated or outside `output_directory`.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if _is_regular_file(member)]
            _check_size(archive_name, members, output_directory, max_bytes or MAX_UNPACKED_BYTES)
            destinations = [
                output_directory.joinpath(*_validate_member(archive_name, member).parts)
                for member in members
            ]
            for member, destination in zip(members, destinations, strict=True):
                destination.parent.mkdir(parents=True, exist_ok=True)
                # The reader stops at the size that a member declares, so the limit is enforced.
                with archive.open(member) as source, destination.open("xb") as target:
                    shutil.copyfileobj(source, target)
    except (FileExistsError, NotADirectoryError) as error:
        raise PollenlabError(
            f"{archive_name} contains two entries with the same path. Create the archive again."
        ) from error
    except ZIP_ERRORS as error:
        raise PollenlabError(
            f"{archive_name} is damaged or is not a zip archive. Create the archive again."
        ) from error


def _is_regular_file(member: zipfile.ZipInfo) -> bool:
    is_link = stat.S_ISLNK(member.external_attr >> 16)
    return not (is_link or member.filename.endswith(("/", "\\")))


def _check_size(
    archive_name: str, members: list[zipfile.ZipInfo], output_directory: Path, max_bytes: int
) -> None:
    byte_count = sum(member.file_size for member in members)
    if len(members) > MAX_FILE_COUNT or byte_count > max_bytes:
        raise PollenlabError(
            f"{archive_name} is over the limit of {MAX_FILE_COUNT:,} files and "
            f"{max_bytes // 10**9} GB uncompressed. Extract it on the machine that runs pollenlab, "
            "and add that directory."
        )
    if byte_count > shutil.disk_usage(output_directory).free:
        raise PollenlabError(
            f"{archive_name} needs {byte_count / 1e9:.1f} GB, which exceeds the free disk space."
        )


def _decode_member_name(archive_name: str, member: zipfile.ZipInfo) -> str:
    """Return the name of `member`, correcting Python's default encoding of CP437.

    `zip` and macOS write UTF-8 without setting its flag.
    """
    has_unicode_field = member.filename != member.orig_filename.replace(os.sep, "/")
    if member.flag_bits & _UTF8_NAME_FLAG or has_unicode_field:
        return member.filename
    raw_name = member.filename.encode("cp437")
    with suppress(UnicodeDecodeError):
        return raw_name.decode("utf-8")
    # Windows writes its OEM code page. Decoded as the Western one, others give unlikely symbols.
    text = raw_name.decode("cp850")
    if not all(c.isascii() or c.isalpha() or c in _PLAUSIBLE_NAME_SYMBOLS for c in text):
        raise PollenlabError(
            f"{archive_name} has file names in an unknown encoding ('{text}'). Create the archive "
            "again with UTF-8 names, for example with 7-Zip and its parameter cu=on."
        )
    return text


def _validate_member(archive_name: str, member: zipfile.ZipInfo) -> PureWindowsPath:
    """Return the relative path of `member`, or raise `PollenlabError` if it is not extractable."""
    # Windows path rules treat both kinds of slash as separators, and recognise drive letters.
    path = PureWindowsPath(_decode_member_name(archive_name, member))
    has_drive = any(PureWindowsPath(part).drive for part in path.parts)
    if path.anchor or has_drive or ".." in path.parts or not path.parts:
        raise PollenlabError(
            f"{archive_name} contains '{member.filename}', a path outside the archive's root. "
            "Create the archive again from the image directory."
        )
    if _IS_WINDOWS and any(map(ntpath.isreserved, path.parts)):
        raise PollenlabError(
            f"{archive_name} contains '{path}', a name that Windows cannot store. Rename it, and "
            "create the archive again."
        )
    if len(path.parts) > _MAX_PATH_DEPTH:
        raise PollenlabError(
            f"{archive_name} is over the limit of {_MAX_PATH_DEPTH} levels of directories. "
            "Create the archive again from the image directory."
        )
    if member.flag_bits & _ENCRYPTED_FLAG or member.compress_type not in _COMPRESSION_METHODS:
        raise PollenlabError(
            f"{archive_name} is encrypted or uses an unsupported compression method. Create the "
            "archive again with Deflate and without a password."
        )
    return path
