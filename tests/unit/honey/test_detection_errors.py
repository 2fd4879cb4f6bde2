"""Missed and false grains in the intervals and verdicts of simulated samples."""

import runpy
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from helpers.verdicts import RULE_CATALOG, build_observations
from pollenlab.honey.assessment import assess_observations
from pollenlab.honey.statistics.field_audit import FieldAudit, RegionCounts

BENCHMARK_PATH = Path(__file__).parents[3] / "benchmarks" / "field_audit.py"
FIELD_COUNT = 25


def assess_fields(checked_count=0, missed=None, false_count=0, marked_count=0, audit=0):
    """Assess 500 detected grains, 30% of them thyme, in 25 equal fields.

    The checked fields, and `marked_count` unchecked ones after them, each show `missed`.
    """
    regions = [
        RegionCounts(
            is_checked=index < checked_count,
            detection_count=20,
            detected=Counter(Thymbra=6, Erica=14),
            missed=Counter(missed if index < checked_count + marked_count else None),
            false_count=false_count if index < checked_count else 0,
        )
        for index in range(FIELD_COUNT)
    ]
    observations = replace(
        build_observations({("Thymbra", "Thymbra"): 150, ("Erica", "Erica"): 350}, audit),
        manual_counts=sum((region.missed for region in regions), Counter()),
        field_audit=FieldAudit(regions),
    )
    return assess_observations(observations, RULE_CATALOG.select_rules(["greek-thyme"]), {})


def get_width(assessment):
    verdict = assessment.verdict("greek-thyme")
    return verdict.high - verdict.low


def test_ordinary_sample_passes_without_a_checked_field():
    assert assess_fields().verdict("greek-thyme").verdict == "pass"


def test_checked_fields_narrow_the_interval_to_that_of_crops():
    widths = [get_width(assess_fields(count)) for count in (0, 4, FIELD_COUNT)]
    crops = build_observations({("Thymbra", "Thymbra"): 150, ("Erica", "Erica"): 350})
    assert widths[0] > widths[1] > widths[2]
    assert widths[2] == get_width(assess_observations(crops, RULE_CATALOG, {}))


def test_many_misses_block_verdicts_until_the_extended_audit_is_complete():
    blocked = assess_fields(4, {"Erica": 20})
    assert blocked.verdict("greek-thyme").verdict == "inconclusive"
    assert "10 fields, of which 4 are checked" in blocked.signing_error
    assert assess_fields(10, {"Erica": 20}).signing_error == ""


def test_audited_misses_correct_the_estimate():
    """With 20 missed grains of Erica in every field, thyme is 15%."""
    assessment = assess_fields(10, {"Erica": 20})
    assert assessment.taxa[1].estimate == pytest.approx(0.15, abs=0.015)
    assert assessment.verdict("greek-thyme").verdict == "inconclusive"


def test_marks_outside_the_audit_are_not_extrapolated():
    marked, audited = (
        assess_fields(missed={"Thymbra": 4}, **{name: 4}).taxa[1].estimate
        for name in ("marked_count", "checked_count")
    )
    assert marked == pytest.approx(166 / 516, abs=0.02)
    assert audited > marked + 0.03


def test_many_false_grains_require_the_audit_of_grains():
    assert "false detections" in assess_fields(4, false_count=15).signing_error
    assert assess_fields(4, false_count=15, audit=50).signing_error == ""


def test_audited_interval_covers_taxon_dependent_misses():
    benchmark = runpy.run_path(str(BENCHMARK_PATH))
    scenario = benchmark["Scenario"]("", (0.3, 0.05))
    figures = benchmark["measure_coverage"](scenario, 40, np.random.default_rng(0))
    assert figures["sampling only: coverage"] < 0.6
    assert figures["audited: coverage"] >= 0.85
