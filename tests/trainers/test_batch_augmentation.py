"""The finetune recipe's augmentation in NumPy and in a compiled step, and the decoded images."""

import shutil

import keras
import numpy as np
import pytest
from scipy import ndimage

from helpers.factories import create_image, write_images
from pollenlab.data import load_dataset
from pollenlab.serving import ImagePreprocessor, LetterboxPreprocessor
from pollenlab_trainers.finetune.augmentation import FinetuneAugmentation
from pollenlab_trainers.fit.batch_augmentation import AugmentationLayer
from pollenlab_trainers.fit.decoded_images import (
    DecodedImages,
    convert_to_pixels,
    load_decoded_images,
)
from pollenlab_trainers.pixel_effects import blur_images

GRAIN = create_image(0)
GRAIN_SIZE = np.array(GRAIN.size)
each_view = pytest.mark.parametrize("view", ["grey", "colour"])


@each_view
def test_validation_input_equals_served_input(view):
    preprocessor = ImagePreprocessor(view, 32)
    actual = FinetuneAugmentation(preprocessor).augment_grain(GRAIN, None)
    # A grey image is rounded to uint8 before its contrast is stretched.
    np.testing.assert_allclose(actual, preprocessor.transform(GRAIN), atol=1)


@each_view
def test_compiled_step_matches_numpy(view):
    preprocessor, rng = ImagePreprocessor(view, 32), np.random.default_rng(0)
    augmentation, pixels = (
        FinetuneAugmentation(preprocessor),
        convert_to_pixels(GRAIN, preprocessor),
    )
    images = DecodedImages(pixels[None], GRAIN_SIZE[None])
    layer = AugmentationLayer(images, augmentation, is_resident=True)
    samples = [layer.get_sample(0, rng) for _ in range(16)]
    indices, parameters = map(np.stack, zip(*samples, strict=True))
    model = layer.prepend_to(keras.Sequential([keras.Input((32, 32, 3)), keras.layers.Identity()]))
    model.compile(jit_compile=True)
    expected = augmentation.transform_batch(images.pixels[indices], parameters)
    assert len({image.tobytes() for image in expected}) > 8
    np.testing.assert_allclose(model.predict_on_batch((indices, parameters)), expected, atol=0.1)


def test_augmented_grains_take_all_eight_orientations():
    preprocessor, rng = ImagePreprocessor("grey", 32), np.random.default_rng(0)
    augmentation, original = FinetuneAugmentation(preprocessor, 0), preprocessor.transform(GRAIN)
    orientations = [
        np.rot90(image, turn).ravel() for image in (original, original[::-1]) for turn in range(4)
    ]
    copies = [augmentation.augment_grain(GRAIN, rng).ravel() for _ in range(60)]
    correlations = np.corrcoef(copies, orientations)[:60, 60:]
    assert set(correlations.argmax(axis=1)) == set(range(8))
    assert np.median(correlations.max(axis=1)) > 0.8


def test_blur_matches_scipy():
    images = np.random.default_rng(0).random((3, 20, 20, 1), np.float32)
    sigmas = np.array([0, 0.4, 2], np.float32)
    expected = [
        ndimage.gaussian_filter(image, sigma, axes=(0, 1))
        for image, sigma in zip(images, sigmas.tolist(), strict=True)
    ]
    np.testing.assert_allclose(blur_images(images, sigmas), expected, atol=1e-5)


@pytest.fixture
def grains(tmp_path):
    names = [f"{label}/{number}.png" for label in "ab" for number in range(3)]
    return load_dataset(write_images(tmp_path / "data", names)).grains


def test_decoded_images_are_reused_without_reading_the_files(grains, tmp_path):
    preprocessor = LetterboxPreprocessor(64)
    expected = [preprocessor.pad_grain(grain.read_image()) for grain in grains]
    load_decoded_images(grains, preprocessor, tmp_path)
    shutil.rmtree(tmp_path / "data")
    images = load_decoded_images(grains, preprocessor, tmp_path)
    np.testing.assert_array_equal(images.pixels, expected)
    assert images.grain_sizes.tolist() == [list(GRAIN.size)] * len(grains)


def test_damaged_decoded_images_are_decoded_again(grains, tmp_path):
    preprocessor = ImagePreprocessor("grey", 32)
    expected = np.array(load_decoded_images(grains, preprocessor, tmp_path).pixels)
    [path] = tmp_path.rglob("*.bin")
    path.write_bytes(bytes(path.stat().st_size))
    actual = load_decoded_images(grains, preprocessor, tmp_path).pixels
    np.testing.assert_array_equal(actual, expected)


def test_only_the_three_most_recently_used_files_are_kept(grains, tmp_path):
    for size in (10, 20, 30, 10, 40):
        load_decoded_images(grains, LetterboxPreprocessor(size), tmp_path)
    record_sizes = {path.stat().st_size // len(grains) for path in tmp_path.rglob("*.bin")}
    assert record_sizes == {8 + 3 * size**2 for size in (10, 30, 40)}
