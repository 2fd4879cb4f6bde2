"""Find the classifier type of a stored model by its kind.

A plug-in registers a type in the entry-point group `pollenlab.classifiers`, with its kind as the
name. The built-in kinds are listed here, because an export has no package metadata.
"""

import pkgutil
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pollenlab.errors import PollenlabError
from pollenlab.serving.classifiers.base import Classifier

CLASSIFIER_ENTRY_POINT_GROUP = "pollenlab.classifiers"

_BUILTIN_TYPES = {
    "adapted": "pollenlab.serving.classifiers.adapted:AdaptedClassifier",
    "described": "pollenlab.serving.classifiers.descriptor:DescriptorClassifier",
    "ensemble": "pollenlab.serving.classifiers.ensemble:EnsembleClassifier",
    "kernel": "pollenlab.serving.classifiers.kernel_ridge:KernelRidgeClassifier",
    "kernel-debris": "pollenlab.serving.classifiers.debris_aware:DebrisAwareClassifier",
    "network": "pollenlab.serving.classifiers.neural:NeuralClassifier",
}


def list_classifier_kinds() -> list[str]:
    """Return the sorted names of the built-in kinds and of those that plug-ins register."""
    return sorted({*_BUILTIN_TYPES, *entry_points(group=CLASSIFIER_ENTRY_POINT_GROUP).names})


def find_classifier_type(kind: str) -> type[Classifier[Any]]:
    """Import and return the type that is registered for `kind`. Built-in kinds take precedence.

    Raises:
        PollenlabError: `kind` is not registered, or its plug-in cannot be imported.
    """
    target = _BUILTIN_TYPES.get(kind) or _find_entry_point(kind).value
    try:
        classifier_type: type[Classifier[Any]] = pkgutil.resolve_name(target)
    except (ImportError, AttributeError) as error:
        if kind in _BUILTIN_TYPES:
            raise
        raise PollenlabError(
            f"The classifier kind {kind!r} cannot be imported from {target}: {error}."
        ) from error
    return classifier_type


def find_plugin_distribution(kind: str) -> str | None:
    """Return the name of the distribution that registers `kind`, or None for a built-in kind.

    Raises:
        PollenlabError: `kind` is not registered.
    """
    if kind in _BUILTIN_TYPES:
        return None
    distribution = _find_entry_point(kind).dist
    return distribution.name if distribution else None


def _find_entry_point(kind: str) -> EntryPoint:
    plugins = entry_points(group=CLASSIFIER_ENTRY_POINT_GROUP)
    if kind not in plugins.names:
        raise PollenlabError(
            f"The classifier kind {kind!r} is not one of {', '.join(list_classifier_kinds())}. "
            f"Install the plug-in that registers it in {CLASSIFIER_ENTRY_POINT_GROUP}, or a newer "
            "pollenlab."
        )
    return plugins[kind]
