"""The "Duplicates" tab: images that occur in several files."""

from collections.abc import Sequence

import streamlit as st

from pollenlab.catalog import DatasetSummary, has_conflicting_labels
from pollenlab.data import Grain
from pollenlab.system import Role
from pollenlab_dashboard.components.image_grid import show_image_grid
from pollenlab_dashboard.components.pagination import paginate_items
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.messages import queue_errors, queue_success
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.data.add_dataset import ADDED_DATASET_KEY

_PAGE_SIZE = 6
_MAX_IMAGES_PER_GROUP = 8


def show_duplicates_tab(summary: DatasetSummary) -> None:
    """Show one card for each group of duplicates."""
    groups = summary.duplicate_groups
    if not groups:
        st.success("No duplicates: no image occurs twice, even resized, rotated or mirrored.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"Images that occur in more than one file: **{len(groups)}**. Duplicates are never "
            "split between training, validation and test data, so only conflicting labels need "
            "correction. Excluding a file does not delete it.",
            width="stretch",
        )
        _show_bulk_menu(summary, [group for group in groups if not has_conflicting_labels(group)])
    columns = st.columns(2)
    for index, group in enumerate(paginate_items(groups, _PAGE_SIZE, "duplicates-page")):
        with columns[index % 2].container(border=True):
            _show_group(summary, group)


def _show_bulk_menu(summary: DatasetSummary, groups: Sequence[Sequence[Grain]]) -> None:
    if len(groups) > 1:
        grains = [grain for group in groups for grain in group]
        with st.popover("Resolve all with one label"):
            st.button(
                f"Keep the first file of {len(groups)} groups",
                on_click=_exclude_grains,
                args=(summary, grains, [group[0] for group in groups]),
                **require_role(Role.TRAIN),
            )


def _show_group(summary: DatasetSummary, group: Sequence[Grain]) -> None:
    grains, key = group[:_MAX_IMAGES_PER_GROUP], f"{group[0].id}-{len(group)}"
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if has_conflicting_labels(group):
            st.badge("Conflicting labels", icon=":material/warning:", color="orange")
        else:
            st.badge(f"{len(group)} files, one label", color="gray")
        # The next group moves to this position. Without the popover, a second click would hit it.
        with st.popover("Resolve", key=f"resolve-{key}"):
            for index, grain in enumerate(grains):
                label = f"Keep only {summary.format_file_name(grain.path)} ({grain.label})"
                st.button(
                    escape_markdown(label),
                    f"keep-{key}-{index}",
                    on_click=_exclude_grains,
                    args=(summary, group, [grain]),
                    **require_role(Role.TRAIN),
                )
            st.button(
                "Exclude all",
                f"exclude-{key}",
                on_click=_exclude_grains,
                args=(summary, group, []),
                **require_role(Role.TRAIN),
            )
    show_image_grid(grains, [f"{grain.label}, {grain.path.name}" for grain in grains])


def _exclude_grains(
    summary: DatasetSummary, grains: Sequence[Grain], kept_grains: Sequence[Grain]
) -> None:
    paths, kept_paths = ({grain.path for grain in items} for items in (grains, kept_grains))
    with queue_errors():
        record = get_lab().dataset_service.exclude_files(summary.record.name, paths, kept_paths)
        message = f"Files excluded: {len(paths - kept_paths)}."
        if record.name != summary.record.name:
            st.session_state[ADDED_DATASET_KEY] = record.name
            message += f' Your directory is unchanged. The corrected dataset is "{record.name}".'
        queue_success(message)
