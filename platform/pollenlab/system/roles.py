"""The roles of a team's users, and the file that assigns them."""

import os
from enum import StrEnum
from pathlib import Path

from pollenlab.errors import PollenlabError

ROLES_FILE_VARIABLE = "POLLENLAB_ROLES_FILE"
_ALL_ROLES = "all"


class Role(StrEnum):
    """What a user may do. Every user who can log in has `VIEW`, and `SIGN` includes `ANALYZE`."""

    VIEW = "view"
    ANALYZE = "analyse"
    TRAIN = "train"
    PROMOTE = "promote"
    SIGN = "sign"


class MissingRoleError(PollenlabError):
    """`user` lacks `role`, which the requested operation requires."""

    def __init__(self, user: str, role: Role) -> None:
        super().__init__(
            f"This needs the role '{role}', which {user} does not have. The administrator can "
            "assign it with deploy/set-roles."
        )


def read_roles(user: str) -> set[Role]:
    """Return the roles of `user`, from the file that `POLLENLAB_ROLES_FILE` names.

    Each line holds a user name and roles, separated by spaces or commas, and `#` starts a comment.
    A missing file, a missing line and an unknown word grant nothing. The file is read on every
    call, so a change applies at once.
    """
    path, roles = Path(os.environ.get(ROLES_FILE_VARIABLE, "")), {Role.VIEW}
    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    for line in text.splitlines():
        words = line.partition("#")[0].replace(",", " ").split()
        if words and words[0].removesuffix(":") == user:
            names = {word.lower().replace("analyze", Role.ANALYZE) for word in words[1:]}
            roles |= {role for role in Role if role in names or _ALL_ROLES in names}
    return roles | {Role.ANALYZE} if Role.SIGN in roles else roles


def check_role(user: str, role: Role) -> None:
    """Raise `MissingRoleError` unless `user` has `role`."""
    if role not in read_roles(user):
        raise MissingRoleError(user, role)
