"""Simulate the coverage of grains per 10 g, false flags in `compare`, and a season's CPU time.

python benchmarks/season.py [--samples 2000] [--image-samples 20]
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from pollenlab import Lab
from pollenlab.honey.db.entry_schema import EntryKind
from pollenlab.honey.db.models import EntryRow
from pollenlab.honey.quantitative.intervals import (
    estimate_count,
    estimate_field_dispersion,
    invert_estimate,
    multiply_estimates,
)
from pollenlab.honey.season.comparison import compare_sample
from pollenlab.honey.season.profiles import load_profiles
from pollenlab.honey.season.spectra import TaxonNames

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from helpers.records import add_sample

TRIAL_COUNT = 4000
TAXON_COUNT = 60
GRAIN_COUNT = 500
FOREIGN_TAXON, FOREIGN_GRAIN_COUNTS = "Pinus", (10, 25)
MAX_WARM_SECONDS = 3


def print_coverage(rng):
    def print_row(name, estimates, true_value):
        coverage = np.mean([estimate.low <= true_value <= estimate.high for estimate in estimates])
        print(f"Coverage, {name}: {coverage:.1%}")

    print_row("area", map(estimate_count, rng.poisson(GRAIN_COUNT, TRIAL_COUNT)), GRAIN_COUNT)
    for marker_mean in (200, 15):
        estimates = (
            multiply_estimates(estimate_count(pollen), [invert_estimate(estimate_count(markers))])
            for pollen, markers in rng.poisson([GRAIN_COUNT, marker_mean], (TRIAL_COUNT, 2))
        )
        print_row(f"{marker_mean} markers", estimates, GRAIN_COUNT / marker_mean)
    # 20 fields, whose densities vary by 41%.
    fields = rng.poisson(rng.gamma(6, GRAIN_COUNT / 20 / 6, (TRIAL_COUNT, 20)))
    estimates = (
        estimate_count(counts.sum(), estimate_field_dispersion(counts.tolist(), [1] * 20))
        for counts in fields
    )
    print_row("uneven fields", estimates, GRAIN_COUNT)
    print_row("uneven fields by hand", map(estimate_count, fields.sum(axis=1)), GRAIN_COUNT)


def add_manual_counts(lab, sample_count, rng):
    """Store honeys of one origin, whose shares follow a Dirichlet distribution."""
    entries = lab.taxa().entries.values()
    taxa = [t.name for t in entries if t.nectar == "yes" and t.family and " " not in t.name]
    weights = 0.85 ** np.arange(TAXON_COUNT)
    counts = {}
    for index in range(sample_count):
        grain_counts = rng.multinomial(GRAIN_COUNT, rng.dirichlet(30 * weights / weights.sum()))
        counts[f"honey {index}"] = {
            taxon: int(count) for taxon, count in zip(taxa, grain_counts, strict=False) if count
        }
    repository = lab.sample_service.open_repository()
    samples = repository.add_counts(counts, "new", False)
    with repository.database.begin_transaction() as session:
        session.add_all(
            EntryRow(sample_id=s.id, kind=EntryKind.DETAILS, values={"origin": "A"}, user="test")
            for s in samples
        )
    return repository


def list_unusual_taxa(target, references, names):
    return [row.taxon for row in compare_sample(target, references, names, None).checks[0].unusual]


def print_false_flags(repository, lab, rng):
    names = TaxonNames(lab.taxa())
    profiles = load_profiles(repository.database, lab.project, repository.rules_directory, names)
    for reference_count in (10, 30, 100):
        false_flags, true_flags = [], {grain_count: [] for grain_count in FOREIGN_GRAIN_COUNTS}
        for _ in range(200):
            indices = rng.choice(len(profiles), reference_count + 1, replace=False)
            target, *references = (profiles[index] for index in indices)
            false_flags.append(bool(list_unusual_taxa(target, references, names)))
            for grain_count, flags in true_flags.items():
                counts = target.manual_spectrum.counts + Counter({FOREIGN_TAXON: grain_count})
                mixture = replace(target, manual_spectrum=names.build_spectrum(counts))
                flags.append(FOREIGN_TAXON in list_unusual_taxa(mixture, references, names))
        rates = (f"{np.mean(flags):.0%} with {count}" for count, flags in true_flags.items())
        print(
            f"{reference_count} references: {np.mean(false_flags):.0%} of ordinary honeys flagged, "
            f"{' and '.join(rates)} foreign grains"
        )


def measure_seconds(name, function):
    start_time = time.process_time()
    function()
    print(f"{name}: {(seconds := time.process_time() - start_time):.2f} CPU s")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000)
    parser.add_argument("--image-samples", type=int, default=20)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    print_coverage(rng)
    with tempfile.TemporaryDirectory() as directory:
        lab = Lab(directory)
        repository = add_manual_counts(lab, arguments.samples, rng)
        print_false_flags(repository, lab, rng)
        for index in range(arguments.image_samples):
            add_sample(repository, f"images {index}", GRAIN_COUNT)
        measure_seconds("First comparison", lambda: lab.compare_sample("honey 0"))
        seconds = measure_seconds("Next comparison", lambda: lab.compare_sample("honey 1"))
        measure_seconds("Season table", lab.season)
        measure_seconds("Season with files", lambda: lab.season().write(directory))
    sys.exit(seconds > MAX_WARM_SECONDS)


if __name__ == "__main__":
    main()
