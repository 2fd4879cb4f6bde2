"""Fit a model epoch by epoch, with live metrics, checkpoints and early stopping."""

import logging
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import keras

from pollenlab.errors import UnrecoverableTrainingError
from pollenlab.system import open_progress_bar
from pollenlab_trainers.fit.checkpoint import CheckpointStore, History
from pollenlab_trainers.fit.datasets import TrainingDataset, ValidationDataset
from pollenlab_trainers.fit.device import TrainingDevice
from pollenlab_trainers.settings import LoopSettings

# Steps in one call to a GPU, which avoids Python's overhead between them.
_MAX_STEPS_PER_CALL = 16
# A shorter epoch draws no progress bar.
_PROGRESS_DELAY_SECONDS = 5

_logger = logging.getLogger("pollenlab.trainers")


def fit_model(
    model: keras.Model,
    training_data: TrainingDataset,
    validation_data: ValidationDataset,
    *,
    settings: LoopSettings,
    device: TrainingDevice,
    checkpoint_directory: Path,
    report: Callable[[int, Mapping[str, float], float], None],
    label_smoothing: float = 0.0,
    warm_start: Callable[[], None] | None = None,
) -> History:
    """Train `model`, and leave it with the weights of its best epoch. Call inside `use_device`.

    Args:
        model: An uncompiled model that outputs logits.
        training_data: The training batches.
        validation_data: The batches whose loss decides early stopping and the best epoch.
        settings: The learning rate schedule and the stopping rule.
        device: Decides whether steps are compiled.
        checkpoint_directory: An existing directory. An interrupted fit resumes from it.
        report: Gets each epoch's number, metrics and validation accuracy, resumed epochs included.
        label_smoothing: The label smoothing of the cross-entropy loss.
        warm_start: Initialises the weights before epoch 0. A resumed fit does not call it.

    Returns:
        The metrics of each epoch.

    Raises:
        UnrecoverableTrainingError: The loss diverged.
    """
    learning_rate = keras.optimizers.schedules.ExponentialDecay(
        settings.learning_rate, len(training_data), settings.decay, staircase=True
    )
    model.compile(
        keras.optimizers.Adam(learning_rate),
        keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=label_smoothing),
        metrics=["accuracy"],
        jit_compile=device.uses_xla or keras.backend.backend() == "jax",
    )
    model.optimizer.build(model.trainable_variables)
    checkpoints = CheckpointStore(checkpoint_directory, model, warm_start is not None)

    def report_epoch(epoch: int) -> None:
        metrics = checkpoints.history[epoch]
        prefixed_metrics = {f"epoch_{name}": value for name, value in metrics.items()}
        report(epoch, prefixed_metrics, metrics["val_accuracy"])

    if checkpoints.restore_latest_epoch():
        _logger.info("Resuming after epoch %d", len(checkpoints.history) - 1)
    else:
        if warm_start:
            warm_start()
        checkpoints.save_epoch(_evaluate_model(model, validation_data))
    for epoch in range(len(checkpoints.history)):
        report_epoch(epoch)
    for epoch in range(len(checkpoints.history), settings.epochs + 1):
        if epoch - checkpoints.best_epoch > settings.patience:
            break
        model.steps_per_execution = count_steps_per_call(len(training_data), device)
        metrics = _train_epoch(model, training_data, epoch, settings.epochs)
        metrics |= _evaluate_model(model, validation_data)
        if not math.isfinite(metrics["loss"]):
            raise UnrecoverableTrainingError(
                f"The loss diverged in epoch {epoch}. "
                f"Reduce learning_rate, which is {settings.learning_rate:g}.",
                parameter="learning_rate",
            )
        checkpoints.save_epoch(metrics)
        _logger.info(
            "Epoch %d: loss %.3f, validation loss %.3f, accuracy %.1f%%",
            epoch,
            metrics["loss"],
            metrics["val_loss"],
            100 * metrics["val_accuracy"],
        )
        report_epoch(epoch)
    checkpoints.restore_best_epoch()
    return checkpoints.history


def count_steps_per_call(step_count: int, device: TrainingDevice) -> int:
    """Return a divisor of an epoch's `step_count`: a remainder would need a second compilation."""
    limit = _MAX_STEPS_PER_CALL if device.uses_xla else 1
    return max(count for count in range(1, limit + 1) if step_count % count == 0)


def _evaluate_model(model: keras.Model, validation_data: ValidationDataset) -> dict[str, float]:
    # More steps per call would compile the evaluation twice: for full calls, and for the rest.
    model.steps_per_execution = 1
    metrics = model.evaluate(validation_data, verbose=0, return_dict=True)
    return {f"val_{name}": float(value) for name, value in metrics.items()}


def _train_epoch(
    model: keras.Model, training_data: TrainingDataset, epoch: int, max_epoch: int
) -> dict[str, float]:
    training_data.set_epoch(epoch)
    start_time, step_count = time.perf_counter(), len(training_data)
    with open_progress_bar(
        f"Epoch {epoch} of at most {max_epoch}",
        step_count,
        "steps",
        leave=False,
        delay_seconds=_PROGRESS_DELAY_SECONDS,
    ) as progress_bar:
        callback = keras.callbacks.LambdaCallback(
            on_train_batch_end=lambda batch, logs: progress_bar.update(model.steps_per_execution)
        )
        callback.async_safe = True  # Otherwise every step waits for the device.
        history = model.fit(training_data, verbose=0, shuffle=False, callbacks=[callback]).history
    images_per_second = step_count * training_data.batch_size / (time.perf_counter() - start_time)
    metrics = {name: float(values[-1]) for name, values in history.items()}
    return metrics | {"images_per_second": images_per_second}
