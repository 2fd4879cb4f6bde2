"""Read the grains that the shipped encoder is trained on.

DATA has `pollen73s/` (Astolfi et al. 2020) and `new-zealand/` (the Classifynder set), each with a
subdirectory of crops for each taxon.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageSequence

from pollenlab.data import hash_pixels
from pollenlab.io import read_image
from pollenlab_trainers.frozen.debris import DEBRIS_PATH
from pollenlab_trainers.pretraining.batches import PREPROCESSOR, GrainSampler

_DOMAINS = ("pollen73s", "new-zealand")
# benchmarks/transfer.py tests these taxa in a second preparation or in another laboratory.
_EXCLUDED_TAXA = """
acrocomia_aculeta anadenanthera_colubrina archontophoenix_cunninghamiana aspilia_grazielae
chromolaena_laevigata cosmos_caudatus croton_urucurana dianella_tasmanica eucalyptus_sp gomphrena_sp
guazuma_ulmifolia hortia_oreadica hyptis_sp ligustrum_lucidum mimosa_pigra myrcia_guianensis
passiflora_gibertii piper_aduncum poaceae_sp protium_heptaphyllum sida_cerradoensis
solanum_sisymbriifolium tabebuia_rosealba tradescantia_Pallida tridax_procumbens zea_mays
BrachyglottisHuntii BrachyglottisRepanda Kunzea Lepto Lotus Metrosideros Olearia Poaceae
"""
_HOLDOUT_STRIDE = 5


class _Example(NamedTuple):
    image: Image.Image
    class_name: str
    domain_index: int


def read_grains(
    data_directory: Path, patch_count: int
) -> tuple[GrainSampler, list[str], list[str]]:
    """Return the grains, their classes and their ids. Every fifth file of a taxon is held out.

    Args:
        data_directory: DATA.
        patch_count: See `GrainSampler`.
    """
    images, grain_ids, class_names, domain_indices = [], [], [], []
    for image, class_name, domain_index in _read_examples(data_directory):
        pixels = PREPROCESSOR.resize_grain(PREPROCESSOR.prepare_grain(image))[..., 0]
        images.append(pixels.clip(0, 255).round().astype(np.uint8))
        grain_ids.append(hash_pixels(image))
        class_names.append(class_name)
        domain_indices.append(domain_index)
    classes, labels = np.unique(class_names, return_inverse=True)
    sampler = GrainSampler(np.stack(images), labels, np.array(domain_indices), patch_count)
    return sampler, classes.tolist(), grain_ids


def _read_examples(data_directory: Path) -> Iterator[_Example]:
    for domain_index, domain in enumerate(_DOMAINS):
        for directory in sorted((data_directory / domain).iterdir()):
            if directory.name not in _EXCLUDED_TAXA.split():
                paths = sorted(directory.iterdir())
                del paths[::_HOLDOUT_STRIDE]
                for path in paths:
                    yield _Example(read_image(path), directory.name, domain_index)
    with Image.open(DEBRIS_PATH) as file:
        for index, page in enumerate(ImageSequence.Iterator(file)):
            yield _Example(page.convert("RGB"), "debris", index % len(_DOMAINS))
