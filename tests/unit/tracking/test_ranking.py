"""The order of runs on the leaderboard."""

from dataclasses import replace

import numpy as np
import pytest

from helpers.factories import create_predictions
from pollenlab import PollenlabError
from pollenlab.tracking.ranking import HONEY_GROUP, rank_runs
from pollenlab.tracking.records import RunRecord
from pollenlab.tracking.runs import summarize_run
from pollenlab.tracking.tags import LineageParams, RunTags


class InMemoryRegistry:
    """Numbered runs, oldest first. Datasets with the same first letter share their grains."""

    def __init__(self):
        self.records, self.tables = [], {}

    def add_run(self, dataset, accuracy, status="FINISHED", metrics=(), params=(), **tags):
        run_id = str(len(self.records) + 1)
        table = create_predictions(accuracy, len(self.records))
        grain_ids = dataset[0] + table.rows["grain"]
        slides = grain_ids if tags.get("has_slides") else ""
        self.tables[run_id] = replace(table, rows=table.rows.assign(grain=grain_ids, slide=slides))
        default_tags = {"recipe": "frozen", "dataset": dataset, "dataset_version": dataset}
        record = RunRecord(
            run_id=run_id,
            name="run",
            status=status,
            start_time_ms=1000 * int(run_id),
            tags=RunTags(**default_tags | tags, honey_set="set").to_mlflow(),
            metrics={"val_transfer": accuracy, "val_accuracy": accuracy, **dict(metrics)},
            params=dict(params),
        )
        self.records.append(record)

    def add_adaptation(self, parent, before, after):
        self.add_run(
            f"{len(self.records)} reviewed",
            after,
            metrics={"before_accuracy": before},
            params=LineageParams(parent_version=parent).to_mlflow(),
            recipe="adapted",
        )

    def load_table(self, run_id):
        if run_id not in self.tables:
            raise PollenlabError("damaged")
        return self.tables[run_id]

    def get_leaderboard(self, champion=None):
        runs = [
            summarize_run(
                run, int(run.run_id) if run.status == "FINISHED" else None, champion, "set"
            )
            for run in reversed(self.records)
        ]
        return rank_runs(runs, self.load_table)

    def get_order(self, champion=None):
        return [int(run.run_id) for run in self.get_leaderboard(champion)]


@pytest.fixture
def registry():
    """Version 1 has low and version 2 high accuracy, both on dataset `a`."""
    registry = InMemoryRegistry()
    registry.add_run("a", 0.48)
    registry.add_run("a", 0.89)
    return registry


@pytest.mark.parametrize("accuracy", [0.33, 1])
def test_dataset_of_champion_precedes_unrelated_dataset(registry, accuracy):
    registry.add_run("b", accuracy)
    assert registry.get_order(champion=2) == [2, 1, 3]
    assert [run.group for run in registry.get_leaderboard(champion=2)] == ["a a", "a a", "b b"]


@pytest.mark.parametrize(("accuracy", "expected"), [(0.88, [3, 2, 1]), (0.6, [2, 3, 1])])
def test_run_with_newer_simulation_leads_unless_clearly_less_accurate(registry, accuracy, expected):
    registry.add_run("a", accuracy, metrics={"val_transfer": 0.3}, stress_version=2)
    assert registry.get_order(champion=2) == expected


def test_dataset_of_newest_version_leads_without_champion(registry):
    registry.add_run("b", 0.33)
    assert registry.get_order() == [3, 2, 1]


@pytest.mark.parametrize("champion", [None, 3])
@pytest.mark.parametrize("status", ["KILLED", "FAILED", "RUNNING"])
def test_unfinished_run_moves_no_other_run(registry, status, champion):
    registry.add_run("b", 0.33)
    registry.add_run("a", 1, status)
    registry.add_run("c", 1, status)
    assert registry.get_order(champion) == [3, 2, 1, 4, 5]


@pytest.mark.parametrize("champion", [None, 2, 3])
@pytest.mark.parametrize(("accuracy", "expected"), [(0.33, [2, 1, 3]), (0.99, [3, 2, 1])])
def test_extended_dataset_leads_only_if_better_on_shared_grains(
    registry, accuracy, expected, champion
):
    registry.add_run("a extended", accuracy)
    assert registry.get_order(champion) == expected


def keep_grains(registry, run_id, grain_count):
    """Reduce a run's table to its last `grain_count` grains, which are validation grains."""
    table = registry.tables[run_id]
    is_kept = table.rows["group"].to_numpy() > table.rows["group"].max() - grain_count
    registry.tables[run_id] = table.select_rows(is_kept)


@pytest.mark.parametrize(("grain_count", "expected"), [(10, 2), (90, 3)])
def test_run_on_small_subset_leads_only_if_significantly_better(registry, grain_count, expected):
    registry.add_run("a subset", 1)
    keep_grains(registry, "3", grain_count)
    assert registry.get_order(champion=2)[0] == expected


@pytest.mark.parametrize("champion", [None, 2, 3])
@pytest.mark.parametrize(
    ("stored_score", "accuracy", "expected"), [(0.95, 0.8, [2, 3, 1]), (0.8, 0.99, [3, 2, 1])]
)
def test_runs_of_one_dataset_are_compared_on_shared_grains(
    registry, stored_score, accuracy, expected, champion
):
    registry.add_run("a", accuracy, metrics={"val_transfer": stored_score, "val_grains": 150})
    keep_grains(registry, "3", 150)
    assert registry.get_order(champion) == expected


@pytest.mark.parametrize(("accuracy", "expected"), [(0.33, 2), (0.87, 3)])
def test_version_with_added_class_leads_unless_it_regresses(registry, accuracy, expected):
    registry.add_run("a extended", accuracy)
    table = registry.tables["3"]
    probabilities = np.pad(table.probabilities, ((0, 0), (0, 1)))
    registry.tables["3"] = replace(
        table, classes=(*table.classes, "f"), probabilities=probabilities
    )
    assert registry.get_order(champion=2)[0] == expected


@pytest.mark.parametrize("champion", [None, 2, 3])
def test_unseen_slide_score_outranks_same_slide_score(registry, champion):
    registry.add_run("a with slides", 0.7, has_slides=True)
    registry.add_run("a", 0.99)
    assert registry.get_order(champion)[0] == 3


@pytest.mark.parametrize("champion", [None, 2, 3])
@pytest.mark.parametrize(("after", "expected"), [(0.4, 2), (0.6, 3)])
def test_adaptation_leads_only_if_it_matches_parent_accuracy(registry, after, expected, champion):
    registry.add_adaptation(parent=2, before=0.5, after=after)
    assert registry.get_order(champion)[0] == expected


def test_adaptation_of_weak_version_does_not_lead(registry):
    registry.add_adaptation(parent=1, before=0.2, after=1)
    assert registry.get_order(champion=2)[0] == 2


def test_simulated_champion_follows_real_versions(registry):
    registry.add_run("b", 1, is_simulated=True)
    assert registry.get_order(champion=3) == [2, 1, 3]


def test_damaged_table_leaves_dataset_of_champion_first(registry):
    registry.add_run("a extended", 0.99)
    del registry.tables["3"]
    assert registry.get_order(champion=2) == [2, 1, 3]


@pytest.mark.parametrize(
    ("honey_accuracies", "expected_order", "expected_group"),
    [
        ((0.5, 0.6, 0.7), [3, 2, 1], HONEY_GROUP),
        ((0.1, 0.1, 0.1), [2, 1, 3], HONEY_GROUP),
        ((0.7, 0.6, None), [1, 2, 3], HONEY_GROUP),
        ((0, 0, 0), [2, 1, 3], "a a"),
        ((0.5, None, 0.7), [2, 1, 3], "a a"),
    ],
)
def test_honey_set_leads_only_if_it_ranks_champion(
    registry, honey_accuracies, expected_order, expected_group
):
    registry.add_run("b", 0.33)
    for run, accuracy in zip(registry.records, honey_accuracies, strict=True):
        if accuracy is not None:
            run.metrics["honey_accuracy"] = accuracy
    assert registry.get_order(champion=2) == expected_order
    assert registry.get_leaderboard(champion=2)[0].group == expected_group
