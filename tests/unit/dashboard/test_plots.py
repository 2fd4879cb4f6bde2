"""Figures and images that need no trained model."""

from types import SimpleNamespace

import numpy as np
import pytest

from pollenlab.data.volumes import Volume
from pollenlab.descriptors3d.describe import descriptor_maps
from pollenlab_dashboard.plots.dataset import plot_class_balance
from pollenlab_dashboard.plots.stack import render_key_points, render_olbp_map

DISPLAY_SCALE = 8


def test_class_balance_escapes_names_and_starts_with_smallest_class():
    inspection = SimpleNamespace(classes={"<i>a": 3, "b": 2}, split={})
    [bars] = plot_class_balance(SimpleNamespace(inspection=inspection)).data
    assert bars.y == ("b", "&lt;i&gt;a")


def test_key_points_are_drawn_at_position_and_depth_of_grain():
    z, y, x = np.ogrid[:30, :60, :60]
    sphere = 200 * ((z - 8) ** 2 + (y - 15) ** 2 + (x - 45) ** 2 < 30)
    stack = Volume(sphere.astype(np.uint8), (1, 1, 1))
    maps = descriptor_maps(stack)
    center_plane = np.asarray(render_key_points(stack, maps, 8), int)
    rows, columns = np.nonzero(center_plane[..., 0] != center_plane[..., 2])
    assert rows.mean() / DISPLAY_SCALE == pytest.approx(15.5, abs=2)
    assert columns.mean() / DISPLAY_SCALE == pytest.approx(45.5, abs=2)
    assert not np.asarray(render_key_points(stack, maps, 28)).any()
    assert len(render_olbp_map(stack, maps, 8).getcolors()) > 1
