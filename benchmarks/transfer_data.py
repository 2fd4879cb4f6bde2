"""Write the training sets and test rows of `transfer.py` as directories of class directories.

Every list of grains is shuffled and divided in two. Designs are compared on the development half,
and reported on the held-out half. Where a taxon has two preparations or slides, the development
half trains on the larger one, and the held-out half on the smaller one.
"""

import csv
import itertools
import random
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from pollenlab.segmentation import segment_fields

HALVES = ("development", "held-out")
THREE_LABS = ("oslo", "catania", "quebec")
# Pollen types that two laboratories share, with the first word of each of their directory names.
SHARED_TYPES = {
    "Asteraceae": "aspilia_grazielae chromolaena_laevigata cosmos_caudatus tridax_procumbens "
    "BrachyglottisHuntii BrachyglottisRepanda Olearia "
    "Corethrogyne Ericameria Heterotheca Lepidospartum Lessingia",
    "Myrtaceae": "eucalyptus_sp myrcia_guianensis Lepto Kunzea Metrosideros",
    "Poaceae": "poaceae_sp zea_mays Poaceae poaceae",
    "Croton": "croton_urucurana Croton",
    "Solanum": "solanum_sisymbriifolium Solanum",
    "Loteae": "Lotus Acmispon",
    "Nepetoideae": "hyptis_sp Salvia",
    "Alnus": "alnus",
    "Corylus": "corylus",
}
_TYPE_BY_NAME = {name: key for key, names in SHARED_TYPES.items() for name in names.split()}

_ATLAS_COUNT, _SAME_PREPARATION_COUNT, _TEST_COUNT = 8, 2, 10  # Grains of each class.
_TWO_CLASS_TRAIN_COUNT, _TWO_CLASS_TEST_COUNT, _ADAPTATION_COUNT = 20, 25, 5
_DEBRIS_COUNT = 60
_POOL_COUNT, _TWO_CLASS_POOL_COUNT = 16, 70
_FOREIGN_COUNT = 3  # Grains of each unseen taxon from another laboratory.
_UNSEEN_TAXON_STRIDE = 6
_MIN_PREPARATION_GAP, _MIN_CLASS_SIZE = 0.185, 3
_AREA_RATIO_RANGE = (0.6, 1.6)
_BOX_MARGIN = 0.08
# One Amsinckia slide looks like another taxon. On one Camissonia slide, the detector cuts out the
# apertures as if they were grains.
_EXCLUDED_SLIDES = ("AI030216", "CB040115")

type Classes = dict[str, list[Path]]


def write_benchmark_data(data_directory, output_directory, half):
    """Write `output_directory/MODEL/train`, and each test row of that model beside it."""
    is_held_out = half == "held-out"

    def read_classes(directory):
        return {
            path.name: _shuffle(path.iterdir())[is_held_out::2]
            for path in sorted(directory.iterdir())
        }

    crops = output_directory / "crops"
    labs = {name: read_classes(data_directory / "three-labs" / name) for name in THREE_LABS}
    debris = {
        "debris, Catania": {"debris": labs["catania"].pop("debris")[:_DEBRIS_COUNT]},
        "debris, honey": _cut_debris(data_directory, crops / "debris", is_held_out),
    }
    labs["pollen73s"], second_preparation = _divide_preparations(data_directory, is_held_out)
    labs["california"], second_slide = _cut_reference_fields(
        data_directory, crops / "california", is_held_out
    )
    labs["new-zealand"] = read_classes(data_directory / "new-zealand")
    ntnu = _cut_ntnu_boxes(data_directory, crops / "ntnu")
    labs["kjevik"] = {"poaceae": ntnu["kjevik_2020-06-25"]["poaceae"][is_held_out::2]}
    labs = {name: _merge_types(classes) for name, classes in labs.items()}

    def select_shared(atlas, *names):
        """Return the grains of other laboratories whose type is in `atlas`."""
        selected = defaultdict(list)
        for name in names:
            for key in sorted(labs[name].keys() & atlas.keys() & SHARED_TYPES.keys()):
                selected[key] += labs[name][key][:_TEST_COUNT]
        return selected

    # Quebec and New Zealand use the same dark-field instrument, so no class stands out by its look.
    atlases = {
        "pollen73s": labs["pollen73s"],
        "california": {
            key: paths for key, paths in labs["california"].items() if len(paths) >= _MIN_CLASS_SIZE
        },
        "dark-field": labs["new-zealand"] | labs["quebec"],
    }
    shifted_rows = {
        "pollen73s": {
            "second preparation": _merge_types(second_preparation),
            "bright-field laboratories": select_shared(labs["pollen73s"], "california", "kjevik"),
            "dark-field laboratory": select_shared(labs["pollen73s"], "new-zealand"),
        },
        "california": {
            "second slide": _merge_types(second_slide),
            "bright-field laboratories": select_shared(atlases["california"], "pollen73s"),
            "dark-field laboratory": select_shared(atlases["california"], "new-zealand"),
        },
        "dark-field": {
            "bright-field laboratories": select_shared(
                atlases["dark-field"], "pollen73s", "california", "kjevik", "oslo", "catania"
            )
        },
    }
    # The pollen encoder was trained on none of these taxa.
    foreign = dict.fromkeys(atlases, labs["california"])
    foreign["california"] = {
        key: paths for key, paths in labs["pollen73s"].items() if key in second_preparation
    }
    models = {}
    for name, atlas in atlases.items():
        rows = {
            row: _slice(grains, 0, 3 * _TEST_COUNT) for row, grains in shifted_rows[name].items()
        }
        tested = set().union(SHARED_TYPES, *rows.values())
        unseen = sorted(atlas.keys() - tested)[is_held_out::_UNSEEN_TAXON_STRIDE]
        known = {key: paths for key, paths in atlas.items() if key not in unseen}
        models[name] = {
            "train": _slice(known, 0, _ATLAS_COUNT),
            "same preparation": _slice(known, _ATLAS_COUNT, _SAME_PREPARATION_COUNT),
            **rows,
            "unseen taxa": {key: atlas[key][:_ATLAS_COUNT] for key in unseen},
            "unseen taxa, other laboratory": {
                key: paths[:_FOREIGN_COUNT]
                for key, paths in foreign[name].items()
                if key not in SHARED_TYPES
            },
            **debris,
        }
    train_end = _TWO_CLASS_TEST_COUNT + _TWO_CLASS_TRAIN_COUNT
    for name in THREE_LABS:
        models[name] = {"train": _slice(labs[name], _TWO_CLASS_TEST_COUNT, _TWO_CLASS_TRAIN_COUNT)}
        for other in THREE_LABS:
            row = "same preparation" if other == name else other
            models[name][row] = _slice(labs[other], 0, _TWO_CLASS_TEST_COUNT)
        models[name]["debris, Catania"] = debris["debris, Catania"]
        models[name]["adaptation"] = _slice(labs[name], train_end, _ADAPTATION_COUNT)
    models["ntnu"] = {
        "train": _slice(ntnu["oslo_2019-03-22"], 0, _TWO_CLASS_TRAIN_COUNT),
        "second slide": _slice(ntnu["oslo_2019-03-21"], 0, _TWO_CLASS_TEST_COUNT),
    }
    for name, rows in models.items():
        for row, classes in rows.items():
            _copy_classes(classes, output_directory / "models" / name / row)


def write_grain_pools(data_directory, output_directory):
    """Write `output_directory/pools/NAME` for each preparation, with grains of both halves.

    The pollen encoder was trained on none of these taxa.
    """
    pools = defaultdict(dict)
    for directory in sorted((data_directory / "pollen73s").iterdir()):
        larger, smaller = _cluster_preparations(directory)
        if smaller or directory.name in _TYPE_BY_NAME:
            pools["pollen73s"][directory.name] = larger[:_POOL_COUNT]
            pools["pollen73s, second"][directory.name] = smaller[:_POOL_COUNT]
    for directory in sorted((data_directory / "new-zealand").iterdir()):
        if directory.name in _TYPE_BY_NAME:
            pools["new-zealand"][directory.name] = _shuffle(directory.iterdir())[:_POOL_COUNT]
    for name, taxon in itertools.product(THREE_LABS, ("alnus", "corylus")):
        paths = _shuffle((data_directory / "three-labs" / name / taxon).iterdir())
        pools[name][taxon] = paths[:_TWO_CLASS_POOL_COUNT]
    slides = _cut_reference_fields(data_directory, output_directory / "crops", is_held_out=False)
    for name, classes in zip(("california", "california, second"), slides, strict=True):
        pools[name] = _slice(classes, 0, _POOL_COUNT)
    for name, classes in pools.items():
        _copy_classes(_merge_types(classes), output_directory / "pools" / name)


def _shuffle(items):
    shuffled = sorted(items)
    random.Random(0).shuffle(shuffled)
    return shuffled


def _slice(classes: Classes, start, count) -> Classes:
    return {key: paths[start : start + count] for key, paths in classes.items()}


def _copy_classes(classes: Classes, directory):
    for key, paths in classes.items():
        for index, path in enumerate(paths):
            (directory / key).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, directory / key / f"{index:03}{path.suffix}")


def _merge_types(classes: Classes) -> Classes:
    """Return `classes` with the taxa of each shared type interleaved into one class."""
    members = defaultdict(list)
    for name, paths in classes.items():
        members[_TYPE_BY_NAME.get(name.split()[0], name)].append(paths)
    return {
        key: [path for paths in itertools.zip_longest(*lists) for path in paths if path]
        for key, lists in members.items()
    }


def _measure_colors(path):
    """Return the chromaticity of the background and of the centre, and the log brightness."""
    with Image.open(path) as image:
        image.draft("RGB", (32, 32))
        cells = np.asarray(image.convert("RGB").resize((16, 16), Image.Resampling.BOX), float)
    corners = cells[np.ix_([1, 2, -3, -2], [1, 2, -3, -2])]
    logs = np.log(10 + np.stack([np.median(corners, (0, 1)), cells[4:12, 4:12].mean((0, 1))]))
    background, center = logs - logs.mean(axis=1, keepdims=True)
    return [*(3 * background), *center, logs[0].mean()]


def _cluster_preparations(directory) -> tuple[list[Path], list[Path]]:
    """Return a POLLEN73S taxon's larger preparation, and any smaller one (model-labelled).

    A taxon has two preparations if its colours form two clusters with a gap between them.
    """
    paths = np.array(sorted(directory.iterdir()))
    colors = np.array([_measure_colors(path) for path in paths])
    is_first = fcluster(linkage(colors, "ward"), 2, "maxclust") == 1
    is_larger = is_first if is_first.mean() >= 0.5 else ~is_first
    gap = cdist(colors[is_larger], colors[~is_larger]).min()
    if gap < _MIN_PREPARATION_GAP or (~is_larger).sum() < _MIN_CLASS_SIZE:
        return _shuffle(paths), []
    return _shuffle(paths[is_larger]), paths[~is_larger].tolist()


def _divide_preparations(data_directory, is_held_out) -> tuple[Classes, Classes]:
    """Return POLLEN73S's training grains, and those of another stain or lamp."""
    first, second = {}, {}
    for directory in sorted((data_directory / "pollen73s").iterdir()):
        larger, smaller = _cluster_preparations(directory)
        first[directory.name] = larger = larger[is_held_out::2]
        if smaller:
            first[directory.name], tested = (smaller, larger) if is_held_out else (larger, smaller)
            second[directory.name] = tested[:_ATLAS_COUNT]
    return first, second


def _detect_objects(fields, crop_directory, include_debris=False) -> dict[Path, int]:
    """Write a crop of each uncut grain in `fields`, and return the box area of each file."""
    crop_directory.mkdir(parents=True)
    areas = {}
    for field in fields:
        (result,) = segment_fields([(field.name, field)])
        for detection in [*result.grains, *(result.debris if include_debris else ())]:
            if not detection.is_cut:
                path = crop_directory / f"{len(areas):03}.png"
                detection.crop.save(path)
                areas[path] = detection.w * detection.h
    return areas


def _cut_reference_fields(data_directory, crop_directory, is_held_out):
    """Return detected grains of each taxon's first slide and of its second (model-labelled).

    There are too few to divide in two.
    """
    first, second = {}, {}
    for directory in sorted((data_directory / "reference-fields").iterdir()):
        planes_by_slide = defaultdict(lambda: defaultdict(list))
        for path in sorted(directory.iterdir()):
            slide, field = path.stem.split("_")[:2]
            if slide not in _EXCLUDED_SLIDES:
                planes_by_slide[slide][field[:-1]].append(path)
        slides = []
        for slide, fields in planes_by_slide.items():
            middle_planes = [planes[len(planes) // 2] for planes in fields.values()]
            areas = _detect_objects(middle_planes, crop_directory / slide)
            low, high = np.median(list(areas.values())) * np.array(_AREA_RATIO_RANGE)
            slides.append(_shuffle(path for path, area in areas.items() if low < area < high))
        slides.sort(key=len, reverse=not is_held_out)
        first[directory.name] = slides[0]
        if len(slides) > 1:
            second[directory.name] = slides[1][:_TEST_COUNT]
    return first, second


def _cut_debris(data_directory, crop_directory, is_held_out) -> Classes:
    """Return every kind of object that the detector proposes. A few are grains of unseen taxa."""
    fields = sorted((data_directory / "fields" / "debris-rich").iterdir())
    fields = fields[1:] if is_held_out else fields[:1]
    paths = _shuffle(_detect_objects(fields, crop_directory, include_debris=True))
    return {"debris": paths[:_DEBRIS_COUNT]}


def _cut_ntnu_boxes(data_directory, crop_directory) -> dict[str, Classes]:
    """Return the classes of each NTNU slide, without the grains that a field's edge cuts."""
    directory = data_directory / "boxed-fields" / "ntnu"
    with (directory / "boxes.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    random.Random(0).shuffle(rows)
    crop_directory.mkdir(parents=True)
    slides = defaultdict(lambda: defaultdict(list))
    for index, row in enumerate(rows):
        x, y, width, height = (float(row[key]) for key in "xywh")
        paths = slides[row["slide"]][row["label"]]
        margin = _BOX_MARGIN * width
        left, top, right, bottom = x - margin, y - margin, x + width + margin, y + height + margin
        with Image.open(directory / row["file"]) as field:
            is_inside = min(left, top, field.width - right, field.height - bottom) >= 0
            if is_inside and len(paths) < _TWO_CLASS_TEST_COUNT:
                paths.append(crop_directory / f"{index}.png")
                field.crop((left, top, right, bottom)).save(paths[-1])
    return slides
