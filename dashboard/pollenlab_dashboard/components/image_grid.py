"""A grid of grain thumbnails."""

from collections.abc import Sequence

import streamlit as st

from pollenlab import PollenlabError
from pollenlab.data import Grain, encode_square_thumbnail
from pollenlab.text import normalize_text
from pollenlab_dashboard.escaping import escape_markdown

THUMBNAIL_SIZE = 160
THUMBNAIL_FILL_COLOR = "gray"

_MAX_CAPTION_LENGTH = 60
_ZERO_WIDTH_SPACE = "\u200b"


def show_image_grid(
    grains: Sequence[Grain], captions: Sequence[str], width: int = 140, plane: int | None = None
) -> None:
    """Show a thumbnail of each grain, and a warning if some files can no longer be read.

    Args:
        grains: The grains.
        captions: One caption for each grain.
        width: The displayed width of a thumbnail, in pixels.
        plane: The plane of a stack to show, counted from 1. None shows the planes near focus.
    """
    thumbnails = []
    for grain, caption in zip(grains, captions, strict=True):
        try:
            thumbnails.append((_load_thumbnail(grain.id, plane, grain), _format_caption(caption)))
        except PollenlabError:
            continue
    with st.container(horizontal=True, gap="xsmall"):
        for thumbnail, caption in thumbnails:
            st.image(thumbnail, caption, width)
    if unreadable_count := len(grains) - len(thumbnails):
        st.warning(
            f'Files that have changed: {unreadable_count}. Click "More", then "Reload files".'
        )


@st.cache_resource(max_entries=5000, show_spinner=False)
def _load_thumbnail(grain_id: str, plane: int | None, _grain: Grain) -> bytes:
    """Return the thumbnail of `_grain`. `grain_id` is a hash of its pixels, and the cache key."""
    return encode_square_thumbnail(_grain.read_preview(plane), THUMBNAIL_SIZE, THUMBNAIL_FILL_COLOR)


def _format_caption(caption: str) -> str:
    caption = normalize_text(caption)
    if len(caption) > _MAX_CAPTION_LENGTH:
        caption = f"…{caption[-_MAX_CAPTION_LENGTH:]}"
    # Allows line breaks at underscores, so that a long file name does not break inside a word.
    return escape_markdown(caption.replace("_", f"_{_ZERO_WIDTH_SPACE}"))
