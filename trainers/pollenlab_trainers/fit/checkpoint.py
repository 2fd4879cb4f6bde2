"""Save the state of a fit after each epoch, so that it can resume after a kill at any moment."""

import json
import logging
import math
from pathlib import Path

import keras

from pollenlab.system import write_json

History = list[dict[str, float]]
"""The metrics of each epoch. Epoch 0 is the model before training."""

_logger = logging.getLogger("pollenlab.trainers")


def find_best_epoch(history: History, is_warm_start: bool) -> int:
    """Return the epoch with the lowest validation loss. Epoch 0 counts only after a warm start."""
    losses = [metrics["val_loss"] for metrics in history]
    epochs = range(0 if is_warm_start else 1, len(losses))
    return min(epochs, key=lambda epoch: (math.isnan(losses[epoch]), losses[epoch]), default=0)


class CheckpointStore:
    """Keeps the weights and the optimiser state of the latest epoch and of the best one.

    Attributes:
        history: The metrics of all saved epochs.
    """

    def __init__(self, directory: Path, model: keras.Model, is_warm_start: bool) -> None:
        self._directory, self._model, self._is_warm_start = directory, model, is_warm_start
        self._history_path = directory / "history.json"
        self.history: History = []

    @property
    def best_epoch(self) -> int:
        """The saved epoch with the lowest validation loss."""
        return find_best_epoch(self.history, self._is_warm_start)

    def restore_latest_epoch(self) -> bool:
        """Load the latest checkpoint. If there is none or it is damaged, return False."""
        if not self._history_path.exists():
            return False
        initial_values = [variable.numpy() for variable in self._list_variables()]
        try:
            self.history = json.loads(self._history_path.read_bytes())
            # The best epoch is loaded too, to detect damage before any further training.
            for epoch in (self.best_epoch, len(self.history) - 1):
                self._model.load_weights(self._get_weights_path(epoch))
        except (OSError, ValueError, KeyError) as error:
            _logger.warning("The checkpoint is damaged (%s), so training starts again.", error)
            for variable, value in zip(self._list_variables(), initial_values, strict=True):
                variable.assign(value)
            self.history = []
        return bool(self.history)

    def restore_best_epoch(self) -> None:
        """Load the weights of `best_epoch` into the model."""
        self._model.load_weights(self._get_weights_path(self.best_epoch))

    def save_epoch(self, metrics: dict[str, float]) -> None:
        """Save the model as the next epoch, and delete the checkpoints that are now obsolete."""
        latest_path = self._get_weights_path(len(self.history))
        self.history.append(metrics)
        self._model.save_weights(latest_path)
        write_json(self._history_path, self.history)
        retained_paths = {latest_path, self._get_weights_path(self.best_epoch)}
        for path in set(self._directory.glob("*.weights.h5")) - retained_paths:
            path.unlink()

    def _get_weights_path(self, epoch: int) -> Path:
        return self._directory / f"epoch-{epoch}.weights.h5"

    def _list_variables(self) -> list[keras.Variable]:
        """Return the variables in a checkpoint, which omits the uint8 images on the device."""
        variables = [*self._model.variables, *self._model.optimizer.variables]
        return [variable for variable in variables if variable.dtype != "uint8"]
