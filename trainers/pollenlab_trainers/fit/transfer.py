"""Fine-tune a backbone under a recipe's head, and convert the result to a served classifier."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import keras
import numpy as np
from numpy.random import Generator
from PIL import Image

from pollenlab.array_types import FloatArray
from pollenlab.data import Split
from pollenlab.errors import PollenlabError
from pollenlab.recipes import Trained, TrainingContext
from pollenlab.serving import (
    ImagePreprocessor,
    LetterboxPreprocessor,
    NeuralClassifier,
    OpenVinoNetwork,
)
from pollenlab_trainers.backbones.catalog import BACKBONES
from pollenlab_trainers.backbones.factory import load_network
from pollenlab_trainers.backbones.openvino_export import write_graph
from pollenlab_trainers.backbones.update_provenance import describe_overlap, describe_weights
from pollenlab_trainers.backbones.weights import BackboneWeights, find_weights
from pollenlab_trainers.fit.activation_cache import cache_activations
from pollenlab_trainers.fit.batch_augmentation import AugmentationLayer, BatchAugmentation
from pollenlab_trainers.fit.checkpoint import History, find_best_epoch
from pollenlab_trainers.fit.datasets import (
    ImageSampleLoader,
    SampleLoader,
    TrainingDataset,
    ValidationDataset,
)
from pollenlab_trainers.fit.decoded_images import load_decoded_images
from pollenlab_trainers.fit.device import TrainingDevice, find_device, use_device
from pollenlab_trainers.fit.evaluation import calibrate_network
from pollenlab_trainers.fit.loop import fit_model
from pollenlab_trainers.settings import FitSettings
from pollenlab_trainers.tensor_types import Tensor

# The fraction of a GPU's memory that the images may take. The rest is for activations.
_MAX_RESIDENT_FRACTION = 0.15
# On a CPU, `trained_stages="auto"` trains one stage in this many.
_CPU_STAGE_DIVISOR = 6

_logger = logging.getLogger("pollenlab.trainers")


@dataclass(frozen=True)
class Design:
    """The parts of a fine-tuned network that a recipe chooses.

    Attributes:
        view: Prepares a grain image and converts it to the network input.
        augment: Converts a prepared image to a randomly augmented network input.
        pool: Reduces the output of the backbone's last stage to a vector, without weights.
        head: Takes that vector and the class count, and returns the logits and the embedding.
        train_batch_norm: Whether a pretrained backbone's batch normalisation is trained.
        smoothing: The label smoothing of the loss.
        warm_start: Initialises the head. It takes the model, a model from a batch's inputs to
            the head's input, and the training batches.
        batch_augmentation: The equivalent of `augment` that runs on the device inside the
            training step.
    """

    view: ImagePreprocessor | LetterboxPreprocessor
    augment: Callable[[Image.Image, Generator], FloatArray]
    pool: Callable[[Tensor], Tensor]
    head: Callable[[Tensor, int], tuple[Tensor, Tensor]]
    train_batch_norm: bool
    smoothing: float = 0.0
    warm_start: Callable[[keras.Model, keras.Model, TrainingDataset], None] | None = None
    batch_augmentation: BatchAugmentation | None = None


def train_network(
    job: TrainingContext, split: Split, settings: FitSettings, design: Design
) -> Trained:
    """Fine-tune on the training grains, calibrate on the validation grains, and predict.

    Args:
        job: The context that the recipe's builder received.
        split: `job.split`, or a split derived from it.
        settings: The backbone and the fit loop's settings.
        design: The recipe's preprocessing, augmentation and head.

    Raises:
        PollenlabError: There are no validation grains, or the weights cannot be loaded.
        UnrecoverableTrainingError: The loss diverged, or the device ran out of memory.
    """
    start_time, backbone = time.perf_counter(), BACKBONES[settings.backbone]
    if not ((split.subsets == "val") & split.scored_mask).any():
        raise PollenlabError(
            "Early stopping needs validation grains, which requires a class with at least three "
            "slides. Add slides, or use the recipe frozen, which cross-validates by slide. If a "
            "stored split left only duplicates of training grains for validation, use a new "
            "project.",
            parameter="recipe",
        )
    weights, device = find_weights(backbone, settings.weights), find_device(settings.precision)
    _logger.info("Training on %s. %s", device, device.reason)
    settings = _round_up_batch_size(settings, device)
    tuner = _FineTuner(
        context=job, split=split, settings=settings, design=design, weights=weights, device=device
    )
    tensors, history = tuner.fit()
    fit_end_time = time.perf_counter()

    network = tuner.convert_for_serving(tensors)
    classes = split.dataset.classes
    calibrated = calibrate_network(NeuralClassifier(design.view, network, len(classes)), split)
    notes = list(describe_overlap(backbone, weights, split.dataset))
    if unscored := sorted(set(classes) - set(calibrated.predictions.rows["label"])):
        notes.append(f"This recipe has no folds, so it did not score {', '.join(unscored)}.")
    return Trained(
        classifier=calibrated.classifier,
        predictions=calibrated.predictions,
        unknown_threshold=calibrated.unknown_threshold,
        train_mask=split.subsets == "train",
        name=f"{job.recipe_name} {backbone.name}",
        abbreviation=backbone.abbreviation,
        is_pretrained=weights.path is not None,
        notes=notes,
        durations_seconds={
            "fit": fit_end_time - start_time,
            "scoring": time.perf_counter() - fit_end_time,
        },
        metadata={
            **describe_weights(backbone, weights),
            "device": str(device),
            "trained_stages": str(tuner.trained_stage_count),
            "cached_activations": str(tuner.uses_activation_cache),
            "best_epoch": str(find_best_epoch(history, design.warm_start is not None)),
            "batch_size": str(settings.batch_size),
        },
    )


@dataclass(frozen=True, kw_only=True)
class _NetworkTensors:
    """The tensors at which one network is split into models, from input to output."""

    pixels: Tensor
    freeze_boundary: Tensor
    pooled: Tensor
    logits: Tensor
    embedding: Tensor


@dataclass(frozen=True, kw_only=True)
class _FineTuner:
    """Builds, fits and converts the network of one run."""

    context: TrainingContext
    split: Split
    settings: FitSettings
    design: Design
    weights: BackboneWeights
    device: TrainingDevice

    @property
    def trained_stage_count(self) -> int:
        requested = self.settings.trained_stages
        stage_count = BACKBONES[self.settings.backbone].stage_count
        if isinstance(requested, int):
            return min(requested, stage_count)
        if requested == "all" or self.device.gpu_count or self.weights.path is None:
            return stage_count
        return max(1, stage_count // _CPU_STAGE_DIVISOR)

    @property
    def uses_activation_cache(self) -> bool:
        """On a CPU, caching is faster once it means fewer passes through the frozen stages."""
        settings = self.settings
        return (
            not self.device.gpu_count
            and self.trained_stage_count < BACKBONES[settings.backbone].stage_count
            and 0 < settings.cached_copies < settings.epochs * settings.repeats
        )

    @property
    def _checkpoint_directory(self) -> Path:
        """A checkpoint is valid only for the same weights, freeze boundary and dtype policy."""
        name = f"{self.weights.digest}-{self.trained_stage_count}-{self.device.dtype_policy}"
        return self.context.checkpoint_directory / name

    def fit(self) -> tuple[_NetworkTensors, History]:
        settings, design, dataset = self.settings, self.design, self.split.dataset
        self._checkpoint_directory.mkdir(parents=True, exist_ok=True)
        indices = np.flatnonzero(np.isin(self.split.subsets, ["train", "val"]))
        is_training, labels = self.split.subsets[indices] == "train", dataset.labels[indices]
        grains = [dataset.grains[index] for index in indices]
        load_image = ImageSampleLoader(grains, design.view, design.augment)
        with use_device(self.device, settings.batch_size):
            tensors = self._build_network()
            inputs = tensors.freeze_boundary if self.uses_activation_cache else tensors.pixels
            model = keras.Model(inputs, tensors.logits)
            # Keras rejects a model without layers, which this is if only the head is trained.
            features = keras.layers.Identity(dtype="float32")(tensors.pooled)
            training_model, feature_model = model, keras.Model(inputs, features)
            load_sample: SampleLoader = load_image
            if self.uses_activation_cache:
                load_sample = cache_activations(
                    self._checkpoint_directory / "activations",
                    load_image,
                    create_network=partial(self._convert_frozen_stages, tensors),
                    shape=tuple(inputs.shape[1:]),
                    augmentation_counts=np.where(is_training, settings.cached_copies, 0).tolist(),
                    seed=settings.seed,
                )
            elif design.batch_augmentation:
                images = load_decoded_images(grains, design.view, self.context.cache_directory)
                max_bytes = _MAX_RESIDENT_FRACTION * self.device.memory_bytes
                layer = AugmentationLayer(
                    images, design.batch_augmentation, is_resident=images.pixels.nbytes < max_bytes
                )
                load_sample = layer.get_sample
                training_model, feature_model = map(layer.prepend_to, (model, feature_model))
            training_data = TrainingDataset(
                load_sample,
                np.flatnonzero(is_training),
                labels,
                settings.batch_size,
                seed=settings.seed,
                repeat_count=settings.repeats,
                is_balanced=settings.balance,
            )
            warm_start = None
            if design.warm_start:
                warm_start = partial(design.warm_start, model, feature_model, training_data)
            history = fit_model(
                training_model,
                training_data,
                ValidationDataset(
                    load_sample, np.flatnonzero(~is_training), labels, settings.batch_size
                ),
                settings=settings,
                device=self.device,
                checkpoint_directory=self._checkpoint_directory,
                report=self.context.report,
                label_smoothing=design.smoothing,
                warm_start=warm_start,
            )
        return tensors, history

    def convert_for_serving(self, tensors: _NetworkTensors) -> OpenVinoNetwork:
        """Return a graph that outputs the logits, followed by the embedding."""
        if self.device.gpu_count:  # Rebuild the network in float32, on one device.
            fitted_weights = keras.Model(tensors.pixels, tensors.logits).get_weights()
            tensors = self._build_network()
            keras.Model(tensors.pixels, tensors.logits).set_weights(fitted_weights)
        outputs = keras.ops.concatenate([tensors.logits, tensors.embedding], 1)
        return self._convert_model(keras.Model(tensors.pixels, outputs), "network.xml")

    def _convert_frozen_stages(self, tensors: _NetworkTensors) -> OpenVinoNetwork:
        model = keras.Model(tensors.pixels, tensors.freeze_boundary)
        return self._convert_model(model, "frozen-stages.xml")

    def _convert_model(self, model: keras.Model, file_name: str) -> OpenVinoNetwork:
        graph_path = self.context.temp_directory / file_name
        write_graph(model, graph_path)
        return OpenVinoNetwork(graph_path)

    def _build_network(self) -> _NetworkTensors:
        settings, design = self.settings, self.design
        keras.utils.set_random_seed(settings.seed)
        network = load_network(
            BACKBONES[settings.backbone],
            self.weights,
            settings.size,
            raw_pixels=isinstance(design.view, ImagePreprocessor),
        )
        keras.utils.set_random_seed(settings.seed)
        pooled = design.pool(network.outputs[-1])
        frozen_stage_count = len(network.outputs) - self.trained_stage_count
        freeze_boundary = [network.input, *network.outputs[:-1], pooled][frozen_stage_count]
        if frozen_stage_count:
            keras.Model(network.input, freeze_boundary).trainable = False
        if self.weights.path is not None and not design.train_batch_norm:
            for layer in network.layers:
                if isinstance(layer, keras.layers.BatchNormalization):
                    layer.trainable = False
        logits, embedding = design.head(pooled, len(self.split.dataset.classes))
        return _NetworkTensors(
            pixels=network.input,
            freeze_boundary=freeze_boundary,
            pooled=pooled,
            logits=logits,
            embedding=embedding,
        )


def _round_up_batch_size(settings: FitSettings, device: TrainingDevice) -> FitSettings:
    increase = -settings.batch_size % max(1, device.gpu_count)
    if not increase:
        return settings
    batch_size = settings.batch_size + increase
    _logger.info("Using batch_size=%d, a multiple of the GPU count", batch_size)
    return settings.model_copy(update={"batch_size": batch_size})
