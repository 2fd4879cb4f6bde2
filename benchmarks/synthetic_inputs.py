"""Inputs of any size for the speed benchmark, simulated from the grains of DATA, and cached."""

import csv
import math
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

from perturbations import simulate_mild_change
from pollenlab.serving.embedding_store import compute_rank_in_class
from synthetic_fields import simulate_field

SEED = 9000
GRAINS_PER_FIELD = 20

_FIELDS_PER_TAXON = 5
_MIN_GRAINS_PER_TAXON = 10  # A small set has fewer taxa, so that it can be trained on.
_SHEET_TAXA = ("Thymbra", "Erica", "Olea", "Castanea", "Brassica", "Cistus", "Trifolium")


@dataclass(frozen=True)
class Inputs:
    """The paths of the inputs of one `size`. Each exists after its `create_` method is called."""

    data_directory: Path
    size: int
    cache_directory: Path

    def get_path(self, name, suffix=""):
        return self.cache_directory / f"{name}-{self.size}{suffix}"

    def create_grains(self):
        """Write `size` real grains by taxon, rotated and mildly perturbed, as "grains"."""
        taxon_count = max(2, self.size // _MIN_GRAINS_PER_TAXON)
        self._create_directory("grains", partial(_write_grain, self._list_files(taxon_count)))

    def create_fields(self):
        """Write `size` fields of five megapixels as "fields", and their box file beside them."""
        rows = self._create_directory("fields", partial(_write_field, self._list_files()))
        if rows:
            with self.get_path("fields", ".csv").open("w", newline="", encoding="utf-8") as stream:
                writer = csv.writer(stream)
                writer.writerow(("file", "label", "xmin", "ymin", "xmax", "ymax"))
                writer.writerows(row for field_rows in rows for row in field_rows)

    def create_reference_fields(self):
        """Write `size` fields of one taxon each as "slides", with a directory for each taxon."""
        self._create_directory("slides", partial(_write_reference_field, self.data_directory))

    def create_scan(self):
        """Write the `size` fields side by side as "scan", which is a tiled TIFF file."""
        self.create_fields()
        if (path := self.get_path("scan", ".tif")).exists():
            return
        fields = [
            np.asarray(Image.open(path)) for path in sorted(self.get_path("fields").iterdir())
        ]
        row_count = max(n for n in range(1, math.isqrt(self.size) + 1) if self.size % n == 0)
        scan = np.vstack([np.hstack(fields[row::row_count]) for row in range(row_count)])
        tifffile.imwrite(path.with_suffix(".new"), scan, tile=(512, 512), compression="jpeg")
        path.with_suffix(".new").rename(path)

    def create_count_sheet(self):
        """Write the manual counts of `size` samples as "counts", which is a CSV file."""
        counts = np.random.default_rng(SEED).integers(10, 200, (self.size, len(_SHEET_TAXA)))
        lines = [
            f"honey {index},{taxon},{count}\n"
            for index, row in enumerate(counts)
            for taxon, count in zip(_SHEET_TAXA, row, strict=True)
        ]
        self.get_path("counts", ".csv").write_text("".join(["sample,taxon,count\n", *lines]))

    def _list_files(self, taxon_count=None):
        """Return the image files in a seeded order that cycles through the taxa."""
        taxa = sorted(filter(Path.is_dir, self.data_directory.iterdir()))[:taxon_count]
        files = [file for taxon in taxa for file in sorted(taxon.iterdir())]
        files = np.random.default_rng(SEED).permutation(files)
        ranks = compute_rank_in_class(np.array([file.parent.name for file in files]))
        return files[np.argsort(ranks, kind="stable")].tolist()

    def _create_directory(self, name, write_file):
        """Fill a directory and its zip archive. Return `write_file`'s results, unless cached."""
        if (directory := self.get_path(name)).exists():
            return None
        staging_path = directory.with_suffix(".new")
        write_indexed_file = partial(write_file, staging_path, self.size)
        with ProcessPoolExecutor() as pool:
            chunk_size = 1 + self.size // 20
            results = list(pool.map(write_indexed_file, range(self.size), chunksize=chunk_size))
        shutil.make_archive(directory, "zip", staging_path)
        staging_path.rename(directory)
        return results


def _write_grain(source_files, directory, count, index):
    random = np.random.default_rng([SEED, count, index])
    source = source_files[index % len(source_files)]
    image = Image.open(source).convert("RGB")
    angle, fill_color = random.uniform(0, 360), image.getpixel((4, 4))
    rotated = image.rotate(angle, Image.Resampling.BILINEAR, fillcolor=fill_color)
    (directory / source.parent.name).mkdir(parents=True, exist_ok=True)
    simulate_mild_change(rotated, random).save(
        directory / source.parent.name / f"{index}.jpg", quality=92
    )


def _write_field(source_files, directory, count, index):
    """Write one field, and return its rows of a box file in the parent of `directory`."""
    random = np.random.default_rng([SEED, count, index])
    grains = [(path.parent.name, path) for path in random.choice(source_files, GRAINS_PER_FIELD)]
    jpeg, placed_grains = simulate_field(grains, random, sizes=(110, 260))
    directory.mkdir(parents=True, exist_ok=True)
    (directory / f"{index}.jpg").write_bytes(jpeg)
    return [
        (f"{directory.stem}/{index}.jpg", grain.taxon, x, y, x + width, y + height)
        for grain in placed_grains
        for x, y, width, height in [grain.box]
    ]


def _write_reference_field(data_directory, directory, count, index):
    """Write one field. Fields share no grain, since duplicates would keep them in one subset."""
    taxon_index, field_index = divmod(index, _FIELDS_PER_TAXON)
    taxon = sorted(filter(Path.is_dir, data_directory.iterdir()))[taxon_index]
    files = sorted(taxon.iterdir())[field_index::_FIELDS_PER_TAXON]
    _write_field(files, directory / taxon.name, count, index)
