"""The specification of a search."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from pollenlab.data import Split
from pollenlab.recipes import Recipe, Settings
from pollenlab.search.objectives import Objective
from pollenlab.search.space import create_example_settings
from pollenlab.storage import Workspace


class StudyDefinition(TypedDict):
    """The values that all trials of a study share, as stored in its `definition` attribute."""

    data: str
    recipe: str
    settings: dict[str, str]
    ranges: dict[str, str]
    objective: str


@dataclass(frozen=True)
class SearchSpec:
    """All inputs of a search. It is pickled to each worker process.

    Attributes:
        workspace: Holds the study database, the locks and the feature cache.
        project: The project name.
        explicit_name: The study name that the user chose, if any.
        split: The dataset and its split.
        recipe: The recipe whose settings are searched.
        fixed_settings: The settings that every trial uses.
        ranges: The range expression of each searched setting.
        objective: What is maximised.
        trial_count: The total number of trials, including those of earlier runs of the study.
        keep_count: The number of best trials to register.
        deadline: The Unix time after which no trial starts, if any.
        is_simulated: Whether the dataset is simulated.
    """

    workspace: Workspace
    project: str
    explicit_name: str | None
    split: Split
    recipe: Recipe
    fixed_settings: Mapping[str, object]
    ranges: Mapping[str, str]
    objective: Objective
    trial_count: int
    keep_count: int
    deadline: float | None
    is_simulated: bool = False

    @property
    def study_name(self) -> str:
        """The explicit name, or a hash of the definition, so that a repeated search resumes."""
        digest = hashlib.sha256(json.dumps(self.get_definition(), sort_keys=True).encode())
        return self.explicit_name or f"{self.recipe.name}-{digest.hexdigest()[:6]}"

    @property
    def example_settings(self) -> Settings:
        """The fixed settings, with the first value of each range."""
        return create_example_settings(self.recipe, self.ranges, self.fixed_settings)

    def get_request(self) -> dict[str, Any]:
        """Return the arguments of `Lab.search` that resume this search, as JSON data."""
        request = {
            "data": self.split.dataset.source.resolve(),
            "recipe": self.recipe.name,
            "trials": self.trial_count,
            "settings": dict(self.fixed_settings),
            "ranges": dict(self.ranges),
            "objective": str(self.objective),
            "keep": self.keep_count,
            "study": self.study_name,
        }
        return dict(json.loads(json.dumps(request, default=str)))

    def get_definition(self) -> StudyDefinition:
        """Return the values that must not change when the study is resumed."""
        return StudyDefinition(
            data=self.split.fingerprint,
            recipe=self.recipe.name,
            settings={name: str(value) for name, value in self.fixed_settings.items()},
            ranges=dict(self.ranges),
            objective=str(self.objective),
        )
