"""The registered detectors of a project, which are kept apart from its classifiers."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pollenlab.detectors.holdout import HOLDOUT_ARTIFACT_NAME, StoredHoldout
from pollenlab.detectors.references import BUILT_IN_NAME, BUILT_IN_VERSION
from pollenlab.errors import PollenlabError
from pollenlab.registry import find_version, list_version_numbers, parse_version_reference
from pollenlab.segmentation import GrainDetector, load_pretrained_detector
from pollenlab.text import format_names
from pollenlab.tracking import CHAMPION_ALIAS, Project, get_champion_version


@dataclass(frozen=True, kw_only=True)
class DetectorVersion:
    """One registered detector.

    Attributes:
        version: Its number.
        run_id: Its MLflow run.
        champion: Whether `segment` and `honey` use it by default.
        base: The version that it was fine-tuned from. 0 is the built-in detector.
        data: The names of its box file and samples.
        user: The user who trained it.
        started: The start time in ISO 8601 format, in UTC.
        metrics: `precision`, `recall`, `f1` and `average_precision` on its own held-out fields,
            the same with the prefix `base_` for its base, and the numbers of fields and grains.
    """

    version: int
    run_id: str
    champion: bool
    base: int
    data: str
    user: str
    started: str
    metrics: dict[str, float]


class DetectorProject(Project):
    """The experiment and the registered model of one project's detectors."""

    default_version = BUILT_IN_VERSION

    def get_champion(self) -> int:
        """Return the champion's number, which is 0 for the built-in detector."""
        return get_champion_version(self) or BUILT_IN_VERSION

    def resolve_version(self, reference: int | str) -> int:
        """Return the number that `reference` names: a number, "champion" or "built-in".

        Raises:
            PollenlabError: If there is no such detector.
        """
        number, alias = parse_version_reference(reference)
        if alias == CHAMPION_ALIAS:
            return self.get_champion()
        if alias == BUILT_IN_NAME or number == BUILT_IN_VERSION:
            return BUILT_IN_VERSION
        numbers = list_version_numbers(self)
        if number is None or number not in numbers:
            names = format_names([BUILT_IN_NAME, *map(str, numbers)])
            raise PollenlabError(
                f"There is no detector '{reference}'. The detectors are {names}.",
                parameter="detector",
            )
        return number

    def load_detector(self, version: int) -> GrainDetector:
        """Return the detector of `version`, which is downloaded if it is on a server."""
        if version == BUILT_IN_VERSION:
            return load_pretrained_detector()
        return GrainDetector.load(self.fetch_artifact(find_version(self, version).source))

    def load_holdout(self, version: int) -> StoredHoldout:
        """Return the held-out fields of `version`. The built-in detector has none."""
        if version == BUILT_IN_VERSION:
            return StoredHoldout()
        run_uri = find_version(self, version).source.rpartition("/")[0]
        return StoredHoldout.load(self.fetch_artifact(f"{run_uri}/{HOLDOUT_ARTIFACT_NAME}"))

    def list_versions(self) -> list[DetectorVersion]:
        """Return the registered detectors, newest first."""
        numbers = {version.run_id: version.version for version in self.store.list_versions()}
        champion_version, versions = self.get_champion(), []
        for run in [*self.store.list_runs(), *self.store.list_runs(is_active=False)]:
            if number := numbers.get(run.run_id):
                tags = run.parsed_tags
                versions.append(
                    DetectorVersion(
                        version=number,
                        run_id=run.run_id,
                        champion=number == champion_version,
                        base=tags.parent_version or BUILT_IN_VERSION,
                        data=tags.dataset,
                        user=tags.user,
                        started=datetime.fromtimestamp(run.start_time_ms // 1000, UTC).isoformat(),
                        metrics=run.metrics,
                    )
                )
        return sorted(versions, key=lambda entry: -entry.version)
