"""Compare a stitched scan with the sum of its fields, and measure a one-gigapixel scan.

python benchmarks/scans.py FIELDS [--only stitched|gigapixel] [--sediment FRACTION]

FIELDS is a directory of real fields of one size and magnification. The stitched scan has about 59
megapixels. The gigapixel scan is simulated: a JPEG-compressed, tiled TIFF without a pyramid, in
which a patch repeats the stitched fields, and the rest is bare glass. A missed target exits 1.
"""

import argparse
import itertools
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

from pollenlab.io.discovery import find_images
from pollenlab.segmentation.pipeline import segment_fields

STITCHED_PIXELS = 59_000_000
GIGAPIXEL_SIZE = 31_744
TIFF_TILE_SIZE = 512
MAX_COUNT_ERROR = 0.03
MAX_MEMORY_BYTES = 2e9


def stitch_fields(directory):
    """Return evenly chosen fields of `directory`, and the image of them all side by side."""
    paths = find_images([directory])[0]
    width, height = Image.open(paths[0]).size
    side_count = math.isqrt(STITCHED_PIXELS // (width * height))
    indices = np.linspace(0, len(paths) - 1, side_count**2, dtype=int)
    scan = Image.new("RGB", (side_count * width, side_count * height))
    for position, index in enumerate(indices):
        row, column = divmod(position, side_count)
        scan.paste(Image.open(paths[index]), (column * width, row * height))
    return [paths[index] for index in indices], np.asarray(scan)


def count_grains(path):
    """Return the numbers of grains, of cut grains and of edge objects in `path`."""
    counts = np.zeros(3, int)
    for field in segment_fields([(str(path), path)]):
        cut_count = sum(grain.is_cut for grain in field.grains)
        counts += len(field.grains), cut_count, len(field.edge_objects)
    return counts


def measure_stitched_scan(paths, pixels, work_directory):
    """Return the counts of the fields and of their scan."""
    scan_path = work_directory / "stitched.tif"
    tifffile.imwrite(scan_path, pixels)
    field_count, cut_count, edge_count = sum(map(count_grains, paths)).tolist()
    start_seconds = time.process_time()
    scan_count = int(count_grains(scan_path)[0])
    return {
        "fields": len(paths),
        "grains_in_fields": field_count,
        "of_which_cut": cut_count,
        "uncounted_at_field_edges": edge_count,
        "grains_in_scan": scan_count,
        "cpu_seconds": round(time.process_time() - start_seconds),
        "meets_target": abs(scan_count / field_count - 1) <= MAX_COUNT_ERROR,
    }


def write_gigapixel_scan(path, pixels, sediment_fraction):
    """Write a scan whose top left square, `sediment_fraction` of its area, repeats `pixels`."""
    size = TIFF_TILE_SIZE
    tile_count = GIGAPIXEL_SIZE // size
    sediment_count = round(tile_count * math.sqrt(sediment_fraction))
    row_count, column_count = (side // size for side in pixels.shape[:2])
    sediment_tiles = {
        (row, column): imagecodecs.jpeg8_encode(
            pixels[row * size : (row + 1) * size, column * size : (column + 1) * size].copy(), 90
        )
        for row, column in itertools.product(range(row_count), range(column_count))
    }
    noise = np.random.default_rng(0).normal(0, 2, (size, size, 1))
    glass = np.clip(np.median(pixels[::16, ::16], axis=(0, 1)) + noise, 0, 255).astype(np.uint8)
    glass_tile = imagecodecs.jpeg8_encode(glass, 90)
    tiles = (
        sediment_tiles[row % row_count, column % column_count]
        if max(row, column) < sediment_count
        else glass_tile
        for row, column in itertools.product(range(tile_count), repeat=2)
    )
    shape = GIGAPIXEL_SIZE, GIGAPIXEL_SIZE, 3
    tifffile.imwrite(path, tiles, shape=shape, dtype="uint8", tile=(size, size), compression="jpeg")


def measure_gigapixel_scan(pixels, sediment_fraction, work_directory):
    """Return the cost of the whole `segment` process, which writes crops and overlays."""
    scan_path = work_directory / "gigapixel.tif"
    write_gigapixel_scan(scan_path, pixels, sediment_fraction)
    command = ["segment", str(scan_path), "--out", str(work_directory / "grains"), "--json"]
    output = subprocess.check_output([sys.executable, "-m", "pollenlab", *command])
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "sediment_fraction": sediment_fraction,
        "grains": len(json.loads(output)["grains"]),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime),
        "peak_memory_gb": round(peak_bytes / 1e9, 2),
        "meets_target": peak_bytes < MAX_MEMORY_BYTES,
    }


def main():
    """Print the results as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fields", type=Path)
    parser.add_argument("--only", choices=("stitched", "gigapixel"))
    parser.add_argument("--sediment", type=float, default=0.1, help="of the gigapixel scan's area")
    arguments = parser.parse_args()
    paths, pixels = stitch_fields(arguments.fields)
    results = {}
    with tempfile.TemporaryDirectory() as directory:
        # This runs first, because a child's peak memory includes its parent's at the fork.
        if arguments.only != "stitched":
            results["gigapixel"] = measure_gigapixel_scan(
                pixels, arguments.sediment, Path(directory)
            )
        if arguments.only != "gigapixel":
            results["stitched"] = measure_stitched_scan(paths, pixels, Path(directory))
    print(json.dumps(results, indent=2))
    sys.exit(0 if all(result["meets_target"] for result in results.values()) else 1)


if __name__ == "__main__":
    main()
