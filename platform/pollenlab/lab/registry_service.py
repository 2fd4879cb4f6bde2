"""Promote, roll back, export and import versions."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from pollenlab.lab.context import LabContext, ModelReference, PathLike, expand_path
from pollenlab.lab.honey_set_service import HoneySetService
from pollenlab.registry import find_rollback_version, load_promotion_history
from pollenlab.tracking import Project, get_champion_version

if TYPE_CHECKING:
    from pollenlab.registry import (
        ExpectedChampion,
        ImportResult,
        PromotionCheck,
        PromotionEvent,
        PromotionResult,
    )
    from pollenlab.tracking import RunSummary


class RegistryService:
    """Operations on the model registry. Importing this module does not import pandas."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._honey_set_service = HoneySetService(context)

    def get_champion(self) -> int | None:
        """Return the champion's version number, or None if there is no champion."""
        project = self._context.find_project()
        return get_champion_version(project) if project else None

    def find_best_version(self) -> int:
        """Return the first of `list_ranked_versions`."""
        return next(iter(self.list_ranked_versions()))

    def list_ranked_versions(self) -> dict[int, RunSummary]:
        """Compute any missing honey-set scores, and return each version's run, best first."""
        from pollenlab.registry import list_ranked_versions

        project = self._context.open_project()
        self._honey_set_service.score_versions()
        return list_ranked_versions(project)

    def check_promotion(self, version: int | str) -> PromotionCheck:
        """Compare `version` with the champion, after computing any missing honey-set scores."""
        from pollenlab.registry import check_promotion

        project = self._context.open_project()
        self._ensure_honey_scores(project, version)
        return check_promotion(project, version)

    def promote_version(
        self,
        version: int | str,
        reason: str = "",
        expected: ExpectedChampion = "any",
        user: str = "",
    ) -> PromotionResult:
        """Make `version` the champion.

        Args:
            version: The version number.
            reason: Required if the version is worse than the champion, or not comparable with it.
            expected: The champion that the caller saw. If it has changed, nothing is promoted.
            user: The name to record instead of the account's, if several people share a process.
        """
        from pollenlab.registry import promote_version

        project = self._context.open_project()
        self._ensure_honey_scores(project, version)
        return promote_version(project, version, reason, expected, user)

    def roll_back_champion(
        self,
        reason: str = "",
        expected: ExpectedChampion = "any",
        user: str = "",
        target: int | None = None,
    ) -> PromotionEvent:
        """Restore the previous champion.

        Args:
            reason: Stored in the history.
            expected: The champion that the caller saw. If it has changed, nothing is restored.
            user: The name to record instead of the account's.
            target: The version that the caller expects to restore. Any other is refused.
        """
        from pollenlab.registry import roll_back_champion

        return roll_back_champion(self._context.open_project(), reason, expected, user, target)

    def get_rollback_target(self) -> int | None:
        """Return the version that a rollback would restore, if any."""
        if not (project := self._context.find_project()):
            return None
        return find_rollback_version(
            project, load_promotion_history(project), get_champion_version(project)
        )

    def list_promotions(self) -> list[PromotionEvent]:
        """Return every promotion and rollback, oldest first."""
        project = self._context.find_project()
        return load_promotion_history(project) if project else []

    def export_model(
        self,
        output_directory: PathLike,
        model: ModelReference = "champion",
        *,
        include_images: bool = False,
    ) -> Path:
        """Copy a model to a standalone directory. See `Lab.export`."""
        from pollenlab.registry import export_model

        loaded_model = self._context.load_model(model)
        project = self._context.open_project() if loaded_model.version else None
        destination = expand_path(output_directory)
        export_model(project, loaded_model, destination, include_images)
        return destination

    def import_model(self, directory: PathLike) -> ImportResult:
        """Register an exported model. A pending model's directory is then deleted."""
        from pollenlab.registry import import_model

        model = self._context.load_model(expand_path(directory).resolve())
        self._context.close_stale_runs()
        result = import_model(self._context.open_project(create=True), model)
        if model.directory.parent == self._context.get_workspace().pending_models_directory:
            shutil.rmtree(model.directory)
        self._honey_set_service.score_versions()
        return result

    def _ensure_honey_scores(self, project: Project, version: int | str) -> None:
        """Score all versions on the honey set, if `version` or the champion lacks its score."""
        from pollenlab.registry import needs_honey_score

        if needs_honey_score(project, version):
            self._honey_set_service.score_versions()
