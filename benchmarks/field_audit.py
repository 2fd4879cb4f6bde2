"""Interval coverage on simulated fields, in which a detector misses some taxa more than others.

python benchmarks/field_audit.py [--samples 200] [--seed 0]

Everything is simulated: 30% thyme, 500 grains in about 40 fields, and an analyst who makes no
error. Every detected grain is reviewed, so the classifier's prior does not widen the intervals.
"""

import argparse
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from pollenlab.honey.statistics.estimator import ShareEstimator
from pollenlab.honey.statistics.field_audit import FieldAudit, RegionCounts
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.taxonomy.table import TaxonTable

TAXA = TaxonTable.load()
CLASSES = ("Thymbra", "Castanea")
THYME_SHARE = 0.3
GRAIN_COUNT, FIELD_COUNT = 500, 40


@dataclass(frozen=True)
class Scenario:
    """The mean fraction of the grains of each of `CLASSES` that the detector misses."""

    name: str
    miss_rates: tuple[float, float]


SCENARIOS = (
    Scenario("7% of each taxon", (0.07, 0.07)),
    Scenario("20% of thyme, 4% of the rest", (0.2, 0.04)),
    Scenario("2% of thyme, 14% of the rest", (0.02, 0.14)),
    Scenario("45% of thyme, 10% of the rest", (0.45, 0.1)),
    Scenario("5% of thyme, 45% of the rest", (0.05, 0.45)),
)


def simulate_fields(scenario, rng):
    """Return fully checked regions. Their density and their miss rate vary from field to field."""
    regions = []
    for _ in range(FIELD_COUNT):
        grain_count = rng.poisson(GRAIN_COUNT / FIELD_COUNT * rng.gamma(4, 1 / 4))
        counts = rng.multinomial(grain_count, [THYME_SHARE, 1 - THYME_SHARE])
        rates = np.minimum(0.95, np.array(scenario.miss_rates) * rng.gamma(2, 1 / 2))
        missed_counts = rng.binomial(counts, rates)
        detected = Counter(dict(zip(CLASSES, (counts - missed_counts).tolist(), strict=True)))
        missed = Counter(dict(zip(CLASSES, missed_counts.tolist(), strict=True)))
        regions.append(
            RegionCounts(
                is_checked=True, detection_count=detected.total(), detected=detected, missed=missed
            )
        )
    return regions


def check_fields(regions, checked_count):
    """Return the audit in which only the first `checked_count` regions show their misses."""
    unchecked = [replace(r, is_checked=False, missed=Counter()) for r in regions[checked_count:]]
    return FieldAudit([*regions[:checked_count], *unchecked])


def complete_audit(regions):
    """Check the fields that are due, until none is."""
    audit = check_fields(regions, 0)
    while audit.pending_indices:
        audit = check_fields(regions, audit.size)
    return audit


def estimate_thyme_share(audit, has_detection_error=True):
    detected = sum((region.detected for region in audit.regions), Counter())
    labels = np.array(list(detected.elements()))
    observations = Observations(
        TAXA,
        classes=CLASSES,
        probabilities=(labels[:, None] == np.array(CLASSES)).astype(float),
        margins=np.ones(len(labels)),
        domain_confidence=np.ones(len(labels)),
        reviewed_labels=labels,
        in_training_set=np.zeros(len(labels), bool),
        manual_counts=sum((region.missed for region in audit.regions), Counter()),
        field_audit=audit if has_detection_error else FieldAudit(),
    )
    return ShareEstimator(observations).estimate_share({"Thymbra"}, {"debris"})


def measure_coverage(scenario, sample_count, rng):
    """Return the coverage and mean width of each kind of interval, and the audit's outcome."""
    rows = []
    for _ in range(sample_count):
        regions = simulate_fields(scenario, rng)
        unchecked, audit = check_fields(regions, 0), complete_audit(regions)
        row = {"audit failed": audit.has_many_misses, "fields checked": len(audit.checked)}
        for name, estimate in (
            ("sampling only", estimate_thyme_share(unchecked, has_detection_error=False)),
            ("prior", estimate_thyme_share(unchecked)),
            ("audited", estimate_thyme_share(audit)),
        ):
            row[f"{name}: coverage"] = estimate.low <= THYME_SHARE <= estimate.high
            row[f"{name}: width"] = estimate.high - estimate.low
        rows.append(row)
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for scenario in SCENARIOS:
        figures = measure_coverage(scenario, args.samples, np.random.default_rng(args.seed))
        print(f"Missed: {scenario.name}")
        print("\n".join(f"  {name}: {value:.3f}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
