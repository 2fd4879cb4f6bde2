"""Generate images, train, search, build an ensemble, promote the best, and test two samples."""

import logging
from dataclasses import dataclass

from pollenlab.demo.confocal import write_stacks
from pollenlab.demo.synthetic_fields import write_sample_fields
from pollenlab.demo.synthetic_grains import (
    MORPHOLOGIES,
    SAMPLE_COUNTS,
    SIMILAR_MORPHOLOGIES,
    write_reference_dataset,
)
from pollenlab.honey import Assessment
from pollenlab.io import encode_csv
from pollenlab.lab import Lab
from pollenlab.tracking import RunSummary

_DEFAULT_SETTINGS = {"copies": 1}
_TRIAL_COUNT = 8
_RANGES = {"components": "4..256:log"}
_MANUAL_COUNTS = {
    "thyme": 140,
    "Erica": 165,
    "Trifolium": 110,
    "Eucalyptus": 70,
    "Salvia": 15,
    "Olea": 60,
}

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DemoResult:
    """What the demo created.

    Attributes:
        simulated: Always True.
        project: The project that it used.
        reference: The directory of the training images.
        sample: The directory of the sample's fields.
        runs: The leaderboard.
        version: The champion.
        spectrum: The assessment of the sample.
        true_counts: The number of grains of each taxon that were drawn in the sample.
    """

    simulated: bool
    project: str
    reference: str
    sample: str
    runs: list[RunSummary]
    version: int
    spectrum: Assessment
    true_counts: dict[str, int]


def run_demo(lab: Lab) -> DemoResult:
    """Run the demo in `lab`, or in a new project if `lab` has runs on real data."""
    while any("simulated" not in run.marks for run in lab.runs(fold=False)):
        lab = Lab(lab.workspace, f"{lab.project}-demo")
        _logger.info("That project holds real runs, so the demo uses the project '%s'", lab.project)
    directory = lab.workspace / "demo"
    reference, stacks, fields = (
        directory / f"simulated-{n}" for n in ("reference", "stacks", "fields")
    )
    _logger.info("Drawing simulated grains, stacks and fields in %s", directory)
    write_reference_dataset(reference, 4, MORPHOLOGIES | SIMILAR_MORPHOLOGIES)
    write_stacks(stacks, per_slide=2)
    write_sample_fields(fields)
    _logger.info("Training on stacks, then on two backbones")
    lab.train(stacks, settings={"copies": 0, "size": 112}, simulated=True)
    versions = [
        lab.train(reference, settings=settings, simulated=True).version
        for settings in (
            {"backbone": "mobilenet-v3", "size": 112, "colour": False},
            _DEFAULT_SETTINGS,
        )
    ]
    _logger.info("Searching the head's settings, and building an ensemble")
    search_result = lab.search(
        reference, _TRIAL_COUNT, settings=_DEFAULT_SETTINGS, ranges=_RANGES, keep=1
    )
    versions.append(search_result.best.version)
    lab.ensemble(versions, ["soft"])
    version = lab.promote(lab.best(), "Best of the demo's simulated runs").version
    for name in (
        name for name in MORPHOLOGIES | SIMILAR_MORPHOLOGIES if not lab.taxa().status(name)
    ):
        lab.class_taxon(name, "yes", group="Square forms" if name in SIMILAR_MORPHOLOGIES else name)
    details = {"note": "Simulated by pollenlab. Not a real honey."}
    table = encode_csv(("taxon", "count"), _MANUAL_COUNTS.items())
    lab.honey_counts(("simulated-count.csv", table), details=details)
    spectrum = lab.honey(fields, fields=True, details=details)
    return DemoResult(
        simulated=True,
        project=lab.project,
        reference=str(reference),
        sample=str(fields),
        runs=lab.runs(),
        version=version,
        spectrum=spectrum,
        true_counts=SAMPLE_COUNTS,
    )
