"""Finding the image of a scored grain by its content hash."""

import numpy as np

from helpers.factories import create_image, write_images
from pollenlab.data.duplicates import hash_pixels
from pollenlab.data.image_lookup import find_grain_images
from pollenlab.data.loader import load_dataset
from pollenlab.data.volumes import DEFAULT_VOLUME_OPTIONS, Volume, encode_ome_tiff


def test_lookup_finds_moved_boxed_and_stack_grains_but_not_replaced_files(tmp_path):
    old_directory = write_images(tmp_path / "old", ["a/1.png", "b/1.png", "b/2.png"])
    (tmp_path / "fields").mkdir()
    create_image(9, (200, 160)).save(tmp_path / "fields" / "field.png")
    boxes = "file,x,y,w,h,label\nfield.png,10,10,50,50,a\nfield.png,90,60,60,60,b\n"
    (tmp_path / "fields" / "boxes.csv").write_text(boxes)
    grains = [*load_dataset(old_directory).grains, *load_dataset(tmp_path / "fields").grains]
    stack = Volume(np.random.default_rng(0).integers(0, 256, (6, 20, 20), np.uint8))
    (tmp_path / "stack.tif").write_bytes(encode_ome_tiff(stack))
    files = {grain.id: str(grain.path) for grain in grains}
    files[hash_pixels(stack)] = str(tmp_path / "stack.tif")
    new_directory = old_directory.rename(tmp_path / "new")
    create_image(50).save(new_directory / "b" / "2.png")

    assert len(find_grain_images(files, [], DEFAULT_VOLUME_OPTIONS)) == 3
    images = find_grain_images(files, [tmp_path / "missing", new_directory], DEFAULT_VOLUME_OPTIONS)
    assert set(files) - set(images) == {grains[2].id}
    assert [hash_pixels(image) for image in images.values()] == list(images)
