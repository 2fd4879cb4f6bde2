"""Look up a version or a run by number, alias or run id."""

import re

from pollenlab.errors import PollenlabError
from pollenlab.registry.sqlite_lookup import parse_version_reference
from pollenlab.text import format_names
from pollenlab.tracking import (
    CHAMPION_ALIAS,
    Project,
    RunRecord,
    VersionRecord,
    get_aliases,
)

_MAX_VERSION_NUMBER = 2**31 - 1  # MLflow's column is a 32-bit integer.
_RUN_ID_PATTERN = re.compile(r"[0-9a-f]{32}")


def find_version(project: Project, reference: int | str) -> VersionRecord:
    """Return the version that `reference` names: a number (`3` or `v3`) or an alias.

    Raises:
        PollenlabError: If there is no such version.
    """
    number, alias = parse_version_reference(reference)
    if number is None:
        number = get_aliases(project).get(alias)
    if number is None and alias == CHAMPION_ALIAS:
        raise PollenlabError(
            f"The project '{project.name}' has no champion yet. Promote a version, or specify "
            "a version number.",
            parameter="model",
            operation="promote",
        )
    if number and number <= _MAX_VERSION_NUMBER and (version := project.store.find_version(number)):
        return version
    message = f"The project '{project.name}' has no version or alias '{reference}'."
    if numbers := list_version_numbers(project):
        raise PollenlabError(f"{message} Its versions are {format_names([*map(str, numbers)])}.")
    raise PollenlabError(f"{message} Train a model first.", operation="train")


def list_version_numbers(project: Project) -> list[int]:
    """Return the project's version numbers, newest first."""
    return [version.version for version in project.store.list_versions()]


def find_run(project: Project, reference: int | str) -> RunRecord:
    """Return the run that `reference` names: a run id, a version number or an alias.

    Raises:
        PollenlabError: If the project has no such run, or it is deleted or has no recipe.
    """
    is_run_id = _RUN_ID_PATTERN.fullmatch(str(reference))
    run_id = str(reference) if is_run_id else find_version(project, reference).run_id
    run = project.store.find_run(run_id)
    if (
        run
        and run.experiment_id == project.experiment_id
        and run.is_active
        and run.parsed_tags.recipe is not None
    ):
        return run
    raise PollenlabError(f"The project '{project.name}' has no run {run_id}.")
