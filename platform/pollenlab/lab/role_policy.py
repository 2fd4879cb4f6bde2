"""Enforce the users' roles in a server process, for every caller of the platform.

The checks are on the services and on the records, so a page has nothing to remember.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from sqlalchemy import event

from pollenlab.honey import LaboratoryRow, RecordsDatabase, ReportRow
from pollenlab.system import Role, check_role, get_user_name

_READ_VERBS = ("get", "list", "load", "find", "read", "check", "compare", "compute", "open")
_METHODS_BY_ROLE = {
    # These store at most what they derive from stored data.
    Role.VIEW: (
        *("inspect_dataset", "predict_images", "evaluate_model", "evaluate_detector"),
        *("score_versions", "run_checks", "explain_prediction", "match_name"),
    ),
    Role.ANALYZE: ("analyze_images", "store_counts", "update_taxa", "remove_taxa", "rename_taxon"),
    Role.TRAIN: (
        *("start_job", "ensure_job", "cancel_job", "set_run_note"),
        *("continue_job", "repeat_job", "continue_search", "repeat_search", "exclude_files"),
        *("train_model", "create_ensembles", "adapt_model", "run_search", "train_detector"),
        *("reproduce_cretan", "reproduce_3d", "import_model", "export_model", "export_detector"),
        *("add_dataset", "record_dataset", "upload_dataset", "relabel_grain", "remove_dataset"),
        *("build_library", "set_crop_state", "store_uploaded_fields", "embed_dataset"),
        *("store_split", "undo_correction", "segment_fields", "convert_boxes"),
    ),
    Role.PROMOTE: ("promote_version", "roll_back_champion", "update_honey_set", "clean_workspace"),
    Role.SIGN: ("set_laboratory",),
}


def find_required_role(method_name: str) -> Role | None:
    """Return the role that a service's method requires, or None if it has not been assigned."""
    for role, method_names in _METHODS_BY_ROLE.items():
        if method_name in method_names:
            return role
    return Role.VIEW if method_name.partition("_")[0] in _READ_VERBS else None


def list_service_methods() -> Iterator[tuple[type, str]]:
    """Yield the class and the name of every public method of every service."""
    for module_info in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module_info.name.endswith("_service"):
            module = importlib.import_module(f"{__package__}.{module_info.name}")
            for class_name, service in inspect.getmembers(module, inspect.isclass):
                if class_name.endswith("Service") and service.__module__ == module.__name__:
                    yield from ((service, name) for name in _list_public_methods(service))


def enforce_roles() -> None:
    """Check the current user's roles on every later write of this process. Call it once.

    A service method without an assigned role requires all roles. Any write to the records
    requires `ANALYZE`, and a report or a letterhead requires `SIGN`.
    """
    for service, name in list_service_methods():
        if (role := find_required_role(name)) != Role.VIEW:
            _guard_method(service, name, [role] if role else list(Role))
    _guard_method(RecordsDatabase, "begin_transaction", [Role.ANALYZE])
    for table in (ReportRow, LaboratoryRow):
        for event_name in ("before_insert", "before_update"):
            event.listen(table, event_name, lambda *_: check_role(get_user_name(), Role.SIGN))


def _list_public_methods(service: type) -> list[str]:
    methods = inspect.getmembers(service, inspect.isroutine)
    return [name for name, _ in methods if not name.startswith("_")]


def _guard_method(owner: type, name: str, roles: list[Role]) -> None:
    method: Callable[..., Any] = getattr(owner, name)

    @wraps(method)
    def call_with_check(*args: Any, **kwargs: Any) -> Any:
        for role in roles:
            check_role(get_user_name(), role)
        return method(*args, **kwargs)

    setattr(owner, name, call_with_check)
