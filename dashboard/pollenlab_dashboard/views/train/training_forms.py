"""The forms that train on a dataset: one model, or a hyperparameter search."""

from collections.abc import Mapping

import streamlit as st

from pollenlab.catalog import DatasetSummary
from pollenlab.recipes import Recipe, list_recipes
from pollenlab.search import METRIC_TITLES, TAXON_METRICS, Objective
from pollenlab_dashboard.components.dataset_selector import (
    load_dataset_summary,
    select_dataset,
    show_training_problem,
)
from pollenlab_dashboard.components.form_fields import build_form_fields
from pollenlab_dashboard.components.settings_form import show_settings_form
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.navigation import PageTitle, show_page_link
from pollenlab_dashboard.session import create_dataset_lab, get_lab
from pollenlab_dashboard.views.train.job_button import show_job_button

_RANGE_HELP = "Write a,b,c for a list of values, 1..8 for a range, or 1e-4..1:log for a log scale."
_FIELD_LABELS = {
    "recipe": "Recipe",
    "settings": "Settings",
    "trials": "Trials",
    "objective": "Objective",
    "ranges": "Settings to vary",
    "minutes": "Start no trial after (minutes)",
    "workers": "Parallel trials",
    "keep": "Best trials to register",
    "study": "Study name",
}


def show_training_form() -> None:
    """Show the form that trains one model."""
    st.subheader("Train one model")
    if not (selection := _select_dataset_and_recipe()):
        return
    summary, recipe = selection
    with st.expander(_FIELD_LABELS["settings"]):
        settings = show_settings_form(build_form_fields(recipe), recipe.name)
    _show_start_button("Start training", "train", summary, recipe, {"settings": settings})


def show_search_form() -> None:
    """Show the form that starts or resumes a search."""
    st.subheader("Search for the best settings")
    if not (selection := _select_dataset_and_recipe()):
        return
    summary, recipe = selection
    left, right = st.columns(2)
    trial_count = left.number_input(
        _FIELD_LABELS["trials"], 1, 10_000, 20, key="trials", bind="query-params"
    )
    with right:
        objective = _select_objective(summary)
    with st.expander("Ranges to search"):
        ranges = _show_range_fields(recipe)
    fixed_fields = [field for field in build_form_fields(recipe) if field.name not in ranges]
    with st.expander(_FIELD_LABELS["settings"]):
        changed_settings = show_settings_form(fixed_fields, recipe.name)
    # A search varies every setting of the recipe's search space that has no explicit value.
    defaults = {field.name: field.default for field in fixed_fields if field.name in recipe.space}
    with st.expander("Time limit, workers and name"):
        options = _show_search_options()
    arguments = {
        "settings": defaults | changed_settings,
        "trials": trial_count,
        "ranges": ranges,
        "objective": str(objective),
        **options,
    }
    _show_start_button("Start search", "search", summary, recipe, arguments)


def _select_dataset_and_recipe() -> tuple[DatasetSummary, Recipe] | None:
    """Show both select boxes. Return None, after a notice, if there is nothing to train on."""
    if not (records := get_lab().datasets()):
        st.info("There is nothing to train on yet. Add a dataset first.")
        show_page_link(PageTitle.DATA, "Add a dataset →")
        return None
    left, right = st.columns(2)
    with left:
        record = select_dataset(records)
    summary = load_dataset_summary(record)
    inspection = summary.inspection
    if inspection.problem:
        show_training_problem(summary)
        return None
    unit = "stacks" if inspection.dimensions == 3 else "images"
    if record.simulated:
        unit = f"simulated {unit}"
    left.caption(f"{inspection.n:,} {unit} of {len(inspection.classes)} taxa")
    recipes = {recipe.name: recipe for recipe in list_recipes(inspection.dimensions)}
    recipe_name = right.selectbox(
        _FIELD_LABELS["recipe"], recipes, key="recipe", bind="query-params"
    )
    recipe = recipes[recipe_name]
    speed_note = " Slow without a GPU." if recipe.requires_subprocess else ""
    right.caption(escape_markdown(recipe.summary + speed_note))
    return summary, recipe


def _select_objective(summary: DatasetSummary) -> Objective:
    def format_metric_name(metric: str) -> str:
        title = METRIC_TITLES[metric]
        return f"{title} of one taxon" if metric in TAXON_METRICS else title

    metric = st.selectbox(
        _FIELD_LABELS["objective"],
        METRIC_TITLES,
        format_func=format_metric_name,
        help="The validation score that the search maximises.",
        key="objective",
        bind="query-params",
    )
    taxon = None
    if metric in TAXON_METRICS:
        taxon = st.selectbox("Taxon", summary.inspection.classes, key="taxon", bind="query-params")
    includes_speed = st.toggle("Also optimise prediction speed", key="speed", bind="query-params")
    return Objective(metric, taxon, includes_speed)


def _show_range_fields(recipe: Recipe) -> dict[str, str]:
    labels = {field.name: field.label for field in build_form_fields(recipe)}
    varied_names = st.multiselect(
        _FIELD_LABELS["ranges"],
        labels,
        list(recipe.space),
        format_func=labels.__getitem__,
        key=f"{recipe.name}-vary",
        bind="query-params",
    )
    columns = st.columns(2)
    return {
        name: columns[index % 2].text_input(
            f"{labels[name]}: range",
            recipe.space.get(name, ""),
            placeholder="a,b,c or 1..8",
            help=escape_markdown(_RANGE_HELP),
            key=f"{recipe.name}.{name}.range",
            bind="query-params",
        )
        for index, name in enumerate(varied_names)
    }


def _show_search_options() -> dict[str, object]:
    left, right = st.columns(2)
    minutes = left.number_input(
        _FIELD_LABELS["minutes"], 1, value=None, key="minutes", bind="query-params"
    )
    worker_count = right.number_input(
        _FIELD_LABELS["workers"],
        1,
        64,
        value=None,
        placeholder="One for each GPU, or one",
        key="workers",
        bind="query-params",
    )
    keep_count = left.number_input(
        _FIELD_LABELS["keep"], 1, 100, 3, key="keep", bind="query-params"
    )
    name = right.text_input(_FIELD_LABELS["study"], max_chars=100, key="name", bind="query-params")
    study = name.strip() or None
    options = {"minutes": minutes, "workers": worker_count, "keep": keep_count, "study": study}
    return {name: value for name, value in options.items() if value is not None}


def _show_start_button(
    label: str, kind: str, summary: DatasetSummary, recipe: Recipe, arguments: Mapping[str, object]
) -> None:
    arguments = {"data": summary.record.path, "recipe": recipe.name, **arguments}
    show_job_button(label, create_dataset_lab(summary.record), kind, arguments, _FIELD_LABELS)
