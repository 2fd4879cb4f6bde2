"""Call a recipe's builder inside a run, and manage its temporary files and checkpoints."""

import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import Timeout

from pollenlab.errors import UnrecoverableTrainingError
from pollenlab.recipes import Trained, TrainingContext
from pollenlab.tracking import ActiveRun
from pollenlab.training.spec import TrainingSpec


class TrialPrunedError(Exception):
    """Raised by an `on_score` callback to stop a run early."""


@contextmanager
def run_recipe(
    run: ActiveRun,
    spec: TrainingSpec,
    validation_only: bool = False,
    on_score: Callable[[int, float], None] = lambda step, score: None,
) -> Iterator[Trained]:
    """Train a model, and yield the result. Its classifier's files exist until the block exits.

    Checkpoints are kept after a failure, so that the same `spec` can resume, and are deleted after
    the block succeeds.

    Args:
        run: Receives the settings, the per-step metrics and the durations.
        spec: What to train.
        validation_only: Whether the recipe may skip the final fit.
        on_score: Called with the step and the validation score after each epoch or fold.
    """

    def report_step(step: int, metrics: Mapping[str, float], score: float) -> None:
        run.log_batch(metrics, step=step, synchronous=False)
        on_score(step, score)

    workspace, start_time = run.project.workspace, time.perf_counter()
    run.log_batch(params=spec.settings.model_dump(mode="json"))
    with (
        TemporaryDirectory(prefix="pollenlab-", ignore_cleanup_errors=True) as temp_directory,
        ExitStack() as stack,
    ):
        checkpoint_directory = workspace.cache_directory / "checkpoints" / spec.key
        try:
            stack.enter_context(workspace.create_lock(f"task-{spec.key}").acquire(blocking=False))
        except Timeout:  # Another process is training the same spec, and owns its checkpoints.
            checkpoint_directory = Path(temp_directory, "checkpoints")
        context = TrainingContext(
            recipe_name=spec.recipe.name,
            split=spec.split,
            cache_directory=workspace.cache_directory,
            temp_directory=Path(temp_directory),
            checkpoint_directory=checkpoint_directory,
            report=report_step,
            is_validation_only=validation_only,
        )
        try:
            with run.monitor_system_metrics() if spec.recipe.requires_subprocess else nullcontext():
                trained = spec.recipe.build_model(context, spec.settings)
        except TrialPrunedError, UnrecoverableTrainingError:  # Neither can be resumed.
            shutil.rmtree(checkpoint_directory, ignore_errors=True)
            raise
        durations = {**trained.durations_seconds, "total": time.perf_counter() - start_time}
        duration_metrics = {f"seconds_{name}": seconds for name, seconds in durations.items()}
        run.log_batch(duration_metrics, synchronous=False)
        yield trained
        shutil.rmtree(checkpoint_directory, ignore_errors=True)
