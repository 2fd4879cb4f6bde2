"""The stored form of run tags and lineage parameters."""

import pytest
from pydantic import ValidationError

from pollenlab.tracking.tags import LineageParams, RunTags

STORED_TAGS = [
    ("recipe", "frozen", "pollenlab.recipe", "frozen"),
    ("task_key", "0f", "pollenlab.task", "0f"),
    ("abbreviation", "d", "pollenlab.short", "d"),
    ("dataset", "μέλι", "pollenlab.dataset", "μέλι"),
    ("dataset_version", "1e5", "pollenlab.dataset_version", "1e5"),
    ("dimensions", 2, "pollenlab.dimensions", "2"),
    ("has_slides", False, "pollenlab.slides", "False"),
    ("is_simulated", False, "pollenlab.simulated", "False"),
    ("is_pretrained", True, "pollenlab.pretrained", "True"),
    ("is_refitted", True, "pollenlab.refitted", "True"),
    ("stress_version", 1, "pollenlab.stress_version", "1"),
    ("code_version", "0.1.0+ab", "pollenlab.code_version", "0.1.0+ab"),
    ("run_group", "ab", "pollenlab.family", "ab"),
    ("parent_version", 3, "pollenlab.parent", "3"),
    ("origin_run_id", "ab", "pollenlab.origin", "ab"),
    ("study", "first", "pollenlab.study", "first"),
    ("parent_run_id", "ab", "mlflow.parentRunId", "ab"),
    ("trial_number", 0, "pollenlab.trial", "0"),
    ("is_pruned", True, "pollenlab.pruned", "True"),
    ("honey_set", "1-ab", "pollenlab.honey_set", "1-ab"),
    ("unranked_reason", "", "pollenlab.unranked", ""),
    ("note", "text", "pollenlab.note", "text"),
    ("error", "text", "pollenlab.error", "text"),
    ("user", "analyst", "mlflow.user", "analyst"),
    ("run_name", "text", "mlflow.runName", "text"),
    ("lock_name", "ab", "pollenlab.lock", "ab"),
    ("heartbeat_time", 1799377549.25, "pollenlab.heartbeat", "1799377549.25"),
    ("usage_tracked", "true", "pollenlab.usage_tracked", "true"),
]


@pytest.mark.parametrize(("field_name", "value", "key", "stored_value"), STORED_TAGS)
def test_tag_round_trips_through_stored_form(field_name, value, key, stored_value):
    assert RunTags(**{field_name: value}).to_mlflow() == {key: stored_value}
    assert getattr(RunTags.from_mlflow({key: stored_value}), field_name) == value


def test_foreign_tag_with_field_name_is_ignored():
    assert RunTags.from_mlflow({"recipe": "foreign", "note": "foreign"}) == RunTags()


def test_unparsable_tag_is_treated_as_absent():
    tags = RunTags.from_mlflow({"pollenlab.trial": "first", "pollenlab.recipe": "frozen"})
    assert tags == RunTags(recipe="frozen")


def test_misspelled_field_is_rejected():
    with pytest.raises(ValidationError):
        RunTags(family="ab")


def test_filter_compares_every_set_tag():
    expected = "tags.`pollenlab.recipe` != 'adapted' AND tags.`pollenlab.slides` != 'True'"
    assert RunTags(recipe="adapted", has_slides=True).to_filter("!=") == expected


def test_lineage_round_trips_through_stored_form():
    lineage = LineageParams(member_versions=[1, 3], parent_version=2)
    stored_params = {"members": "[1, 3]", "parent": "2"}
    assert lineage.to_mlflow() == stored_params
    assert LineageParams.from_mlflow(stored_params | {"seed": "0"}) == lineage
