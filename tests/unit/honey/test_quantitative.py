"""Grains per 10 g, by area and by marker spores."""

import numpy as np
import pytest
from scipy.stats import chi2

from helpers.records import add_empty_fields, add_sample
from helpers.reports import read_html_texts
from pollenlab import PollenlabError
from pollenlab.honey.quantitative.inputs import parse_quantitative_values
from pollenlab.honey.quantitative.intervals import (
    estimate_count,
    estimate_field_dispersion,
    estimate_ratio,
    invert_estimate,
    multiply_estimates,
)

AREAS = {"total_area": 400, "counted_area": 4}
TRIAL_COUNT = 1500


@pytest.fixture
def counted_sample(repository):
    counts = {"Thymbra": 200, "Olea": 280, "unknown": 20, "Lycopodium": 125, "starch": 40}
    return repository.add_counts({"counted": counts}, "new", False)[0]


def measure_coverage(estimates, true_value):
    return np.mean([estimate.low <= true_value <= estimate.high for estimate in estimates])


def test_area_method_scales_exact_poisson_interval(counted_sample):
    grains = counted_sample.quantify_pollen(20, **AREAS).grains_per_10g
    assert grains.value == pytest.approx(500 * 100 / 2)
    assert grains.low == pytest.approx(50 * chi2.ppf(0.025, 2 * 500) / 2)
    assert grains.high == pytest.approx(50 * chi2.ppf(0.975, 2 * 501) / 2)


def test_marker_method_reads_lycopodium_from_manual_count(counted_sample):
    result = counted_sample.quantify_pollen(10, markers_added=20_000)
    assert result.marker_count == 125
    assert result.grains_per_10g.value == pytest.approx(80_000)
    assert counted_sample.compute_quantitative_result() == result


def test_honeydew_elements_enter_class_and_measurements(counted_sample):
    result = counted_sample.quantify_pollen(10, **AREAS, honeydew_elements=1500)
    assert result.honeydew_per_pollen.value == 3
    assert result.elements_per_10g.value == pytest.approx(200_000)
    assert result.maurizio_class.name == "III"
    assert counted_sample.assess().measurements == {"honeydew_elements": 1500}
    assert counted_sample.quantify_pollen(10, **AREAS) == result
    assert (
        counted_sample.quantify_pollen(10, **AREAS, honeydew_elements="").elements_per_10g is None
    )


@pytest.mark.parametrize(
    ("pollen_grains", "expected"),
    [
        (0, ("I", "I", "I")),
        (195, ("I", "I", "II")),
        (200, ("II", "I", "II")),
        (7000, ("IV", "IV", "IV")),
        (10_000, ("V", "IV", "V")),
    ],
)
def test_class_of_estimate_and_interval(counted_sample, pollen_grains, expected):
    result = counted_sample.quantify_pollen(10, **AREAS, pollen_grains=pollen_grains)
    maurizio = result.maurizio_class
    assert (maurizio.name, maurizio.low, maurizio.high) == expected
    assert ("spans" in dict(result.format_rows())["Maurizio class"]) == (expected[1] != expected[2])


def test_laboratory_can_change_class_limits(counted_sample, repository):
    repository.rules_directory.mkdir()
    text = "[maurizio]\nlimits = [1, 2, 3, 60_000]\n"
    (repository.rules_directory / "rules.toml").write_text(text)
    assert counted_sample.quantify_pollen(10, **AREAS).maurizio_class.name == "IV"


def test_changed_inputs_outdate_signed_report(counted_sample):
    counted_sample.quantify_pollen(10, **AREAS)
    counted_sample.sign("Analyst")
    counted_sample.quantify_pollen("10 g", total_area="400", counted_area="4,0 mm2")
    assert not counted_sample.check_report().changed
    counted_sample.quantify_pollen(10, total_area=400, counted_area=5)
    assert counted_sample.check_report().sample_changed


def test_removal_restores_state(counted_sample):
    expected_state = counted_sample.assess().state
    counted_sample.quantify_pollen(10, **AREAS)
    counted_sample.remove_quantitative_analysis()
    assert counted_sample.assess().state == expected_state


def test_stale_state_saves_nothing(counted_sample):
    state = counted_sample.assess().state
    expected = counted_sample.quantify_pollen(10, **AREAS, state=state)
    assert counted_sample.quantify_pollen(10, **AREAS, state=state) == expected
    with pytest.raises(PollenlabError, match="has changed"):
        counted_sample.quantify_pollen(20, **AREAS, state=state)
    assert counted_sample.compute_quantitative_result() == expected


def test_missed_grains_raise_estimate_until_fields_are_checked(repository):
    sample = add_sample(repository, "a", 40)
    assert sample.quantify_pollen(10, **AREAS).grains_per_10g.value > 4000
    sample.review(dict.fromkeys(range(1, 41), "ok"))
    sample.confirm_fields("1")
    assert sample.compute_quantitative_result().grains_per_10g.value == pytest.approx(4000)


def test_added_fields_invalidate_counted_area(stored_sample):
    stored_sample.quantify_pollen(10, **AREAS)
    add_empty_fields(stored_sample, 2)
    with pytest.raises(PollenlabError, match="entered for 1 images, and the sample now has 3"):
        stored_sample.compute_quantitative_result()


def test_count_that_awaits_audit_is_refused(repository):
    sample = add_sample(repository, "a", domain_confidence=0)
    with pytest.raises(PollenlabError, match="audit"):
        sample.quantify_pollen(10, **AREAS)
    assert sample.compute_quantitative_result() is None


@pytest.mark.parametrize("text", ["20848", "20,848", "20.848", "20 848", 20848.0])
def test_marker_count_accepts_thousands_separator(text):
    assert parse_quantitative_values({"mass": 1, "markers_added": text})["markers_added"] == 20848


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"mass": 10}, "either"),
        ({"mass": 10, **AREAS, "markers_added": 5}, "either"),
        (AREAS, "needs mass"),
        ({"mass": 10, "total_area": 5}, "needs counted_area"),
        *(({"mass": mass, **AREAS}, "mass cannot be") for mass in (0, -1, "nan", "inf", "ten")),
        ({"mass": 10_000, **AREAS}, "more than 1000 g"),
        ({"mass": 10, "total_area": 4, "counted_area": 400}, "counted_area is 400"),
        ({"mass": 10, "total_area": "1,200", "counted_area": 1}, "thousands or decimals"),
        ({"mass": 10, "markers_added": 100, "markers_counted": 0}, "above 0"),
        ({"mass": 10, "markers_added": 100, "markers_counted": 2.5}, "whole number"),
        ({"mass": 10, "markers_added": 100, "markers_counted": 101}, "markers_counted is 101"),
    ],
)
def test_invalid_values_are_named(values, message):
    with pytest.raises(PollenlabError, match=message):
        parse_quantitative_values(values)


@pytest.mark.parametrize(("pollen_mean", "marker_mean"), [(500, 200), (300, 15), (8, 300)])
def test_ratio_intervals_cover_true_ratio(pollen_mean, marker_mean):
    counts = np.random.default_rng(0).poisson([pollen_mean, marker_mean], (TRIAL_COUNT, 2))
    products = [
        multiply_estimates(estimate_count(pollen), [invert_estimate(estimate_count(markers))])
        for pollen, markers in counts
    ]
    ratios = [estimate_ratio(*pair) for pair in counts]
    assert 0.935 < measure_coverage(products, pollen_mean / marker_mean) < 0.985
    assert 0.935 < measure_coverage(ratios, pollen_mean / marker_mean) < 0.985


def test_interval_covers_mean_of_uneven_fields():
    rng = np.random.default_rng(0)
    field_counts = rng.poisson(rng.gamma(6, 25 / 6, (TRIAL_COUNT, 20)))
    estimates = [
        estimate_count(counts.sum(), estimate_field_dispersion(counts.tolist(), [1] * 20))
        for counts in field_counts
    ]
    assert 0.935 < measure_coverage(estimates, 500) < 0.985


@pytest.mark.parametrize("text", ["1,134.5", "1.134,5", "1 134,5 mm2", "1'134.5"])
def test_area_may_have_grouped_digits(text):
    values = parse_quantitative_values({"mass": 10, "total_area": text, "counted_area": "1.134"})
    assert (values["total_area"], values["counted_area"]) == (1134.5, 1.134)


def test_manual_count_by_area_states_that_it_assumes_an_even_spread(counted_sample):
    assert not counted_sample.quantify_pollen(10, markers_added=20_000).assumes_even_spread
    counted_sample.quantify_pollen(10, **AREAS)
    assert "assumes an even spread" in " ".join(read_html_texts(counted_sample.draft()))


def test_rules_read_the_honeydew_ratio_of_a_separate_count(counted_sample):
    counted_sample.quantify_pollen(10, **AREAS, pollen_grains=200, honeydew_elements=300)
    assert counted_sample.assess().measurements == {"honeydew_per_pollen": 1.5}
    counted_sample.quantify_pollen(10, **AREAS, honeydew_elements=100)
    assert counted_sample.assess().measurements == {"honeydew_elements": 100}


def test_both_counts_have_the_honeydew_ratio_of_the_quantified_one(repository, stored_sample):
    repository.add_counts({"a": {"Thymbra": 200, "Erica": 300}}, "chosen", False)
    stored_sample.quantify_pollen(10, **AREAS, honeydew_elements=400, manual=True)
    for manual in (True, False):
        criteria = stored_sample.assess(manual).verdict("pefkothymaromelo-pdo").criteria
        assert [c.value for c in criteria if c.name == "honeydew_per_pollen"] == [0.8]
