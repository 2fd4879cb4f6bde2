"""Write the fixture's input files: small simulated grains, stacks, fields and tables."""

import csv

import numpy as np
from PIL import Image

from pollenlab.demo import confocal, fields
from pollenlab.demo.grains import FORMS, STAINS, draw_grain, save_simulated

TAXA = ("simulated netted", "simulated oval", "simulated spiny")
NEW_TAXON = "simulated triangular"
RULES = """\
[rules.greek-thyme]
at_least = 20
source = "Simulated contract"

[rules.own-spiny]
taxon = "simulated spiny"
at_least = 30
source = "Simulated specification"
verified = true
needs.conductivity = { least = 0.2, most = 0.8 }
"""


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def write_grains(directory, taxa, slide_names, grains_per_slide, seed):
    """Write labelled crops of about 48 pixels, with their slides and scales in `labels.csv`."""
    random, rows = np.random.default_rng(seed), [("file", "label", "slide", "um_per_px")]
    for taxon in taxa:
        for slide_name in slide_names:
            for _ in range(grains_per_slide):
                grain = draw_grain(FORMS[taxon], STAINS[0], random)
                file = f"{taxon}/grain-{seed}-{len(rows)}.png"
                save_simulated(grain.resize([round(0.4 * grain.width)] * 2), directory / file)
                rows.append((file, taxon, f"{slide_name} {taxon[10:]}", 0.5))
    write_table(directory / "labels.csv", rows)


def write_field(path, seed):
    """Write a field of 12 grains, a bubble and a fibre."""
    random = np.random.default_rng(seed)
    grains = [draw_grain(FORMS[taxon], STAINS[0], random) for taxon in (*TAXA, NEW_TAXON) * 3]
    objects = [*map(fields._transmission, grains), fields._bubble(random), fields._fibre(random)]
    field = fields._field(objects, random)
    path.parent.mkdir(parents=True, exist_ok=True)
    field.resize((field.width // 2, field.height // 2), Image.Resampling.BOX).save(path, quality=90)


def write_inputs(directory):
    reference_slides = [f"Refslide-{number}" for number in range(1, 6)]
    write_grains(directory / "reference-collection", TAXA, reference_slides, 3, seed=1)
    write_grains(directory / "honey-set", TAXA, ["Heldout-1", "Heldout-2"], 2, seed=2)
    write_grains(directory / "new-preparation", (*TAXA, NEW_TAXON), ["Newslide-1"], 5, seed=3)
    write_grains(directory / "grains", TAXA, ["Unseen-1"], 2, seed=4)
    (directory / "grains" / "truncated.png").write_bytes(b"\x89PNG")
    stack_taxa = dict(list(confocal.TAXA.items())[2:])
    confocal.write_stacks(directory / "training-stacks", 2, slides=5, taxa=stack_taxa)
    confocal.write_stacks(directory / "stacks", 1, slides=1, taxa=stack_taxa, seed=4)
    for seed, name in enumerate(("fields-1", "fields-2", "fields-3")):
        write_field(directory / name / "field.jpg", seed)
    boxes = [("file", "label", "x", "y", "w", "h"), ("field.jpg", TAXA[0], 10, 10, 60, 60)]
    write_table(directory / "boxes.csv", boxes)
    counts = [("Thymbra", 140), ("Erica", 165), ("Trifolium", 110), ("Olea", 60)]
    write_table(directory / "count.csv", [("taxon", "count"), *counts])
    write_table(directory / "spot-count.csv", [("taxon", "count"), *((taxon, 9) for taxon in TAXA)])
    rows = [(sample, *count) for sample in ("Season-1", "Season-2") for count in counts]
    write_table(directory / "season-counts.csv", [("sample", "taxon", "count"), *rows])
