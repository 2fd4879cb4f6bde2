"""Run trials, each as a child run. As a program, it reads a `SearchSpec` from standard input."""

import logging
import pickle
import sys

import optuna
from optuna.trial import TrialState

from pollenlab.error_reporting import DISK_FULL_ERRNOS, is_store_failure
from pollenlab.errors import PollenlabError
from pollenlab.jobs import exit_with_parent, start_progress_recording
from pollenlab.search.spec import SearchSpec
from pollenlab.search.storage import retry_during_restart
from pollenlab.search.trial_attributes import TrialAttribute
from pollenlab.search.trial_queue import TrialQueue
from pollenlab.text import redact_credentials
from pollenlab.tracking import (
    ActiveRun,
    Project,
    RunTags,
    compute_ranking_key,
    extend_http_retries,
    start_run,
)
from pollenlab.training import TrainingSpec, TrialPrunedError, log_training_results, run_recipe

NO_MORE_TRIALS_EXIT_CODE = 3

# `__name__` is "__main__" in a worker process.
_logger = logging.getLogger("pollenlab.search")


def create_training_spec(spec: SearchSpec, parameters: dict[str, object]) -> TrainingSpec:
    """Return the training that the trial with `parameters` performs."""
    settings = spec.recipe.parse_settings({**spec.fixed_settings, **parameters})
    return TrainingSpec(spec.split, spec.recipe, settings, spec.is_simulated)


def run_trials(project: Project, queue: TrialQueue, *, stop_after_one: bool = False) -> bool:
    """Run trials from `queue` in this process, and return whether more may remain."""
    with project.workspace.acquire_activity_lock() as lock_name:
        while trial := queue.start_next_trial(lock_name):
            outcome = _run_trial(project, queue, trial)
            finished_count, trial_count = queue.report_progress(), queue.spec.trial_count
            _logger.info(
                "Trial %d (%d of %d): %s", trial.number, finished_count, trial_count, outcome
            )
            if stop_after_one:
                return True
    return False


def _run_trial(project: Project, queue: TrialQueue, trial: optuna.Trial) -> str:
    """Run and close `trial`, and return its outcome as text."""
    study, spec = queue.study, queue.spec
    parent_run_id = study.user_attrs["run_id"]
    # The run starts before the trial's settings are validated, so an invalid trial has a run too.
    example = TrainingSpec(spec.split, spec.recipe, spec.example_settings, spec.is_simulated)
    trial_tags = RunTags(
        parent_run_id=parent_run_id, run_group=parent_run_id, trial_number=trial.number
    )
    tags = example.build_tags() | trial_tags.to_mlflow()
    try:
        with start_run(project, f"trial {trial.number}", tags) as run:
            trial.set_user_attr(TrialAttribute.RUN_ID, run.run_id)
            values = _evaluate_trial(run, spec, trial)
    except Exception as error:  # One failed trial does not end the study.
        if is_store_failure(error) or getattr(error, "errno", None) in DISK_FULL_ERRNOS:
            raise  # The trial is not the cause. It is requeued once this worker has exited.
        prefix = "" if isinstance(error, PollenlabError) else f"{type(error).__name__}: "
        message = redact_credentials(f"{prefix}{error}")
        trial.set_user_attr(TrialAttribute.ERROR, message)
        study.tell(trial, state=TrialState.FAIL)
        return f"failed. {message}"
    if values is None:
        study.tell(trial, state=TrialState.PRUNED)
        return "pruned"
    study.tell(trial, values)
    return f"{spec.objective} {values[0]:.4f}"


def _evaluate_trial(run: ActiveRun, spec: SearchSpec, trial: optuna.Trial) -> list[float] | None:
    """Train with the trial's parameters, and return the objective values, or None if pruned."""

    def prune_if_unpromising(step: int, score: float) -> None:
        if spec.objective.supports_pruning:
            trial.report(score, step)
            if trial.should_prune():
                raise TrialPrunedError

    training = create_training_spec(spec, trial.params)
    # A cheap recipe is trained again if the trial is registered, so its trials store no model.
    validation_only = not spec.recipe.requires_subprocess
    run.log_batch(tags=RunTags(task_key=training.key).to_mlflow())
    try:
        with run_recipe(run, training, validation_only, prune_if_unpromising) as trained:
            values = spec.objective.compute_values(trained, spec.split)
            metrics = log_training_results(run, training, trained, validation_only)
            trial.set_user_attr(TrialAttribute.RANKING_KEY, compute_ranking_key(metrics))
    except TrialPrunedError:
        run.log_batch(tags=RunTags(is_pruned=True).to_mlflow())
        return None
    run.log_batch(dict(zip(("objective", "grains_per_second"), values, strict=False)))
    # After a crash from here on, the trial is closed with these values and not repeated.
    trial.set_user_attr(TrialAttribute.VALUES, values)
    return values


def main() -> None:
    """Run trials as a worker process. Keras leaks memory, so its recipes run one trial each."""
    spec: SearchSpec = pickle.load(sys.stdin.buffer)
    exit_with_parent()
    start_progress_recording()
    with extend_http_retries():
        project = Project.open(spec.workspace, spec.project, create=False)
    assert project
    queue = retry_during_restart(lambda: TrialQueue(spec))
    has_more = run_trials(project, queue, stop_after_one=spec.recipe.requires_subprocess)
    sys.exit(0 if has_more else NO_MORE_TRIALS_EXIT_CODE)


if __name__ == "__main__":
    main()
