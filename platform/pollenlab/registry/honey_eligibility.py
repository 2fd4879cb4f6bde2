"""Decide whether a honey set can rank a version."""

from collections.abc import Callable, Collection, Sequence

from pollenlab.data import Dataset
from pollenlab.errors import PollenlabError
from pollenlab.registry.honey_set import TaxonResolver
from pollenlab.registry.versions import list_version_numbers
from pollenlab.serving import Model
from pollenlab.text import format_names
from pollenlab.tracking import Project

_MAX_UNKNOWN_FRACTION = 0.5
"""For at least one version, no more of a set's grains may be of taxa outside its classes."""
_REPORTED_VERSION_COUNT = 2


def check_rankable(
    project: Project, dataset: Dataset, load_model: Callable[[int], Model], taxa: TaxonResolver
) -> None:
    """Check that `dataset` can rank at least one version, if the project has versions.

    Args:
        project: The project whose versions are to be ranked.
        dataset: The proposed honey set.
        load_model: Returns the model of a version number.
        taxa: Resolves synonyms.

    Raises:
        PollenlabError: If `dataset` is empty, or each version was trained on it, has other
            dimensions, or has classes for less than half of its grains.
    """
    if not dataset.grains:
        raise PollenlabError(f"{dataset.source} contains no usable grains.")
    problems = []
    for version in list_version_numbers(project):
        model = load_model(version)
        problem = _describe_low_coverage(model, dataset, taxa) or find_unranked_reason(
            model, dataset, taxa
        )
        if not problem:
            return
        problems.append(f"Version {version}: {problem}.")
    if problems:
        raise PollenlabError(
            f"{dataset.source} was not attached, because no version can be ranked on it. "
            f"{' '.join(problems[:_REPORTED_VERSION_COUNT])} Use grains that are in no training "
            "set, labelled with the models' class names or with recorded synonyms of them.",
            operation="taxon",
        )


def find_unranked_reason(model: Model, dataset: Dataset, taxa: TaxonResolver) -> str:
    """Return why `model` cannot be ranked on `dataset`, or an empty string if it can."""
    if model.metadata.dimensions != dataset.dimensions:
        return f"it takes {model.metadata.dimensions}D input, and the set is {dataset.dimensions}D"
    unknown_taxa = list_unknown_taxa(dataset.classes, model.metadata.classes, taxa)
    if len(unknown_taxa) == len(dataset.classes):
        return "it has no class for any of these taxa"
    if training_count := int(model.find_training_grains(dataset).sum()):
        return f"it was trained on {training_count} of these grains"
    if shared_slides := model.list_shared_slides(dataset):
        return f"it was trained on other grains of {format_names(shared_slides)}"
    return ""


def list_unknown_taxa(
    labels: Sequence[str], classes: Collection[str], taxa: TaxonResolver
) -> list[str]:
    """Return the `labels` that match none of a model's `classes`, even as a synonym."""
    class_keys = set(map(taxa.key, classes))
    return [label for label in labels if taxa.key(label) not in class_keys]


def _describe_low_coverage(model: Model, dataset: Dataset, taxa: TaxonResolver) -> str:
    grain_counts = dataset.count_classes()
    unknown_taxa = list_unknown_taxa(dataset.classes, model.metadata.classes, taxa)
    unknown_count = sum(grain_counts[taxon] for taxon in unknown_taxa)
    if unknown_count <= _MAX_UNKNOWN_FRACTION * len(dataset.grains):
        return ""
    return (
        f"it has no class for {format_names(unknown_taxa)}, the taxa of {unknown_count} of the "
        f"{len(dataset.grains)} grains (its classes are {format_names(model.metadata.classes)})"
    )
