"""Read the file of roles."""

import pytest

from pollenlab.system.roles import ROLES_FILE_VARIABLE, Role, read_roles


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"user all", set(Role)),
        (b"\xef\xbb\xbfuser: Train,promote\r\n", {"view", "train", "promote"}),
        (b"user sign # train", {"view", "analyse", "sign"}),
        (b"user\tanalyze", {"view", "analyse"}),
        (b"user admin", {"view"}),
        (b"user2 all\nUser all\n# user all\nother user all\n\xff", {"view"}),
        (None, {"view"}),
    ],
)
def test_only_own_line_grants_roles(tmp_path, monkeypatch, content, expected):
    monkeypatch.setenv(ROLES_FILE_VARIABLE, str(tmp_path / "roles"))
    if content:
        (tmp_path / "roles").write_bytes(content)
    assert read_roles("user") == expected


def test_unset_variable_grants_only_view(monkeypatch):
    monkeypatch.delenv(ROLES_FILE_VARIABLE, raising=False)
    assert read_roles("user") == {Role.VIEW}
