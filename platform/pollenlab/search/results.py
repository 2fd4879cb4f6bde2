"""Read stored studies, whether or not they are running."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import optuna
from filelock import Timeout
from optuna.trial import FrozenTrial, TrialState

from pollenlab.errors import PollenlabError
from pollenlab.search.objectives import METRIC_TITLES, SPEED_SUFFIX
from pollenlab.search.spec import StudyDefinition
from pollenlab.search.storage import (
    create_storage_lock,
    create_study_lock,
    get_storage_url,
    open_storage,
)
from pollenlab.search.trial_attributes import exclude_retried_trials, rank_trials
from pollenlab.storage import Workspace
from pollenlab.text import format_names

_STATE_NAMES = {
    TrialState.FAIL: "failed",
    TrialState.COMPLETE: "complete",
    TrialState.PRUNED: "pruned",
    TrialState.WAITING: "waiting",
}
# A study has no definition between its creation and the next statement.
_EMPTY_DEFINITION = StudyDefinition(
    data="", recipe="", settings={}, ranges={}, objective="transfer"
)


@dataclass(frozen=True, eq=False)
class StudyResults:
    """A study's definition and trials, and whether a search is running it.

    `request` has the arguments of its latest `Lab.search` call. It is None for a study of 0.1.0.
    """

    name: str
    definition: StudyDefinition
    trials: list[FrozenTrial]
    is_running: bool
    request: dict[str, Any] | None = None

    @property
    def has_speed(self) -> bool:
        """Whether each trial's second value is its grains a second."""
        return self.definition["objective"].endswith(SPEED_SUFFIX)

    @property
    def objective_title(self) -> str:
        """The display name of each trial's first value."""
        metric, _, taxon = self.definition["objective"].removesuffix(SPEED_SUFFIX).partition(":")
        return f"{METRIC_TITLES[metric]} of {taxon}" if taxon else METRIC_TITLES[metric]

    @property
    def completed_trials(self) -> list[FrozenTrial]:
        """The completed trials, best first."""
        return rank_trials(trial for trial in self.trials if trial.state == TrialState.COMPLETE)

    def get_trial_state(self, trial: FrozenTrial) -> str:
        """Return the display name of the state. A RUNNING trial of an idle study is interrupted."""
        return _STATE_NAMES.get(trial.state, "running" if self.is_running else "interrupted")


def list_study_names(workspace: Workspace, project: str) -> list[str]:
    """Return the names of the project's studies, newest first."""
    if not (url := get_storage_url(workspace, only_existing=True)):
        return []
    full_names = reversed(optuna.get_all_study_names(_open_cached_storage(workspace, url)))
    return [name.partition("/")[2] for name in full_names if name.startswith(f"{project}/")]


def read_study(workspace: Workspace, project: str, name: str) -> StudyResults:
    """Return the current state of the study `name`.

    Raises:
        PollenlabError: If the project has no such study.
    """
    if name not in (names := list_study_names(workspace, project)):
        raise PollenlabError(
            f"There is no study '{name}'. The project has: {format_names(names) or 'none yet'}."
        )
    storage = _open_cached_storage(workspace, get_storage_url(workspace))
    study_id = storage.get_study_id_from_name(f"{project}/{name}")
    return StudyResults(
        name=name,
        definition=storage.get_study_user_attrs(study_id).get("definition", _EMPTY_DEFINITION),
        trials=exclude_retried_trials(storage.get_all_trials(study_id, deepcopy=False)),
        is_running=_is_study_running(workspace, project, name),
        request=storage.get_study_user_attrs(study_id).get("request"),
    )


@cache
def _open_cached_storage(workspace: Workspace, url: str) -> optuna.storages.RDBStorage:
    with create_storage_lock(workspace):  # Another process may be creating the tables.
        return open_storage(url)


def _is_study_running(workspace: Workspace, project: str, name: str) -> bool:
    with suppress(Timeout), create_study_lock(workspace, project, name).acquire(blocking=False):
        return False
    return True
