"""What pollenlab stores with an Optuna trial, and the selections that depend on it."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from optuna.trial import FrozenTrial


class TrialAttribute(StrEnum):
    """The keys of a trial's user attributes."""

    RUN_ID = "run_id"
    WORKER_LOCK = "worker"
    """The name of the lock that the trial's process holds while it is alive."""
    RANKING_KEY = "rank"
    """The leaderboard's sort key, which breaks ties of the objective."""
    VALUES = "values"
    """The objective values, stored before the trial is closed."""
    RETRY_OF = "retry_of"
    """The numbers of the interrupted trials with the same parameters."""
    ERROR = "error"


def exclude_retried_trials(trials: Sequence[FrozenTrial]) -> list[FrozenTrial]:
    """Return `trials` without those that were interrupted and enqueued again."""
    retried_numbers = {
        number for trial in trials for number in trial.user_attrs.get(TrialAttribute.RETRY_OF, [])
    }
    return [trial for trial in trials if trial.number not in retried_numbers]


def rank_trials(trials: Iterable[FrozenTrial]) -> list[FrozenTrial]:
    """Sort completed `trials` by their first objective value, best first."""
    return sorted(
        trials,
        key=lambda trial: (
            -trial.values[0],
            *trial.user_attrs.get(TrialAttribute.RANKING_KEY, ()),
            trial.number,
        ),
    )
