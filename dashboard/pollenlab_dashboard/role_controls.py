"""Disable the controls that the user's roles do not allow. `role_policy` enforces the roles."""

from typing import TypedDict

from pollenlab.system import MissingRoleError, Role, get_authenticated_user, read_roles
from pollenlab_dashboard.escaping import escape_markdown


class ControlOptions(TypedDict):
    """Keyword arguments that every Streamlit button and input takes."""

    disabled: bool
    help: str | None


def describe_missing_role(role: Role) -> str | None:
    """Return the reason as Markdown if the user lacks `role`. Without a login, nobody lacks one."""
    user = get_authenticated_user()
    if user is None or role in read_roles(user):
        return None
    return escape_markdown(str(MissingRoleError(user, role)))


def require_role(role: Role, *, disabled: bool = False, help: str | None = None) -> ControlOptions:
    """Return `disabled` and `help` for a control, or disable it with the reason if `role` lacks."""
    reason = describe_missing_role(role)
    return ControlOptions(disabled=disabled or bool(reason), help=reason or help)
