"""Assess the count from images and the manual count of one sample separately."""

from typing import Literal

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.samples.snapshot import SampleSnapshot

type CountSource = Literal["images", "manual"]


def assess_sources(snapshot: SampleSnapshot) -> dict[CountSource, Assessment]:
    """Return the assessment of each count that the sample has, that of the images first."""
    assessments: dict[CountSource, Assessment] = {}
    if snapshot.inference_run:
        assessments["images"] = snapshot.compute_assessment()
    if snapshot.records.entries.manual_counts is not None:
        assessments["manual"] = snapshot.compute_assessment(manual=True)
    return assessments
