"""Convert MLflow runs to the summaries that the leaderboard lists."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from pollenlab.errors import PollenlabError
from pollenlab.evaluation import SCORED_SUBSETS, compute_wilson_interval, infer_wilson_total
from pollenlab.tracking.project import Project
from pollenlab.tracking.records import RunRecord
from pollenlab.tracking.run_artifacts import load_predictions
from pollenlab.tracking.tags import TAG_PREFIX, LineageParams, RunTags

ADAPTED_RECIPE = "adapted"
ENSEMBLE_RECIPE = "ensemble"
RUN_KINDS = ("backbone", ENSEMBLE_RECIPE, "3D", ADAPTED_RECIPE)
RUN_STATUSES = ("finished", "running", "pruned", "failed", "interrupted")
HONEY_SET_TAG = TAG_PREFIX + "honey_set"
"""The experiment tag that names the attached honey set."""
HONEY_METRIC_PREFIX = "honey_"

_STATUS_BY_MLFLOW_STATUS = {"FINISHED": "finished", "FAILED": "failed", "KILLED": "interrupted"}
_RANKING_DECIMALS = 9

_has_slides_by_dataset_version: dict[str, bool] = {}
"""A cache. It cannot become stale, because the dataset version is a hash that covers the slides."""


@dataclass(frozen=True)
class RunSummary:
    """One row of the leaderboard.

    Attributes:
        version: The registered version, or None if the run has none.
        champion: Whether `version` is the champion.
        status: One of `RUN_STATUSES`.
        started: The start time in ISO 8601 format, in UTC.
        marks: The caveats of the scores: "simulated", "same-slide", "refitted", "no pretraining".
        metrics: Empty unless the run has finished.
        settings: The run's MLflow parameters.
        family: The run group, shared by the ensembles of one call or the trials of one study.
        kind: One of `RUN_KINDS`.
        unranked: Why the run cannot be scored on the attached honey set, or an empty string.
        folded: The other runs of its `family`, if they are collapsed under this run.
        group: The leaderboard section: the honey set, or a dataset version.
        stress_version: The simulation behind its transfer score. Others are not comparable with it.
        variant: What distinguishes it from the other runs of the same `name`, if there are any.
        seconds: Its duration, or None unless it has finished or failed.
    """

    run_id: str
    version: int | None
    champion: bool
    name: str
    recipe: str
    status: str
    started: str
    dataset: str
    dataset_version: str
    marks: list[str]
    metrics: dict[str, float]
    settings: dict[str, str]
    family: str | None
    kind: str
    user: str
    note: str
    unranked: str
    folded: list[RunSummary] = field(default_factory=list)
    group: str = ""
    stress_version: int = 1
    variant: str = ""
    seconds: float | None = None

    @property
    def reference(self) -> str:
        """The shortest identifier of the run: its version number, or else its run id."""
        return str(self.version or self.run_id)

    @property
    def parent_version(self) -> int | None:
        """The version that this run adapts, or None if it is not an adaptation."""
        if self.recipe != ADAPTED_RECIPE:
            return None
        return LineageParams.from_mlflow(self.settings).parent_version

    @property
    def source_versions(self) -> list[int]:
        """The versions that it depends on: an ensemble's members, or an adaptation's parent."""
        if self.recipe == ENSEMBLE_RECIPE:
            return LineageParams.from_mlflow(self.settings).member_versions
        return [self.parent_version] if self.parent_version else []

    @property
    def is_simulated(self) -> bool:
        """Whether the training data is simulated."""
        return "simulated" in self.marks

    @property
    def ranking_key(self) -> tuple[float, ...]:
        """The sort key that orders the runs of one dataset version from best to worst."""
        return compute_ranking_key(self.metrics)

    @property
    def dataset_title(self) -> str:
        """The dataset's name and the start of its version hash."""
        return f"{self.dataset} {self.dataset_version[:6]}"

    @property
    def full_name(self) -> str:
        """The name and the variant."""
        return f"{self.name}, {self.variant}" if self.variant else self.name

    @property
    def title(self) -> str:
        """A display name that is unique in the project."""
        return f"{self.version or self.run_id[:8]}: {self.full_name}"


def compute_ranking_key(metrics: Mapping[str, float]) -> tuple[float, ...]:
    """Return a key that sorts by descending validation transfer score, then accuracy."""
    names = "val_transfer", "val_accuracy"
    return tuple(-round(metrics.get(name, -1), _RANKING_DECIMALS) for name in names)


def get_honey_set_name(project: Project) -> str:
    """Return the name of the attached honey set, or an empty string."""
    experiment = project.store.find_experiment()
    return experiment.tags.get(HONEY_SET_TAG, "") if experiment else ""


def load_run_tags(project: Project, run_id: str) -> RunTags:
    """Read the current tags of a run from the store."""
    return project.get_run(run_id).parsed_tags


def correct_legacy_slide_scores(project: Project, run: RunRecord) -> RunRecord:
    """Return `run`, as a same-slide run if its slides are only the fields of box data.

    Release 0.1.0 stored such runs as scored on unseen slides. Their transfer score becomes the
    accuracy under perturbation, as for any data without slides. The store is not changed.
    """
    if not run.parsed_tags.has_slides or "val_stress" not in run.metrics:
        return run
    dataset_version = run.parsed_tags.dataset_version
    if dataset_version not in _has_slides_by_dataset_version:
        try:
            predictions = load_predictions(project, run.run_id)
        except PollenlabError:  # A damaged table must not prevent the listing of runs.
            return run
        _has_slides_by_dataset_version[dataset_version] = predictions.has_slides
    if _has_slides_by_dataset_version[dataset_version]:
        return run
    metrics = dict(run.metrics)
    for subset in SCORED_SUBSETS:
        if (accuracy := metrics.get(f"{subset}_stress")) is None:
            continue
        names = [f"{subset}_transfer{suffix}" for suffix in ("", "_low", "_high")]
        sample_size = infer_wilson_total(*(metrics[name] for name in names))
        interval = compute_wilson_interval(accuracy * sample_size, sample_size)
        metrics |= zip(names, (accuracy, *interval), strict=True)
    return replace(run, tags=run.tags | RunTags(has_slides=False).to_mlflow(), metrics=metrics)


def summarize_run(
    run: RunRecord, version: int | None, champion_version: int | None, honey_set: str
) -> RunSummary:
    """Return the leaderboard row of `run`.

    Args:
        run: A run that has a recipe tag.
        version: The run's registered version, if any.
        champion_version: The project's champion, if any.
        honey_set: The name of the attached honey set. Scores on any other set are omitted.
    """
    tags = run.parsed_tags
    marks = {
        "simulated": tags.is_simulated,
        "same-slide": tags.has_slides is False,
        "refitted": tags.is_refitted,
        "no pretraining": not tags.is_pretrained,
    }
    status = "pruned" if tags.is_pruned else _STATUS_BY_MLFLOW_STATUS.get(run.status, "running")
    has_honey_score = tags.is_scored_on(honey_set)
    metrics = {
        name: value
        for name, value in run.metrics.items()
        if has_honey_score or not name.startswith(HONEY_METRIC_PREFIX)
    }
    # A trial is named after its number until it is trained, and after its model from then on.
    is_trained_trial = tags.trial_number is not None and bool(tags.abbreviation)
    return RunSummary(
        run_id=run.run_id,
        version=version,
        champion=version is not None and version == champion_version,
        name=f"{run.name}, trial {tags.trial_number}" if is_trained_trial else run.name,
        recipe=tags.recipe or "",
        status=status,
        started=datetime.fromtimestamp(run.start_time_ms // 1000, UTC).isoformat(),
        dataset=tags.dataset,
        dataset_version=tags.dataset_version,
        marks=[mark for mark, applies in marks.items() if applies],
        metrics=metrics if status == "finished" else {},
        settings=dict(run.params),
        family=tags.run_group,
        kind=_get_run_kind(tags),
        user=tags.user,
        note=tags.note,
        unranked=tags.unranked_reason if tags.honey_set == honey_set else "",
        stress_version=tags.stress_version or 1,
        seconds=_compute_duration(run) if status in ("finished", "failed") else None,
    )


def _compute_duration(run: RunRecord) -> float | None:
    if run.end_time_ms is None:
        return None
    seconds = (run.end_time_ms - run.start_time_ms) / 1000
    # A trial is ended again when its search registers it.
    is_trial = run.parsed_tags.trial_number is not None
    return run.metrics.get("seconds_total", seconds) if is_trial else seconds


def _get_run_kind(tags: RunTags) -> str:
    if tags.recipe in (ENSEMBLE_RECIPE, ADAPTED_RECIPE):
        return tags.recipe
    return "3D" if tags.dimensions == 3 else "backbone"
