"""The fit loop, its checkpoints, its datasets and its devices, on a tiny dense network."""

import json
from pathlib import Path

import keras
import numpy as np
import pytest

from helpers.cli import run_cli_json, run_python
from helpers.output_schema import assert_output_compatible
from pollenlab.errors import UnrecoverableTrainingError
from pollenlab.system.progress import StepEvent, set_progress_listener
from pollenlab_trainers.fit.activation_cache import cache_activations
from pollenlab_trainers.fit.checkpoint import find_best_epoch
from pollenlab_trainers.fit.datasets import TrainingDataset, ValidationDataset
from pollenlab_trainers.fit.device import TrainingDevice, get_cuda_hint, use_device
from pollenlab_trainers.fit.loop import count_steps_per_call, fit_model
from pollenlab_trainers.settings import LoopSettings

CPU = TrainingDevice(0, "float32", "")
POINTS = np.random.default_rng(0).normal(size=(96, 12)).astype(np.float32)
LABELS = (POINTS[:, 0] + POINTS[:, 1] ** 3 > 0).astype(int)


def load_point(index, rng):
    return POINTS[index] + (rng.normal(0, 0.01, 12) if rng else 0)


def create_validation_data():
    return ValidationDataset(load_point, np.arange(32, 96), LABELS, 8)


def fit_tiny_model(directory, report=lambda *_: None, device=CPU, **settings):
    """Return a model that soon overfits its 32 points, and each epoch's validation loss."""
    directory.mkdir(exist_ok=True)
    with use_device(device, 8):
        keras.utils.set_random_seed(0)
        layers = [keras.layers.Dense(64, "relu"), keras.layers.Dense(2, dtype="float32")]
        model = keras.Sequential([keras.Input((12,)), *layers])
        history = fit_model(
            model,
            TrainingDataset(load_point, np.arange(32), LABELS, 8),
            create_validation_data(),
            settings=LoopSettings(**{"learning_rate": 0.03, "decay": 0.99} | settings),
            device=device,
            checkpoint_directory=directory,
            report=report,
        )
    return model, [metrics["val_loss"] for metrics in history]


@pytest.fixture(scope="module")
def stopped_fit(tmp_path_factory):
    """The model, losses, checkpoint directory and progress events of a fit with patience=3."""
    directory, events = tmp_path_factory.mktemp("fit"), []
    set_progress_listener(events.append)
    try:
        return *fit_tiny_model(directory, epochs=30, patience=3), directory, events
    finally:
        set_progress_listener(None)


def test_early_stopping_restores_best_weights(stopped_fit):
    model, losses, directory, _ = stopped_fit
    assert 0 < np.argmin(losses) == len(losses) - 4
    assert model.evaluate(create_validation_data(), verbose=0)[0] == pytest.approx(min(losses))
    assert len(list(directory.glob("*.weights.h5"))) == 2


def test_epochs_emit_progress_events(stopped_fit):
    assert StepEvent("Epoch 2 of at most 30", 4, 4) in stopped_fit[-1]


def test_epoch_zero_is_best_only_after_warm_start():
    history = [{"val_loss": loss} for loss in (1.0, 3.0, float("nan"), 2.0)]
    assert find_best_epoch(history, is_warm_start=False) == 3
    assert find_best_epoch(history, is_warm_start=True) == 0


def test_resumed_and_restarted_fits_match_uninterrupted_fit(stopped_fit, tmp_path):
    def interrupt_after_epoch_2(epoch, *_):
        if epoch == 2:
            raise KeyboardInterrupt

    expected_losses = pytest.approx(stopped_fit[1][:4])
    with pytest.raises(KeyboardInterrupt):
        fit_tiny_model(tmp_path, interrupt_after_epoch_2, epochs=3)
    assert fit_tiny_model(tmp_path, epochs=3)[1] == expected_losses
    (tmp_path / "epoch-3.weights.h5").write_bytes(b"junk")
    assert fit_tiny_model(tmp_path, epochs=3)[1] == expected_losses


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision_with_xla_reduces_loss(tmp_path, policy):
    model, losses = fit_tiny_model(tmp_path, device=TrainingDevice(1, policy, ""), epochs=2)
    assert model.layers[0].dtype_policy.name == policy
    assert model.jit_compile
    assert min(losses) < losses[0]
    assert keras.config.dtype_policy().name == "float32"


def test_fit_is_mirrored_over_two_devices(tmp_path):
    # Logical devices can only be configured before TensorFlow is initialised.
    output = run_python(f"""if True:
        import json, pathlib, sys, tensorflow as tf
        [cpu] = tf.config.list_physical_devices("CPU")
        configurations = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, configurations)
        sys.path.insert(0, {str(Path(__file__).parent)!r})
        from test_fit import TrainingDevice, fit_tiny_model
        device = TrainingDevice(2, "mixed_bfloat16", "")
        model, losses = fit_tiny_model(pathlib.Path({str(tmp_path)!r}), device=device, epochs=2)
        print(json.dumps([model.distribute_strategy.num_replicas_in_sync, losses]))
    """)
    replica_count, losses = json.loads(output)
    assert replica_count == 2
    assert min(losses) < losses[0]


def test_out_of_memory_error_suggests_half_the_batch_size():
    with pytest.raises(UnrecoverableTrainingError, match="32 to 16") as error, use_device(CPU, 32):
        keras.ops.ones((2**25, 2**25))
    assert error.value.parameter == "batch_size"


def test_out_of_memory_is_not_inferred_from_message():
    with pytest.raises(ValueError, match="MemoryError"), use_device(CPU, 32):
        raise ValueError("No file named MemoryError.png")


@pytest.mark.parametrize(("step_count", "expected"), [(448, 16), (450, 15), (449, 1), (5, 5)])
def test_steps_per_call_divide_the_epoch(step_count, expected):
    assert count_steps_per_call(step_count, TrainingDevice(1, "mixed_bfloat16", "")) == expected
    assert count_steps_per_call(step_count, CPU) == 1


def test_cuda_extra_is_recommended_on_linux_only():
    assert "[cuda]" in get_cuda_hint("linux")
    assert "[cuda]" not in get_cuda_hint("win32")


def test_balanced_dataset_samples_classes_equally():
    labels = np.array([0] * 90 + [1] * 6)
    data = TrainingDataset(load_point, np.arange(96), labels, 12, repeat_count=15, is_balanced=True)
    targets = np.concatenate([data[step][1] for step in range(len(data))])
    assert targets.mean(axis=0) == pytest.approx([0.5, 0.5])


def test_training_batches_depend_only_on_epoch_and_step():
    data = TrainingDataset(load_point, np.arange(96), LABELS, 12)
    first_inputs = data[0][0]
    assert np.array_equal(data[0][0], first_inputs)
    data.set_epoch(1)
    assert not np.array_equal(data[0][0], first_inputs)


def test_activation_cache_is_reused_without_converting_network(tmp_path):
    def open_cache(create_network):
        return cache_activations(
            tmp_path / "activations",
            load_point,
            create_network=create_network,
            shape=(12,),
            augmentation_counts=[2, 0, 1],
            seed=0,
        )

    open_cache(lambda: np.stack)
    read_activations = open_cache(lambda: pytest.fail("The network was converted again."))
    unaugmented = [read_activations(index, None) for index in range(3)]
    np.testing.assert_array_equal(unaugmented, POINTS[:3].astype(np.float16))
    rng = np.random.default_rng(0)
    assert len({read_activations(0, rng).tobytes() for _ in range(30)}) == 3


def test_doctor_reports_device_and_reason(trained, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    report = run_cli_json("doctor", "--workspace", trained.workspace)
    assert_output_compatible("doctor", report)
    details = {check["name"]: check["detail"] for check in report["checks"]}
    assert report["ok"]
    assert "CPU, tensorflow, float32. No NVIDIA GPU is visible." in details["device"]
    assert "Version 2" in details["champion"]
