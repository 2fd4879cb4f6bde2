"""Register ensembles of stored versions. Each refers to its members, and copies no weights."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import (
    EnsembleCandidate,
    Predictions,
    calibrate_sets,
    generate_candidates,
    make_abbreviations_unique,
)
from pollenlab.registry import find_version
from pollenlab.serving import ENSEMBLE_UNKNOWN_THRESHOLD, EnsembleClassifier, ModelMetadata
from pollenlab.system import track_progress
from pollenlab.tracking import (
    ADAPTED_RECIPE,
    ENSEMBLE_RECIPE,
    ActiveRun,
    LineageParams,
    Project,
    RunTags,
    VersionRecord,
    compute_ranking_key,
    load_predictions,
    load_run_tags,
    log_model,
    log_predictions,
    start_run,
)
from pollenlab.training.code_version import compute_code_version


@dataclass(frozen=True)
class EnsembleRun:
    """A registered ensemble.

    Attributes:
        members: The version numbers of the members.
        weights: The voting weight of each member.
        pretrained: False if any member started without pretrained weights.
        metrics: The validation and test metrics.
    """

    name: str
    run_id: str
    version: int
    members: list[int]
    weights: list[float]
    pretrained: bool
    metrics: dict[str, float]


@dataclass(frozen=True)
class _Member:
    version: int
    model_uri: str
    tags: RunTags
    predictions: Predictions

    @classmethod
    def load(cls, project: Project, version: VersionRecord) -> Self:
        return cls(
            version=version.version,
            model_uri=version.source,
            tags=load_run_tags(project, version.run_id),
            predictions=load_predictions(project, version.run_id),
        )

    @property
    def test_grain_ids(self) -> set[str]:
        return set(self.predictions.select("test").rows["grain"])

    def describe_mismatch(self, other: Self) -> str | None:
        """Return why the two cannot be in one ensemble, or None if they can."""
        if self.predictions.classes != other.predictions.classes:
            return "have different classes"
        if (
            self.tags.dataset_version != other.tags.dataset_version
            or self.test_grain_ids != other.test_grain_ids
        ):
            return "were trained on different splits"
        return None


def register_ensembles(
    project: Project, references: Sequence[int | str], votings: Sequence[str] | None
) -> list[EnsembleRun]:
    """Register the ensembles of a set of versions. An existing ensemble is not registered again.

    Args:
        project: The project.
        references: The numbers or aliases of the members. If empty, all trained versions that have
            the same classes and split as the newest.
        votings: The voting methods, or None for the default ones.

    Returns:
        The ensembles, best first by validation scores.

    Raises:
        PollenlabError: If there are fewer than two members, or they cannot be combined.
    """
    members = _load_members(project, references) if references else _load_default_members(project)
    if len(members) < 2:
        raise PollenlabError(
            "An ensemble needs at least two different versions from one split; found "
            f"{len(members)}. Train another, for instance with the setting backbone=resnet50.",
            operation="train",
        )
    abbreviations = make_abbreviations_unique(
        [member.tags.abbreviation for member in members], [member.version for member in members]
    )
    tables = [member.predictions for member in members]
    candidates = list(generate_candidates(tables, abbreviations, votings))
    run_group = uuid.uuid4().hex
    ensembles = []
    for candidate in track_progress(candidates, "Registering", "ensembles"):
        selected_members = [members[index] for index in candidate.member_indices]
        ensembles.append(_register_ensemble(project, candidate, selected_members, run_group))
    return sorted(ensembles, key=lambda ensemble: compute_ranking_key(ensemble.metrics))


def compute_ensemble_key(
    name: str, member_versions: Sequence[int], weights: Sequence[float], is_hard: bool
) -> str:
    """Return the stored hash that identifies an ensemble within its project."""
    # This text is part of the stored format: any change would register existing ensembles again.
    vote = f"Vote(weights={tuple(weights)!r}, hard={is_hard!r})"
    return uuid.uuid5(uuid.NAMESPACE_OID, f"({name!r}, {list(member_versions)!r}, {vote})").hex


def _load_members(project: Project, references: Sequence[int | str]) -> list[_Member]:
    versions = [find_version(project, reference) for reference in references]
    unique_versions = {version.version: version for version in versions}
    members = [_Member.load(project, version) for version in unique_versions.values()]
    for member in members:
        _check_member(member, members[0])
    return members


def _check_member(member: _Member, first_member: _Member) -> None:
    if member.tags.recipe == ENSEMBLE_RECIPE:
        raise PollenlabError(f"Version {member.version} is an ensemble. Specify its members.")
    if member.tags.recipe == ADAPTED_RECIPE:
        raise PollenlabError(f"Version {member.version} is adapted. Adapt the ensemble instead.")
    if mismatch := first_member.describe_mismatch(member):
        raise PollenlabError(
            f"Versions {first_member.version} and {member.version} {mismatch}, so they cannot be "
            "scored together. Train both on the same data with the same split settings."
        )


def _load_default_members(project: Project) -> list[_Member]:
    derived_run_ids = {
        run.info.run_id
        for recipe in (ENSEMBLE_RECIPE, ADAPTED_RECIPE)
        for run in project.search_runs(RunTags(recipe=recipe).to_filter())
    }
    members = [
        _Member.load(project, version)
        for version in reversed(project.store.list_versions())
        if version.run_id not in derived_run_ids
    ]
    return [member for member in members if not members[-1].describe_mismatch(member)]


def _register_ensemble(
    project: Project, candidate: EnsembleCandidate, members: Sequence[_Member], run_group: str
) -> EnsembleRun:
    member_versions, vote = [member.version for member in members], candidate.vote
    key = compute_ensemble_key(candidate.name, member_versions, vote.weights, vote.is_hard)
    tags = _build_ensemble_tags(members, key, run_group)
    if existing := project.find_version_by_run_tag(RunTags.get_key("task_key"), key):
        run_id, version = existing.run_id, existing.version
        metrics = candidate.predictions.compute_metrics()
    else:
        with start_run(project, candidate.name, tags.to_mlflow()) as run:
            lineage = LineageParams(member_versions=member_versions).to_mlflow()
            voting = "hard" if vote.is_hard else "soft"
            run.log_batch(params={**lineage, "weights": list(vote.weights), "voting": voting})
            metrics = log_predictions(run, candidate.predictions)
            _log_ensemble_model(run, candidate, members, tags)
            run_id, version = run.run_id, run.register_model()
    return EnsembleRun(
        name=candidate.name,
        run_id=run_id,
        version=version,
        members=member_versions,
        weights=list(vote.weights),
        pretrained=tags.is_pretrained,
        metrics=metrics,
    )


def _build_ensemble_tags(members: Sequence[_Member], key: str, run_group: str) -> RunTags:
    first_tags = members[0].tags
    return RunTags(
        recipe=ENSEMBLE_RECIPE,
        task_key=key,
        run_group=run_group,
        is_refitted=any(member.tags.is_refitted for member in members),
        is_simulated=any(member.tags.is_simulated for member in members),
        is_pretrained=all(member.tags.is_pretrained for member in members),
        code_version=compute_code_version("pollenlab"),
        dimensions=first_tags.dimensions,
        dataset=first_tags.dataset,
        dataset_version=first_tags.dataset_version,
        has_slides=first_tags.has_slides,
        stress_version=min(member.tags.stress_version or 1 for member in members),
    )


def _log_ensemble_model(
    run: ActiveRun, candidate: EnsembleCandidate, members: Sequence[_Member], tags: RunTags
) -> None:
    metadata = ModelMetadata(
        classes=candidate.predictions.classes,
        recipe=ENSEMBLE_RECIPE,
        run_id=run.run_id,
        dataset_version=tags.dataset_version,
        unknown_threshold=ENSEMBLE_UNKNOWN_THRESHOLD,
        is_refitted=tags.is_refitted,
        is_simulated=tags.is_simulated,
        has_probabilities=not candidate.vote.is_hard,
        member_uris=tuple(member.model_uri for member in members),
        dimensions=tags.dimensions,
    )
    calibration = calibrate_sets(candidate.soft_predictions)
    log_model(run, metadata, EnsembleClassifier(candidate.vote), calibration)
