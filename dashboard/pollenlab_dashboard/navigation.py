"""Page titles, and links between pages."""

import pkgutil
import threading
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pollenlab_dashboard.escaping import escape_markdown

FIRST_PAGE_FUNCTION = "runs.page:show_runs_page"

_PAGES_KEY = "pages"
_VIEWS_PACKAGE = "pollenlab_dashboard.views"
_IMPORT_LOCK = threading.Lock()


class PageTitle(StrEnum):
    """The title of each page in the navigation bar."""

    RUNS = "Runs"
    RUN_DETAIL = "Run details"
    DATA = "Data"
    TRAIN = "Train and search"
    REGISTRY = "Registry"
    DETECTORS = "Detectors"
    HONEY = "Honey"
    SEASON = "Season"


def create_page(
    title: PageTitle, url_path: str, function_name: str, default: bool = False
) -> StreamlitPage:
    """Return a page that imports its code when it is first opened, since all of it takes seconds.

    `function_name` is `module:function`, relative to the package `views`.
    """

    def show_page() -> None:
        import_page(function_name)()

    return st.Page(show_page, title=title, url_path=url_path, default=default)


def import_page(function_name: str) -> Callable[[], None]:
    """Import the function of a page, as named for `create_page`."""
    # Plotly fails if it finds pandas half imported by another thread.
    with _IMPORT_LOCK:
        show_page: Callable[[], None] = pkgutil.resolve_name(f"{_VIEWS_PACKAGE}.{function_name}")
    return show_page


def register_pages(pages: Iterable[StreamlitPage]) -> None:
    """Store `pages` in the session, so that a page can link to another without importing it."""
    st.session_state[_PAGES_KEY] = {page.title: page for page in pages}


def show_page_link(title: PageTitle, label: str, **query: object) -> None:
    """Show a link to the page `title`, with `query` as its query parameters."""
    page = st.session_state[_PAGES_KEY][title]
    st.page_link(page, label=escape_markdown(label), query_params=_format_query(query))


def store_return_link(title: PageTitle, label: str, **query: object) -> None:
    """Remember the current URL of the page `title`, updated by `query`, for `show_return_link`."""
    current_query = {name: st.query_params.get_all(name) for name in st.query_params}
    st.session_state[f"return-{title}"] = label, current_query | query


def show_return_link(title: PageTitle) -> None:
    """Show a link to the page `title` as this session left it, if the session has been there."""
    if link := st.session_state.get(f"return-{title}"):
        label, query = link
        show_page_link(title, f"← {label}", **query)


def switch_page(title: PageTitle, **query: object) -> None:
    """Stop the current script run and open the page `title` with `query`."""
    st.switch_page(st.session_state[_PAGES_KEY][title], query_params=_format_query(query))


def _format_query(query: Mapping[str, object]) -> dict[str, str | list[str]]:
    return {name: value if isinstance(value, list) else str(value) for name, value in query.items()}
