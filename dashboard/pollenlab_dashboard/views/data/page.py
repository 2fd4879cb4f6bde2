"""The layout of the "Data" page."""

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.catalog import DatasetRecord, Library
from pollenlab.system import Role
from pollenlab_dashboard.components.dataset_selector import (
    DATASET_KEY,
    clear_summary_cache,
    load_dataset_summary,
    select_dataset,
)
from pollenlab_dashboard.components.tabs import show_lazy_tabs
from pollenlab_dashboard.escaping import escape_markdown
from pollenlab_dashboard.formatting import format_date
from pollenlab_dashboard.messages import queue_errors, queue_success, show_error
from pollenlab_dashboard.navigation import PageTitle
from pollenlab_dashboard.role_controls import require_role
from pollenlab_dashboard.session import get_lab
from pollenlab_dashboard.views.data.add_dataset import ADDED_DATASET_KEY, show_add_dataset_form
from pollenlab_dashboard.views.data.augmentation import show_augmentation_tab
from pollenlab_dashboard.views.data.corrections import show_corrections_tab
from pollenlab_dashboard.views.data.duplicates import show_duplicates_tab
from pollenlab_dashboard.views.data.embedding_map import show_embedding_map_tab
from pollenlab_dashboard.views.data.gallery import show_gallery_tab
from pollenlab_dashboard.views.data.label_issues import show_label_issues_tab
from pollenlab_dashboard.views.data.library_form import show_library_job
from pollenlab_dashboard.views.data.library_review import show_set_aside_tab
from pollenlab_dashboard.views.data.overview import show_overview_tab

_TABS = {
    "Overview": show_overview_tab,
    "Gallery": show_gallery_tab,
    "Embedding map": show_embedding_map_tab,
    "Duplicates": show_duplicates_tab,
    "Label issues": show_label_issues_tab,
    "Augmentation": show_augmentation_tab,
}


def show_data_page() -> None:
    """Show the selected dataset, or the form that adds the first one."""
    st.title(PageTitle.DATA)
    is_building = show_library_job()
    if not (records := get_lab().datasets()):
        if is_building:
            return
        st.markdown(
            'No datasets yet. "Reference slides" takes photographs of whole microscope fields. '
            "The other sources take labelled images or focal stacks of single grains."
        )
        with st.container(border=True, width=760):
            show_add_dataset_form()
        return
    if added_name := st.session_state.pop(ADDED_DATASET_KEY, None):
        st.session_state[DATASET_KEY] = added_name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        record = select_dataset(records)
        if st.button("Add data", icon=":material/add:"):
            st.dialog("Add data", width="medium")(show_add_dataset_form)()
        _show_dataset_menu(record)
    try:
        summary = load_dataset_summary(record)
    except PollenlabError as error:
        show_error(error)
        return
    library_tabs = {"Set aside": show_set_aside_tab} if Library.find(record.path) else {}
    upload_tabs = {"Corrections": show_corrections_tab} if record.uploaded else {}
    show_lazy_tabs("view", _TABS | upload_tabs | library_tabs, summary)


def _show_dataset_menu(record: DatasetRecord) -> None:
    # The key contains the name, so that the menu closes when a removed dataset is replaced.
    with st.popover("More", key=f"more-{record.name}"):
        st.caption(escape_markdown(f"Added by {record.who} on {format_date(record.added)}, from"))
        st.code(str(record.path).encode(errors="replace").decode(), None, wrap_lines=True)
        st.button("Reload files", on_click=clear_summary_cache, width="stretch")
        st.button(
            "Remove from the project",
            f"remove-{record.name}",
            on_click=_remove_dataset,
            args=(record,),
            width="stretch",
            **require_role(Role.TRAIN),
        )
        st.caption("Removing a dataset keeps its files and its runs.")


def _remove_dataset(record: DatasetRecord) -> None:
    with queue_errors():
        get_lab().dataset_service.remove_dataset(record)
        queue_success(f"Removed {record.name} from the project. Its files remain in {record.path}.")
