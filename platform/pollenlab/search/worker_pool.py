"""Run a study's trials in worker processes, and replace the workers that exit."""

import pickle
import time

from optuna.trial import TrialState

from pollenlab.errors import PollenlabError
from pollenlab.jobs import LocalProcess, RayProcess, count_ray_gpus, is_running_on_ray
from pollenlab.search import worker
from pollenlab.search.spec import SearchSpec
from pollenlab.search.trial_attributes import TrialAttribute
from pollenlab.search.trial_queue import TrialQueue
from pollenlab.system import get_core_count, list_visible_gpus
from pollenlab.tracking import ActiveRun, Project

_MAX_CONSECUTIVE_CRASH_COUNT = 6
_POLL_INTERVAL_SECONDS = 0.1


def count_default_workers(spec: SearchSpec) -> int:
    """Return one worker for each GPU if the recipe trains a network, and otherwise one."""
    if not spec.recipe.requires_subprocess:
        return 1
    gpu_count = count_ray_gpus() if is_running_on_ray() else len(list_visible_gpus())
    return max(1, min(gpu_count, spec.trial_count))


def run_worker_pool(project: Project, queue: TrialQueue, worker_count: int) -> None:
    """Keep `worker_count` processes running until `queue` is exhausted.

    Raises:
        PollenlabError: If too many workers crash in succession.
    """
    spec, crash_count = queue.spec, 0
    workers: dict[int, LocalProcess | RayProcess] = {}
    try:
        for slot in range(worker_count):
            workers[slot] = _start_worker(spec, slot, worker_count)
        while workers:
            time.sleep(_POLL_INTERVAL_SECONDS)
            for slot, process in list(workers.items()):
                if (exit_code := process.wait_for_exit()) is None:
                    continue
                workers.pop(slot).kill()
                if spec.recipe.requires_subprocess:
                    _delete_outranked_models(project, queue)
                has_crashed = exit_code not in (0, worker.NO_MORE_TRIALS_EXIT_CODE)
                crash_count = crash_count + 1 if has_crashed else 0
                if crash_count > _MAX_CONSECUTIVE_CRASH_COUNT:
                    raise PollenlabError(
                        f"{crash_count} consecutive search workers failed (last exit code "
                        f"{exit_code}). Reduce workers={worker_count} or batch_size.",
                        parameter="workers",
                    )
                if exit_code != worker.NO_MORE_TRIALS_EXIT_CODE:
                    workers[slot] = _start_worker(spec, slot, worker_count)
    finally:
        for process in workers.values():
            process.kill()


def _start_worker(spec: SearchSpec, slot: int, worker_count: int) -> LocalProcess | RayProcess:
    """Give a local worker its share of the cores, and its own GPU if there are enough."""
    arguments, input_bytes = [worker.__name__], pickle.dumps(spec)
    if is_running_on_ray():
        return RayProcess(arguments, input_bytes, uses_gpu=spec.recipe.requires_subprocess)
    environment = {"OPENBLAS_NUM_THREADS": str(max(1, get_core_count() // worker_count))}
    if worker_count > 1 and (gpus := list_visible_gpus()):
        environment["CUDA_VISIBLE_DEVICES"] = gpus[slot % len(gpus)].id
    return LocalProcess(arguments, input_bytes, environment)


def _delete_outranked_models(project: Project, queue: TrialQueue) -> None:
    """Each trial of an expensive recipe stores its model. Keep only the best and the registered."""
    completed_run_ids = {
        trial.user_attrs[TrialAttribute.RUN_ID]
        for trial in queue.list_trials()
        if trial.state == TrialState.COMPLETE
    }
    best_run_ids = {trial.user_attrs[TrialAttribute.RUN_ID] for trial in queue.list_best_trials()}
    registered_run_ids = {version.run_id for version in project.search_versions()}
    for run_id in completed_run_ids - best_run_ids - registered_run_ids:
        if (run := ActiveRun.from_run_id(project, run_id)).has_model():
            project.get_artifact_repository(run.artifact_uri).delete_artifacts("model")
