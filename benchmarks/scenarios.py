"""The steps of the speed benchmark: each command, with its Python call and its browser actions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import honey_scenarios
from honey_scenarios import quote_path
from interfaces import Step
from page_actions import click_and_wait, load_page, wrap_page
from synthetic_inputs import Inputs

from helpers.pages import DataPage, RegistryPage, RunsPage, TrainPage  # isort: skip

DETECTOR_STEP_COUNT = 20
"""A detector's training time is set by its steps, so few are enough to show the fields' share."""


@dataclass(frozen=True)
class Scenario:
    """Steps that share their inputs and one workspace.

    Attributes:
        sizes: The default sizes of the inputs.
        list_steps: Takes the `Inputs`, and returns the steps in order.
        create_inputs: Takes the `Inputs`, and writes those that the steps read.
        base_workspace: "empty", "champion" (a model of DATA) or "runs" (`size` synthetic runs).
    """

    sizes: tuple[int, ...]
    list_steps: Callable[[Inputs], list[Step]]
    create_inputs: Callable[[Inputs], None] = lambda inputs: None
    base_workspace: str = "empty"


def list_training_steps(inputs):
    """Return the steps that train on `inputs.size` grains. They register versions 1 to 4."""
    path, literal = quote_path(inputs.get_path("grains"))

    def build_training_step(name, version, previous_name):
        start = partial(click_and_wait, "Start training", f"Version {version} is ready")
        open_form, call = partial(load_page, TrainPage), f"lab.train({literal})"
        return Step(name, f"train {path}", call, start, open_form, requires=(previous_name,))

    def fill_dataset_form(page):
        data_page = load_page(DataPage, page)
        data_page.click_text("Directory on the server")
        data_page.fill_field("Path of a directory or table", str(inputs.get_path("grains")))

    def select_members(page):
        train_page = load_page(TrainPage, page, view="Ensemble")
        for version in (2, 3):
            train_page.select_option("Members", f"{version}: frozen")

    return [
        Step(
            "inspect",
            f"inspect {path}",
            f"lab.inspect({literal})",
            partial(click_and_wait, "Add dataset", "Train a model on this dataset"),
            fill_dataset_form,
        ),
        build_training_step("train", 1, "inspect"),
        build_training_step("train, features cached", 2, "train"),
        Step(
            "search, 2 trials",
            f"search {path} --trials 2 --keep 1",
            f"lab.search({literal}, 2, keep=1)",
            partial(click_and_wait, "Start search", "Version 3 is the best"),
            partial(load_page, TrainPage, view="Search", trials=2, keep=1),
            requires=("train, features cached",),
        ),
        Step(
            "ensemble",
            "ensemble 2 3",
            "lab.ensemble([2, 3])",
            partial(click_and_wait, "Create ensembles", "Open version 4"),
            select_members,
            requires=("search, 2 trials",),
        ),
    ]


def list_library_steps(inputs):
    """Return the step that builds a library from `inputs.size` fields, and trains on it."""
    path, literal = quote_path(inputs.get_path("slides"))

    def fill_library_form(page):
        data_page = load_page(DataPage, page)
        data_page.click_text("Reference slides")
        data_page.fill_field("Or the path of their directory", str(inputs.get_path("slides")))

    start = partial(click_and_wait, "Build and train", "Version 1 is ready")
    call = f"lab.build_library({literal})"
    return [Step("library", f"library {path}", call, start, fill_library_form)]


def list_detector_steps(inputs):
    """Return the step that fine-tunes the detector on `inputs.size` boxed fields."""
    boxes_path = inputs.get_path("fields", ".csv")
    path, literal = quote_path(boxes_path)

    def fill_detector_form(page):
        train_page = load_page(TrainPage, page, view="Detector")
        train_page.type_option("Box file on the server", str(boxes_path))
        train_page.fill_field("Steps", str(DETECTOR_STEP_COUNT))
        page.keyboard.press("Enter")

    return [
        Step(
            "detector train",
            f"detector train {path} --steps {DETECTOR_STEP_COUNT}",
            f"lab.train_detector({literal}, steps={DETECTOR_STEP_COUNT})",
            partial(click_and_wait, "Train detector", "Detector version 1 is ready"),
            fill_detector_form,
        )
    ]


def list_registry_steps(inputs):
    """Return the steps whose duration depends on the number of runs."""

    def fill_reason(page):
        load_page(RegistryPage, page, version=1).fill_field("Reason for promotion", "timing")

    return [
        Step("runs", "runs", "lab.runs()", partial(load_page, RunsPage)),
        Step("runs --json", "runs --json"),
        Step("history", "history", "lab.history()", partial(load_page, RegistryPage)),
        Step(
            "promote",
            "promote 1 --reason timing",
            "lab.promote(1, 'timing')",
            partial(click_and_wait, "Promote version 1", "is now the champion"),
            fill_reason,
        ),
        Step(
            "rollback",
            "rollback",
            "lab.rollback()",
            partial(click_and_wait, "Roll back to version 2", "champion again"),
            lambda page: wrap_page(page, RegistryPage).open_rollback_form(),
            requires=("promote",),
        ),
        Step("promote --best", "promote --best --reason timing", "lab.promote(lab.best(), 't')"),
        Step("export", "export --model 2 --out model", "lab.export('model', 2)"),
        Step("import", "import model", "lab.import_model('model')", requires=("export",)),
        Step("clean", "clean --keep 10", "lab.clean(keep=10)"),
    ]


def list_other_steps(inputs):
    """Return the steps whose duration does not depend on any size."""
    return [
        Step("help", "--help"),
        Step("recipes", "recipes"),
        Step("rules", "rules", "lab.rules()"),
        Step("taxon", "taxon Erica", "lab.taxa()"),
        Step("jobs", "jobs", "lab.jobs()"),
        Step("doctor", "doctor"),
        Step("demo", "demo --no-dashboard"),
    ]


SCENARIOS = {
    "registry": Scenario((200, 2_000), list_registry_steps, base_workspace="runs"),
    "training": Scenario((2_000, 20_000), list_training_steps, Inputs.create_grains),
    "crops": Scenario(
        (500, 5_000), honey_scenarios.list_crop_steps, Inputs.create_grains, "champion"
    ),
    "fields": Scenario(
        (10, 100), honey_scenarios.list_field_steps, Inputs.create_fields, "champion"
    ),
    "scans": Scenario((6, 60), honey_scenarios.list_scan_steps, Inputs.create_scan, "champion"),
    "counts": Scenario((20, 200), honey_scenarios.list_season_steps, Inputs.create_count_sheet),
    "slides": Scenario((10, 100), list_library_steps, Inputs.create_reference_fields),
    "boxes": Scenario((10, 100), list_detector_steps, Inputs.create_fields),
    "others": Scenario((1,), list_other_steps),
}
