"""Train for a number of steps on randomly drawn batches, with checkpoints to resume from."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import keras
import numpy as np
from threadpoolctl import threadpool_limits

from pollenlab.array_types import FloatArray
from pollenlab.system import track_progress

type BatchSampler = Callable[[Sequence[int], int], tuple[Any, FloatArray]]
"""Returns the inputs and targets for a seed and a batch size. Workers receive it pickled."""

CHECKPOINT_FILE = "checkpoint.weights.h5"
_CHECKPOINT_INTERVAL = 250
_WARMUP_STEPS = 30
_DECAY_SHARE = 0.6
_MIN_LEARNING_RATE_SHARE = 0.02

_logger = logging.getLogger("pollenlab.trainers")
_worker_samplers: list[BatchSampler] = []


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The settings of one training stage.

    Attributes:
        step_count: The number of optimiser steps.
        batch_size: Examples per step.
        learning_rate: The peak rate, between a linear warm-up and a linear decay.
        seed: Selects the sequence of batches.
        worker_count: Processes that draw batches. With 0, the training process draws them.
    """

    step_count: int
    batch_size: int
    learning_rate: float
    seed: int = 0
    worker_count: int = 0

    def get_learning_rate(self, step: int) -> float:
        """Return the learning rate at `step`."""
        decay = max((1 - step / self.step_count) / _DECAY_SHARE, _MIN_LEARNING_RATE_SHARE)
        return self.learning_rate * min(1, (step + 1) / _WARMUP_STEPS, decay)


def run_steps(
    network: keras.Model,
    draw_batch: BatchSampler,
    schedule: Schedule,
    output_directory: Path,
    description: str,
) -> None:
    """Train the compiled `network`, resuming from the checkpoint in `output_directory` if any."""
    optimizer = network.optimizer
    optimizer.build(network.trainable_variables)
    output_directory.mkdir(parents=True, exist_ok=True)
    checkpoint = output_directory / CHECKPOINT_FILE
    if checkpoint.exists():
        network.load_weights(checkpoint)
    losses = []
    steps = range(int(optimizer.iterations.numpy()), schedule.step_count)
    progress = track_progress(steps, description, "steps")
    batches = _draw_batches(draw_batch, schedule, steps)
    for step, (inputs, targets) in zip(progress, batches, strict=True):
        optimizer.learning_rate = schedule.get_learning_rate(step)
        losses.append(network.train_on_batch(inputs, targets))
        network.reset_metrics()
        if (step + 1) % _CHECKPOINT_INTERVAL == 0 or step + 1 == schedule.step_count:
            _logger.info("Step %d of %d: loss %.3f", step + 1, schedule.step_count, np.mean(losses))
            losses.clear()
            partial_checkpoint = checkpoint.with_name(f"partial.{CHECKPOINT_FILE}")
            network.save_weights(partial_checkpoint)
            partial_checkpoint.replace(checkpoint)


def _draw_batches(
    draw_batch: BatchSampler, schedule: Schedule, steps: range
) -> Iterator[tuple[Any, FloatArray]]:
    seeds = [(schedule.seed, step) for step in steps]
    if not schedule.worker_count:
        yield from (draw_batch(seed, schedule.batch_size) for seed in seeds)
        return
    context, worker_count = multiprocessing.get_context("spawn"), schedule.worker_count
    with ProcessPoolExecutor(worker_count, context, _initialize_worker, (draw_batch,)) as pool:
        draw = partial(_draw_in_worker, batch_size=schedule.batch_size)
        yield from pool.map(draw, seeds, buffersize=2 * worker_count)


def _initialize_worker(draw_batch: BatchSampler) -> None:
    cv2.setNumThreads(0)
    threadpool_limits(1)
    _worker_samplers.append(draw_batch)


def _draw_in_worker(seed: tuple[int, int], batch_size: int) -> tuple[Any, FloatArray]:
    return _worker_samplers[0](seed, batch_size)
