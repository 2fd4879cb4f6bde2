"""The leaderboard's filters and table."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import streamlit as st

from pollenlab.tracking import HONEY_GROUP, RANKING_RULE, RUN_KINDS, RUN_STATUSES, RunSummary
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.components.run_metadata import (
    build_run_query,
    format_run_duration,
    show_mlflow_button,
)
from pollenlab_dashboard.components.tables import show_table, show_table_download
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_metric, format_timestamp
from pollenlab_dashboard.leaderboard.filters import Leaderboard, SortOrder, expand_run_groups
from pollenlab_dashboard.navigation import PageTitle, switch_page
from pollenlab_dashboard.score_help import FLAG_MESSAGES
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.runs import selection

_PAGE_SIZE = 10
_PAGE_KEY, _ORDER_KEY, _EXPAND_KEY = "runs-page", "order", "expand"
_VALIDATION_COLUMNS = {"Simulated transfer": "val_transfer", "Accuracy": "val_accuracy"}
_HONEY_COLUMNS = {"Honey set": "honey_accuracy"}
_NOTES_HELP = "  \n".join(f"**{flag}:** {message}" for flag, message in FLAG_MESSAGES.items())


def show_leaderboard(leaderboard: Leaderboard) -> list[RunSummary]:
    """Show the filters and one page of runs. Return all matching runs, collapsed ones included."""
    runs = _show_filters(leaderboard)
    if not leaderboard.is_complete:
        st.caption("These are the best and the newest runs. The others are still loading.")
    if not runs:
        st.info("No run matches. Clear a filter, or use fewer search terms.")
        return []
    table_container = st.container(key="leaderboard")
    expanded_runs = expand_run_groups(runs)
    with st.container(horizontal=True, vertical_alignment="center"):
        page_runs = paginate_items(runs, _PAGE_SIZE, _PAGE_KEY)
        st.caption(
            f"{len(expanded_runs):,} of {len(leaderboard.runs):,} runs. In brackets: 95% intervals."
        )
        st.toggle("Show every trial and ensemble", key=_EXPAND_KEY, bind="query-params")
        show_table_download([_build_csv_row(run) for run in expanded_runs], "runs")
        show_mlflow_button()
    with table_container:
        _show_run_tables(page_runs, has_honey_set=bool(leaderboard.honey_set_name))
    return expanded_runs


def _show_filters(leaderboard: Leaderboard) -> list[RunSummary]:
    search_column, *filter_columns, order_column = st.columns([3, 2, 2, 2, 2])
    query = search_column.text_input(
        "Search",
        key="q",
        bind="query-params",
        placeholder="Name, note, seed=1 or v12",
        icon=":material/search:",
        on_change=_reset_page,
    )
    filters = {"Kind": RUN_KINDS, "Dataset": leaderboard.dataset_titles, "Status": RUN_STATUSES}
    kinds, dataset_titles, statuses = (
        column.multiselect(
            label,
            options,
            key=f"only-{label.lower()}",
            bind="query-params",
            placeholder="Any",
            on_change=_reset_page,
            # The URL may name a dataset whose runs are still loading.
            accept_new_options=label == "Dataset",
        )
        for column, (label, options) in zip(filter_columns, filters.items(), strict=True)
    )
    order = order_column.selectbox(
        "Sort by",
        [order.value for order in SortOrder],
        key=_ORDER_KEY,
        bind="query-params",
        on_change=_reset_page,
    )
    # The toggle is drawn below the table, so on the first run its value is only in the URL.
    is_expanded = st.session_state.get(_EXPAND_KEY, st.query_params.get(_EXPAND_KEY) == "true")
    return leaderboard.filter_runs(
        query,
        kinds=kinds,
        dataset_titles=dataset_titles,
        statuses=statuses,
        order=SortOrder(order),
        collapse=not is_expanded,
    )


def _reset_page() -> None:
    st.session_state[_PAGE_KEY] = 1


def _show_run_tables(runs: Sequence[RunSummary], has_honey_set: bool) -> None:
    """Show one table per ranking group if sorted by rank, and a single table otherwise."""
    metric_columns = _HONEY_COLUMNS | _VALIDATION_COLUMNS if has_honey_set else _VALIDATION_COLUMNS
    if st.session_state[_ORDER_KEY] != SortOrder.BEST:
        _show_run_table(runs, metric_columns, 0)
        return
    for index, (group, group_runs) in enumerate(groupby(runs, key=lambda run: run.group)):
        event = get_lab().honey_set_service.get_attach_event() if group == HONEY_GROUP else None
        st.markdown(f"**{escape_markdown(f'{group}: {event.name}' if event else group)}**")
        _show_run_table(list(group_runs), metric_columns, index)
    st.caption(escape_markdown(RANKING_RULE))


def _show_run_table(
    runs: Sequence[RunSummary], metric_columns: dict[str, str], table_index: int
) -> None:
    button_key = f"open-{table_index}"
    column_config = {
        "Open": st.column_config.ButtonColumn("", type="tertiary", key=button_key, width=56),
        "Version": st.column_config.NumberColumn(width=64, alignment="left"),
        "Run": st.column_config.TextColumn(width=330),
        "Started": st.column_config.TextColumn(help="In UTC."),
        "Notes": st.column_config.TextColumn(help=_NOTES_HELP),
    }
    rows = [
        {
            "Open": "Open",
            "Version": run.version,
            "Run": run.full_name + (f" (+{len(run.folded)} more)" if run.folded else ""),
            "Status": "★ champion" if run.champion else run.status,
            **{label: format_metric(run.metrics, name) for label, name in metric_columns.items()},
            "Test": run.metrics.get("test_accuracy"),
            "Started": format_timestamp(run.started).removesuffix(" UTC"),
            "Duration": format_run_duration(run),
            "Dataset": run.dataset_title,
            "Notes": "; ".join(filter(None, (run.note, ", ".join(run.marks)))),
        }
        for run in runs
    ]
    references = [run.reference for run in runs]
    selected_rows = [
        references.index(reference)
        for reference in selection.get_selected_references()
        if reference in references
    ]
    generation = selection.get_generation(selection.SelectionWidget.TABLE)
    table_key = f"leaderboard-{generation}-{hash(tuple(references))}"
    show_table(
        rows,
        percent_columns=["Test"],
        max_visible_rows=_PAGE_SIZE,
        column_config=column_config,
        key=table_key,
        on_select=partial(selection.store_table_selection, table_key, generation, references),
        selection_default={"selection": {"rows": selected_rows}},
    )
    if click := st.session_state.get(button_key):
        switch_page(PageTitle.RUN_DETAIL, **build_run_query(runs[click.row]))


def _build_csv_row(run: RunSummary) -> dict[str, object]:
    return {
        "version": run.version,
        "name": run.name,
        "kind": run.kind,
        "status": run.status,
        "champion": run.champion,
        "dataset": run.dataset,
        "dataset_version": run.dataset_version,
        "started": run.started,
        "user": run.user,
        "note": run.note,
        "run_id": run.run_id,
        "marks": ", ".join(run.marks),
        "variant": run.variant,
        "seconds": run.seconds,
        **run.metrics,
        **{f"setting_{name}": value for name, value in run.settings.items()},
    }
