"""Run a study as a parent run, and register its best trials."""

import logging
from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass

from filelock import Timeout
from optuna.trial import FrozenTrial, TrialState

from pollenlab.errors import PollenlabError
from pollenlab.io import SkippedFile
from pollenlab.jobs import is_running_on_ray
from pollenlab.search.spec import SearchSpec
from pollenlab.search.storage import create_study_lock, retry_during_restart
from pollenlab.search.trial_attributes import TrialAttribute
from pollenlab.search.trial_queue import TrialQueue
from pollenlab.search.worker import create_training_spec, run_trials
from pollenlab.search.worker_pool import count_default_workers, run_worker_pool
from pollenlab.tracking import ActiveRun, Project, RunTags, start_run, terminate_stale_runs
from pollenlab.training import log_training_results, run_recipe

# A reader holds the study's lock for an instant, to test whether the study is running.
_STUDY_LOCK_TIMEOUT_SECONDS = 0.5

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BestTrial:
    """A trial whose model is registered.

    Attributes:
        trial: The Optuna trial number.
        run_id: The trial's MLflow run.
        version: The registered version.
        values: The objective and, with `+speed`, the grains a second.
        settings: The values of the searched settings.
        pretrained: Whether the network started from pretrained weights.
        metrics: The run's metrics.
    """

    trial: int
    run_id: str
    version: int
    values: list[float]
    settings: Mapping[str, object]
    pretrained: bool
    metrics: dict[str, float]


@dataclass(frozen=True)
class SearchResult:
    """The state of a study after a search.

    Attributes:
        study: The study name.
        run_id: The parent MLflow run.
        objective: The objective, as text.
        trials: The number of completed, pruned and failed trials.
        states: That number for each state.
        best: The first of `registered`.
        registered: The registered trials, best first.
        failures: The distinct error messages of failed trials.
        skipped: The dataset's unreadable files.
    """

    study: str
    run_id: str
    objective: str
    trials: int
    states: dict[str, int]
    best: BestTrial
    registered: list[BestTrial]
    failures: list[str]
    skipped: list[SkippedFile]


def run_search(project: Project, spec: SearchSpec, worker_count: int | None) -> SearchResult:
    """Start or resume the study of `spec` with `worker_count` concurrent trials.

    With None, a recipe that trains a network runs one trial on each GPU.

    Raises:
        PollenlabError: If the study is already running, or no trial completes.
    """
    queue = TrialQueue(spec)
    with (
        _acquire_study_lock(spec),
        start_run(
            project,
            f"search {spec.study_name}",
            RunTags(study=spec.study_name).to_mlflow(),
            resume_run_id=queue.study.user_attrs.get("run_id"),
        ) as parent_run,
    ):
        queue.study.set_user_attr("request", spec.get_request())
        queue.study.set_user_attr("run_id", parent_run.run_id)
        _logger.info("Running the study %s", spec.study_name)
        queue.report_progress()
        parent_run.log_batch(params=queue.study.user_attrs["definition"])
        finished_trials = _run_all_trials(
            project, queue, worker_count or count_default_workers(spec)
        )
        failures = [
            trial.user_attrs.get(TrialAttribute.ERROR, "Its process crashed repeatedly.")
            for trial in finished_trials
            if trial.state == TrialState.FAIL
        ]
        if not (best_trials := queue.list_best_trials()):
            raise PollenlabError(
                f"No trial of the study '{spec.study_name}' was completed. "
                + (failures[0] if failures else "The time limit was reached first."),
                parameter=None if failures else "minutes",
            )
        registered = [_register_trial(project, spec, trial) for trial in best_trials]
        parent_run.log_batch(
            {"trials": len(finished_trials), "best_objective": registered[0].values[0]}
        )
    return SearchResult(
        study=spec.study_name,
        run_id=parent_run.run_id,
        objective=str(spec.objective),
        trials=len(finished_trials),
        states=dict(Counter(trial.state.name.lower() for trial in finished_trials)),
        best=registered[0],
        registered=registered,
        failures=list(dict.fromkeys(failures)),
        skipped=list(spec.split.dataset.skipped),
    )


def _acquire_study_lock(spec: SearchSpec) -> AbstractContextManager[object]:
    lock = create_study_lock(spec.workspace, spec.project, spec.study_name)
    try:
        return lock.acquire(timeout=_STUDY_LOCK_TIMEOUT_SECONDS)
    except Timeout as error:
        raise PollenlabError(
            f"The study '{spec.study_name}' is already running. To run trials concurrently, start "
            "one search with several workers.",
            parameter="workers",
        ) from error


def _run_all_trials(project: Project, queue: TrialQueue, worker_count: int) -> list[FrozenTrial]:
    """Exhaust `queue`, and return all finished trials of the study."""
    if worker_count > 1 or queue.spec.recipe.requires_subprocess or is_running_on_ray():
        run_worker_pool(project, queue, worker_count)
    else:
        run_trials(project, queue)
    with queue.create_lock():
        retry_during_restart(queue.requeue_stale_trials)
    terminate_stale_runs(project)
    return [trial for trial in queue.list_trials() if trial.state.is_finished()]


def _register_trial(project: Project, spec: SearchSpec, trial: FrozenTrial) -> BestTrial:
    run = ActiveRun.restore_run(project, trial.user_attrs[TrialAttribute.RUN_ID])
    if versions := list(project.search_versions(f"run_id = '{run.run_id}'")):
        version = int(versions[0].version)
    else:
        if not (spec.recipe.requires_subprocess and run.has_model()):
            _logger.info("Training the final model of trial %d", trial.number)
            training = create_training_spec(spec, trial.params)
            with run_recipe(run, training) as trained:
                log_training_results(run, training, trained)
        version = run.register_model()
    project.client.set_terminated(run.run_id, "FINISHED")
    run_data = project.client.get_run(run.run_id).data
    return BestTrial(
        trial=trial.number,
        run_id=run.run_id,
        version=version,
        values=trial.values,
        settings=trial.params,
        pretrained=RunTags.from_mlflow(run_data.tags).is_pretrained,
        metrics=dict(run_data.metrics),
    )
