"""The cretan recipe: its head, its preprocessing, and its augmentation on host and device."""

import keras
import numpy as np
import pytest
from PIL import Image

from helpers.factories import create_image
from pollenlab.serving.preprocessing.image import LetterboxPreprocessor
from pollenlab_trainers.cretan.augmentation import create_augmenter
from pollenlab_trainers.cretan.batch_augmentation import (
    AugmentationParameters,
    CretanBatchAugmentation,
)
from pollenlab_trainers.cretan.build import create_design
from pollenlab_trainers.fit.batch_augmentation import AugmentationLayer
from pollenlab_trainers.fit.datasets import TrainingDataset, ValidationDataset
from pollenlab_trainers.fit.decoded_images import DecodedImages
from pollenlab_trainers.fit.device import TrainingDevice, use_device
from pollenlab_trainers.fit.loop import fit_model
from pollenlab_trainers.recipes import CretanSettings

PREPROCESSOR = LetterboxPreprocessor(64)
GRAINS = [create_image(0, (51, 40)), create_image(1, (64, 37))]
NO_AUGMENTATION = {
    **dict.fromkeys(("rotation", "shift_x", "shift_y"), "0,0"),
    **dict.fromkeys(("blur_chance", "contrast_chance", "brightness_chance"), 0),
    **dict.fromkeys(("flip_vertical", "flip_horizontal"), 0),
}


def test_head_matches_table_2():
    pooled = keras.Input((2048,))
    logits, _ = create_design(CretanSettings()).head(pooled, 20)
    layers = keras.Model(pooled, logits).layers[1:]
    units_and_rates = [getattr(layer, "units", None) or layer.rate for layer in layers]
    assert units_and_rates == [1024, 0.5, 512, 0.5, 256, 0.5, 128, 0.5, 20]


@pytest.mark.parametrize(
    ("size", "expected_size"), [((435, 419), (435, 419)), ((1024, 600), (512, 300))]
)
def test_preprocessor_pads_or_scales_without_cropping(size, expected_size):
    preprocessor = LetterboxPreprocessor(512)
    pixels = preprocessor.transform(preprocessor.prepare_grain(Image.new("RGB", size, "white")))
    grain_mask = pixels[..., 0] > 0
    assert (grain_mask.any(axis=0).sum(), grain_mask.any(axis=1).sum()) == expected_size
    assert pixels.mean() == pytest.approx(0, abs=1e-3)
    assert pixels.std() == pytest.approx(1, abs=1e-3)


def augment_on_host(seed, **settings):
    return create_augmenter(CretanSettings(**settings))(GRAINS[0], np.random.default_rng(seed))


def test_host_augmentation_is_seeded():
    assert augment_on_host(1) == augment_on_host(1) != augment_on_host(2)


def test_host_augmentation_follows_settings():
    actual = augment_on_host(1, **NO_AUGMENTATION | {"flip_horizontal": 1})
    assert actual == GRAINS[0].transpose(Image.Transpose.FLIP_LEFT_RIGHT)


def create_batch(augmentation, rng):
    images = np.stack([PREPROCESSOR.pad_grain(grain) for grain in GRAINS])
    parameters = np.stack(
        [augmentation.sample_parameters(np.array(grain.size), rng) for grain in GRAINS]
    )
    return keras.ops.convert_to_tensor(images), keras.ops.convert_to_tensor(parameters)


@pytest.mark.parametrize(
    "values",
    [
        {"blur_chance": 1, "blur": "1.2,1.2"},
        {"contrast_chance": 1, "contrast": "1.25,1.25"},
        {"brightness_chance": 1, "brightness": "1.3,1.3"},
        {"rotation": "37,37"},
        {"shift_x": "0.13,0.13", "shift_y": "-0.2,-0.2"},
        {"flip_vertical": 1},
        {"rotation": "-120,-120", "shift_x": "0.1,0.1", "flip_horizontal": 1},
    ],
    ids="-".join,
)
def test_batch_augmentation_matches_imgaug(values):
    settings, rng = CretanSettings(**NO_AUGMENTATION | values), np.random.default_rng(0)
    augmentation = CretanBatchAugmentation(settings)
    images, parameters = create_batch(augmentation, rng)
    expected = np.stack(
        [PREPROCESSOR.pad_grain(create_augmenter(settings)(grain, rng)) for grain in GRAINS]
    )
    actual = np.asarray(augmentation.augment_pixels(images, parameters))
    assert np.abs(np.asarray(images, float) - expected).mean() > 2
    assert np.abs(actual - expected).mean() < 0.5


def test_validation_input_equals_served_input():
    augmentation = CretanBatchAugmentation(CretanSettings())
    actual = np.asarray(augmentation.transform_batch(*create_batch(augmentation, None)))
    np.testing.assert_allclose(
        actual, [PREPROCESSOR.transform(grain) for grain in GRAINS], atol=1e-3
    )


def test_sampled_parameters_follow_table_1():
    augmentation, rng = CretanBatchAugmentation(CretanSettings()), np.random.default_rng(0)
    samples = [augmentation.sample_parameters(np.array([100, 50]), rng) for _ in range(4000)]
    columns = AugmentationParameters(*np.transpose(samples))
    for column, default, probability, low, high in (
        (columns.sigma, 0, 0.3, 0, 0.3),
        (columns.contrast, 1, 0.3, 0.75, 1.25),
        (columns.brightness, 1, 0.3, 0.7, 1.3),
        (columns.angle, 0, 1, -np.pi, np.pi),
        (columns.shift_x, 0, 1, -20, 20),
        (columns.shift_y, 0, 1, -10, 10),
        (columns.flip_x, 1, 0.5, -1, 1),
        (columns.flip_y, 1, 0.5, -1, 1),
    ):
        assert np.mean(column != default) == pytest.approx(probability, abs=0.03)
        assert [column.min(), column.max()] == pytest.approx([low, high], abs=0.01 * (high - low))


def fit_small_network(directory, is_resident):
    """Return the validation losses of a linear model of mean colour, and its images."""
    labels = np.arange(32) % 2
    pixels = np.random.default_rng(0).integers(0, 256, (32, 32, 32, 3), np.uint8)
    pixels[labels == 1, ..., 0] //= 3
    settings, device = CretanSettings(epochs=2, learning_rate=0.1), TrainingDevice(0, "float32", "")
    with use_device(device, 8):
        keras.utils.set_random_seed(0)
        layers = [keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(2, dtype="float32")]
        model = keras.Sequential([keras.Input((32, 32, 3)), *layers])
        images = DecodedImages(pixels, np.full((32, 2), 32))
        layer = AugmentationLayer(
            images, CretanBatchAugmentation(settings), is_resident=is_resident
        )
        history = fit_model(
            layer.prepend_to(model),
            TrainingDataset(layer.get_sample, np.arange(24), labels, 8, repeat_count=4),
            ValidationDataset(layer.get_sample, np.arange(24, 32), labels, 8),
            settings=settings,
            device=device,
            checkpoint_directory=directory,
            report=lambda *_: None,
        )
    return [metrics["val_loss"] for metrics in history], pixels


def test_resident_images_train_like_streamed_images_and_stay_out_of_checkpoints(tmp_path):
    losses = {}
    for is_resident in (True, False):
        (directory := tmp_path / str(is_resident)).mkdir()
        losses[is_resident], pixels = fit_small_network(directory, is_resident)
        assert max(path.stat().st_size for path in directory.iterdir()) < pixels.nbytes / 2
    assert losses[True] == pytest.approx(losses[False], rel=1e-4)
    assert losses[True][-1] < losses[True][0] / 2
