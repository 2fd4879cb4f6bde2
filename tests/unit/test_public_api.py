"""Tools that read signatures, such as `mock.create_autospec`, work on the public API."""

import inspect

from pollenlab import Lab
from pollenlab.recipes import Trained, TrainingContext


def test_lab_methods_have_readable_signatures():
    methods = inspect.getmembers(Lab, inspect.isfunction)
    signatures = {name: inspect.signature(method) for name, method in methods}
    assert list(signatures["evaluate"].parameters) == ["self", "data", "model"]


def test_lab_methods_document_their_parameters():
    undocumented = [
        f"{name}({parameter})"
        for name, method in inspect.getmembers(Lab, inspect.isfunction)
        for parameter in list(inspect.signature(method).parameters)[1:]
        if f"{parameter}: " not in inspect.getdoc(Lab if name == "__init__" else method)
    ]
    assert undocumented == []


def test_recipe_types_have_readable_signatures():
    assert "split" in inspect.signature(TrainingContext).parameters
    assert "classifier" in inspect.signature(Trained).parameters
