"""Schemas of the tags and lineage parameters that are stored with an MLflow run."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, Json, ValidationError

TAG_PREFIX = "pollenlab."


class _StringMapping(BaseModel):
    """Typed access to a mapping that MLflow stores as strings, keyed by the fields' aliases."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)

    @classmethod
    def from_mlflow(cls, values: Mapping[str, str]) -> Self:
        """Parse stored `values`. Unknown keys and unparsable values are treated as absent."""
        try:
            return cls.model_validate(values, extra="ignore", by_alias=True, by_name=False)
        except ValidationError as error:
            # Tags are editable in the MLflow UI, and one edit must not prevent listing the runs.
            invalid_keys = {detail["loc"][0] for detail in error.errors()}
            return cls.from_mlflow({key: values[key] for key in values.keys() - invalid_keys})

    def to_mlflow(self) -> dict[str, str]:
        """Return the stored form of the fields that were set explicitly and are not None."""
        values = self.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)
        return {key: str(value) for key, value in values.items()}


def _prefix_alias(name: str) -> object:
    return Field(alias=TAG_PREFIX + name)


class RunTags(_StringMapping):
    """The tags of a run. Every field is optional, so an instance can also be a partial update.

    Attributes:
        recipe: The recipe name. None for a search's parent run and for runs of other programs.
        task_key: A hash that is equal for runs that do the same work.
        abbreviation: The model's letters in ensemble names. Set once the model is trained.
        dataset: The dataset's display name.
        dataset_version: The dataset's content hash.
        dimensions: 2 for images, 3 for stacks.
        has_slides: Whether the scores are on slides that are not in the training set.
        is_simulated: Whether the training data is simulated.
        is_pretrained: Whether the network started from pretrained weights.
        is_refitted: Whether the model was fitted on all grains after it was scored.
        stress_version: The version of the perturbation behind the transfer score.
        code_version: The release and the hash of the source code.
        run_group: Shared by the ensembles of one call, and by the trials of one study.
        parent_version: The version that an adapted model was derived from.
        origin_run_id: The id that an imported run had in the registry that trained it.
        study: The study name, on a search's parent run.
        parent_run_id: The search's parent run, on a trial.
        trial_number: The Optuna trial number.
        is_pruned: Whether the trial was pruned.
        honey_set: The name of the honey set that the run was last checked against.
        unranked_reason: Why the run has no score on `honey_set`. Empty if it has one.
        note: A user's note.
        error: The message of the exception that ended the run.
        user: The user who started the run.
        run_name: The display name.
        lock_name: The workspace lock that the run's process holds while it is alive.
        heartbeat_time: The Unix time of the last heartbeat, in seconds.
        usage_tracked: Absent from runs of release 0.1.0, which did not record model usage.
    """

    recipe: Annotated[str | None, _prefix_alias("recipe")] = None
    task_key: Annotated[str | None, _prefix_alias("task")] = None
    abbreviation: Annotated[str, _prefix_alias("short")] = ""
    dataset: Annotated[str, _prefix_alias("dataset")] = ""
    dataset_version: Annotated[str, _prefix_alias("dataset_version")] = ""
    dimensions: Annotated[int, _prefix_alias("dimensions")] = 2
    has_slides: Annotated[bool | None, _prefix_alias("slides")] = None
    is_simulated: Annotated[bool, _prefix_alias("simulated")] = False
    is_pretrained: Annotated[bool, _prefix_alias("pretrained")] = True
    is_refitted: Annotated[bool, _prefix_alias("refitted")] = False
    stress_version: Annotated[int | None, _prefix_alias("stress_version")] = None
    code_version: Annotated[str, _prefix_alias("code_version")] = ""

    run_group: Annotated[str | None, _prefix_alias("family")] = None
    parent_version: Annotated[int | None, _prefix_alias("parent")] = None
    origin_run_id: Annotated[str | None, _prefix_alias("origin")] = None

    study: Annotated[str | None, _prefix_alias("study")] = None
    parent_run_id: Annotated[str | None, Field(alias="mlflow.parentRunId")] = None
    trial_number: Annotated[int | None, _prefix_alias("trial")] = None
    is_pruned: Annotated[bool, _prefix_alias("pruned")] = False

    honey_set: Annotated[str | None, _prefix_alias("honey_set")] = None
    unranked_reason: Annotated[str, _prefix_alias("unranked")] = ""

    note: Annotated[str, _prefix_alias("note")] = ""
    error: Annotated[str, _prefix_alias("error")] = ""
    user: Annotated[str, Field(alias="mlflow.user")] = ""
    run_name: Annotated[str, Field(alias="mlflow.runName")] = ""
    lock_name: Annotated[str, _prefix_alias("lock")] = ""
    heartbeat_time: Annotated[float, _prefix_alias("heartbeat")] = 0.0
    usage_tracked: Annotated[Literal["true"] | None, _prefix_alias("usage_tracked")] = None

    @classmethod
    def get_key(cls, field_name: str) -> str:
        """Return the stored key of the field `field_name`."""
        return str(cls.model_fields[field_name].alias)

    def to_filter(self, operator: Literal["=", "!="] = "=") -> str:
        """Return an MLflow filter string that compares every set tag with `operator`.

        MLflow's filter syntax has no escape character, so the values must not be users' text.
        """
        tags = self.to_mlflow().items()
        return " AND ".join(f"tags.`{key}` {operator} '{value}'" for key, value in tags)

    def is_scored_on(self, honey_set: str) -> bool:
        """Return whether the run has a score on the honey set of that name."""
        return self.honey_set == honey_set and not self.unranked_reason


class LineageParams(_StringMapping):
    """The parameters of a derived run that name the versions it was made from.

    Attributes:
        member_versions: The members of an ensemble.
        parent_version: The version that an adapted model was derived from.
    """

    member_versions: Annotated[Json[list[int]] | list[int], Field(alias="members")] = []
    parent_version: Annotated[int | None, Field(alias="parent")] = None


def format_recipe_tags(metadata: Mapping[str, object]) -> dict[str, str]:
    """Return the stored form of the free-form `metadata` that a recipe reports."""
    return {TAG_PREFIX + name: str(value) for name, value in metadata.items()}
