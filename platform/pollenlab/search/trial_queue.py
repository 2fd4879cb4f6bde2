"""Assign a study's trials to workers, and requeue those whose worker process has terminated.

Optuna's own heartbeat recovers a trial only after a grace period, and may repeat parameters. A
worker's file lock is released as soon as its process terminates.
"""

import time
from contextlib import suppress
from typing import Any

import optuna
from filelock import BaseFileLock, Timeout
from optuna.trial import FrozenTrial, TrialState

from pollenlab.errors import PollenlabError
from pollenlab.search.space import parse_distributions
from pollenlab.search.spec import SearchSpec
from pollenlab.search.storage import (
    create_storage_lock,
    get_storage_url,
    open_storage,
    retry_during_restart,
)
from pollenlab.search.trial_attributes import TrialAttribute, exclude_retried_trials, rank_trials
from pollenlab.system import StudyEvent, emit_progress

_MAX_SAMPLE_COUNT = 200
_TPE_SAMPLE_COUNT = 5
_MAX_ATTEMPT_COUNT = 3
_SEED_MULTIPLIER = 1_000_003


class TrialQueue:
    """The study of `spec`, which is created if it does not exist.

    Raises:
        PollenlabError: If the study exists with another definition.
    """

    def __init__(self, spec: SearchSpec) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.spec = spec
        self._distributions = parse_distributions(spec.recipe, spec.ranges)
        self._directions: list[Any] = ["maximize"] * spec.objective.value_count
        with self.create_lock():
            self.study = optuna.create_study(
                storage=open_storage(get_storage_url(spec.workspace)),
                study_name=f"{spec.project}/{spec.study_name}",
                directions=self._directions,
                pruner=optuna.pruners.MedianPruner(n_startup_trials=4, n_warmup_steps=1),
                load_if_exists=True,
            )
            self._check_definition()

    def create_lock(self) -> BaseFileLock:
        """Return the lock under which the queue is changed."""
        return create_storage_lock(self.spec.workspace)

    def list_trials(self) -> list[FrozenTrial]:
        """Return all trials, except those that were interrupted and enqueued again."""
        trials = retry_during_restart(lambda: self.study.get_trials(deepcopy=False))
        return exclude_retried_trials(trials)

    def list_best_trials(self) -> list[FrozenTrial]:
        """Return the trials to register, best first. With a speed objective, the Pareto front."""
        if self.spec.objective.includes_speed:
            return rank_trials(retry_during_restart(lambda: self.study.best_trials))
        completed = (trial for trial in self.list_trials() if trial.state == TrialState.COMPLETE)
        return rank_trials(completed)[: self.spec.keep_count]

    def report_progress(self) -> int:
        """Emit a `StudyEvent`, and return the number of finished trials."""
        finished_count = sum(trial.state.is_finished() for trial in self.list_trials())
        emit_progress(StudyEvent(self.spec.study_name, finished_count, self.spec.trial_count))
        return finished_count

    def start_next_trial(self, worker_lock_name: str) -> optuna.Trial | None:
        """Start the next trial, or return None if the trials, time or parameters are exhausted.

        Args:
            worker_lock_name: A workspace lock that the caller holds until the trial is closed.
        """
        with self.create_lock():
            self.requeue_stale_trials()
            if self.spec.deadline and time.time() > self.spec.deadline:
                return None
            trials = self.list_trials()
            started_count = sum(trial.state != TrialState.WAITING for trial in trials)
            if started_count >= self.spec.trial_count:
                return None
            if started_count == len(trials):
                if (parameters := self._sample_new_parameters(trials)) is None:
                    return None
                self.study.enqueue_trial(parameters)
            trial = self.study.ask(self._distributions)
            trial.set_user_attr(TrialAttribute.WORKER_LOCK, worker_lock_name)
            return trial

    def requeue_stale_trials(self) -> None:
        """Fail each RUNNING trial whose worker lock is free, and enqueue a retry.

        The caller must hold the lock of `create_lock`.
        """
        for trial in self.study.get_trials(deepcopy=False, states=[TrialState.RUNNING]):
            lock_name = trial.user_attrs.get(TrialAttribute.WORKER_LOCK, "unclaimed")
            worker_lock = self.spec.workspace.create_lock(lock_name)
            with suppress(Timeout), worker_lock.acquire(blocking=False):
                self._close_stale_trial(trial.number)

    def _check_definition(self) -> None:
        definition = self.spec.get_definition()
        if (stored_definition := self.study.user_attrs.get("definition")) is None:
            self.study.set_user_attr("definition", definition)
            return
        changed_keys = [key for key, value in definition.items() if value != stored_definition[key]]
        if changed_keys:
            raise PollenlabError(
                f"The study '{self.spec.study_name}' was started with different "
                f"{' and '.join(changed_keys)}. Use the same values to resume it, or choose a "
                "new study name.",
                parameter="study",
            )

    def _close_stale_trial(self, number: int) -> None:
        trial = self.study.get_trials(deepcopy=False)[number]
        if trial.state != TrialState.RUNNING:  # The worker closed it before releasing its lock.
            return
        if values := trial.user_attrs.get(TrialAttribute.VALUES):
            self.study.tell(number, values)
            return
        attempt_numbers = [*trial.user_attrs.get(TrialAttribute.RETRY_OF, []), number]
        has_retry = all(other.number != number for other in self.list_trials())
        # Repeated crashes are caused by the trial's parameters, such as too large a batch.
        if len(attempt_numbers) < _MAX_ATTEMPT_COUNT and not has_retry:
            attributes = {TrialAttribute.RETRY_OF.value: attempt_numbers}
            self.study.enqueue_trial(trial.system_attrs["fixed_params"], attributes)
        self.study.tell(number, state=TrialState.FAIL)

    def _sample_new_parameters(self, trials: list[FrozenTrial]) -> dict[str, Any] | None:
        """Sample from an in-memory copy of the study, so that a duplicate costs no trial."""
        seed = (self.spec.example_settings.seed * _SEED_MULTIPLIER + len(trials)) % 2**32
        study_copy = optuna.create_study(
            sampler=optuna.samplers.TPESampler(seed=seed, constant_liar=True),
            directions=self._directions,
        )
        study_copy.add_trials(trials)
        used_parameters = [trial.params for trial in trials]
        for sample_index in range(_MAX_SAMPLE_COUNT):
            if sample_index == _TPE_SAMPLE_COUNT:
                study_copy.sampler = optuna.samplers.RandomSampler(seed)
            if (parameters := study_copy.ask(self._distributions).params) not in used_parameters:
                return parameters
        return None
