"""The filters and sort orders of the leaderboard."""

from dataclasses import replace

import pytest

from pollenlab.tracking.run_names import assign_run_variants
from pollenlab.tracking.runs import RunSummary
from pollenlab_dashboard.leaderboard.filters import (
    Leaderboard,
    SortOrder,
    expand_run_groups,
    find_differing_settings,
)


def create_run(number, **fields):
    run = RunSummary(
        run_id=f"abcde{number}".ljust(32, "f"),
        version=number,
        champion=False,
        name="frozen",
        recipe="frozen",
        status="finished",
        started=f"2026-01-{number:02}T00:00:00+00:00",
        dataset="grains",
        dataset_version="000000",
        marks=[],
        metrics={},
        settings={"size": "56", "seed": str(100 + number)},
        family=None,
        kind="backbone",
        user="analyst",
        note="",
        unranked="",
    )
    return replace(run, **fields)


LEADERBOARD = Leaderboard(
    [
        create_run(1, champion=True, note="Pale Stain", metrics={"val_accuracy": 0.8}),
        create_run(12, kind="ensemble", metrics={"val_accuracy": 0.9}),
        create_run(3, family="study", dataset="other"),
        create_run(4, family="study", status="pruned"),
    ]
)


@pytest.mark.parametrize(
    ("arguments", "expected_versions"),
    [
        ({"query": "v1"}, [1]),
        ({"query": "stain PALE"}, [1]),
        ({"query": "champion"}, [1]),
        ({"query": "abcde3"}, [3]),
        ({"query": "abcde"}, []),
        ({"query": "seed=104", "collapse": True}, [4]),
        ({"query": "analyst", "collapse": True}, [1, 12, 3, 4]),
        ({"kinds": ["ensemble"]}, [12]),
        ({"statuses": ["pruned"]}, [4]),
        ({"dataset_titles": ["other 000000"]}, [3]),
        ({"order": SortOrder.NEWEST}, [12, 4, 3, 1]),
        ({"order": SortOrder.ACCURACY}, [12, 1, 3, 4]),
        ({"collapse": True}, [1, 12, 3]),
    ],
)
def test_filter_runs(arguments, expected_versions):
    assert [run.version for run in LEADERBOARD.filter_runs(**arguments)] == expected_versions


@pytest.mark.parametrize(
    ("query", "expected_versions"),
    [("size=98", [2]), ("size=9", []), ("colour_size=98", [1, 3]), ("ridge=1e-3", [2])],
)
def test_setting_term_matches_whole_name_and_value(query, expected_versions):
    runs = [
        create_run(1, settings={"size": "56", "colour_size": "98"}),
        create_run(2, settings={"size": "98", "ridge": "0.001"}),
        create_run(3, settings={"colour_size": "98"}),
    ]
    assert [run.version for run in Leaderboard(runs).filter_runs(query)] == expected_versions


def test_runs_of_one_name_are_named_after_differences_from_oldest():
    settings = [{"size": "56"}, {"size": "98"}, {"size": "56"}, {"size": "98"}]
    runs = [create_run(number, settings=values) for number, values in enumerate(settings, 1)]
    runs.append(create_run(5, settings={"size": "56"}, dataset="other", dataset_version="1"))
    assert [run.full_name for run in assign_run_variants(runs[::-1])[::-1]] == [
        "frozen",
        "frozen, size=98",
        "frozen, no. 2",
        "frozen, size=98, no. 2",
        "frozen, on other",
    ]


def test_expanding_restores_collapsed_runs():
    runs = expand_run_groups(LEADERBOARD.filter_runs(collapse=True))
    assert [run.version for run in runs] == [1, 12, 3, 4]


def test_differing_settings_omit_equal_values():
    runs = [create_run(1), create_run(2, settings={"size": "56", "copies": "1"})]
    assert find_differing_settings(runs) == {"seed": ["101", None], "copies": [None, "1"]}
