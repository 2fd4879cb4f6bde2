"""Staging and atomic renaming."""

import os
import stat

import pytest

from pollenlab import PollenlabError
from pollenlab.system import atomic_io
from pollenlab.system.atomic_io import create_staging_directory, stage_directory, stage_file
from pollenlab.system.json_files import write_bytes_atomically


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


def create_stale_staging_directory(parent_directory):
    """What SIGKILL leaves: the directory, and a lock file that no process holds."""
    directory = parent_directory / ".staging-0123456789ab"
    directory.mkdir(parents=True)
    (directory / "partial").write_text("partial")
    directory.with_suffix(".lock").touch()


def simulate_sharing_violations(monkeypatch, failure_count, timeout_seconds):
    """Make `os.replace` fail as it does on Windows while a reader has the destination open."""
    real_replace, errors = os.replace, [PermissionError(13, "Access is denied")] * failure_count

    def replace(source, destination):
        if errors:
            raise errors.pop()
        real_replace(source, destination)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(atomic_io, "SHARING_TIMEOUT_SECONDS", timeout_seconds)


def test_stage_file_keeps_destination_if_block_fails(tmp_path):
    def write_and_fail():
        with stage_file(tmp_path / "report") as staging_path:
            staging_path.write_text("new")
            raise KeyboardInterrupt

    (tmp_path / "report").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert (tmp_path / "report").read_text() == "old"
    assert list_names(tmp_path) == ["report"]


def test_write_retries_while_reader_has_destination_open(tmp_path, monkeypatch):
    simulate_sharing_violations(monkeypatch, failure_count=3, timeout_seconds=60)
    write_bytes_atomically(tmp_path / "report", b"new")
    assert (tmp_path / "report").read_bytes() == b"new"


def test_write_names_destination_after_timeout(tmp_path, monkeypatch):
    simulate_sharing_violations(monkeypatch, failure_count=1, timeout_seconds=0)
    with pytest.raises(PermissionError) as error:
        write_bytes_atomically(tmp_path / "report", b"new")
    assert error.value.filename == str(tmp_path / "report")


def test_staged_directory_has_default_permissions(tmp_path):
    """Mode 0o700 is what makes Python set an owner-only ACL on Windows."""
    (tmp_path / "plain").mkdir()
    with stage_directory(tmp_path / "staged"):
        pass
    expected_mode = stat.S_IMODE((tmp_path / "plain").stat().st_mode)
    assert stat.S_IMODE((tmp_path / "staged").stat().st_mode) == expected_mode


def test_new_destination_appears_only_after_block(tmp_path):
    with stage_directory(tmp_path / "out") as directory:
        (directory / "model").touch()
        assert not (tmp_path / "out").exists()
    assert list_names(tmp_path) == ["out"]
    assert list_names(tmp_path / "out") == ["model"]


def test_stale_staging_directory_is_ignored_and_deleted(tmp_path):
    create_stale_staging_directory(tmp_path / "out")
    inode = (tmp_path / "out").stat().st_ino
    with stage_directory(tmp_path / "out") as directory:
        (directory / "model").touch()
    assert list_names(tmp_path / "out") == ["model"]
    assert (tmp_path / "out").stat().st_ino == inode


def test_staging_directory_in_use_is_not_deleted(tmp_path):
    with create_staging_directory(tmp_path) as first, create_staging_directory(tmp_path):
        assert first.is_dir()


def test_stage_directory_never_overwrites(tmp_path):
    def stage_during_concurrent_write():
        with stage_directory(tmp_path) as directory:
            (directory / "notes").write_text("staged")
            (tmp_path / "notes").write_text("concurrent")

    with pytest.raises(PollenlabError, match="already exists"):
        stage_during_concurrent_write()
    assert (tmp_path / "notes").read_text() == "concurrent"
