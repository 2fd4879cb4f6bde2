"""Free disk space in the workspace."""

import os
from collections.abc import Sequence

from pollenlab.errors import PollenlabError
from pollenlab.lab.context import LabContext
from pollenlab.lab.sample_service import SampleService
from pollenlab.registry import CleanupResult, clean_workspace


class CleanupService:
    """Removes caches, failed runs and versions that are no longer needed."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._sample_service = SampleService(context)

    def clean_workspace(
        self,
        versions: Sequence[int | str] = (),
        keep: int | None = None,
        *,
        checkpoints: bool = False,
        remove: bool = False,
        untracked: bool = False,
    ) -> CleanupResult:
        """List or remove what can be freed. See `Lab.clean`."""
        workspace = self._context.get_workspace()
        if keep is not None and keep < 1:
            raise PollenlabError(f"keep must be at least 1, not {keep}.", parameter="keep")
        has_team_records = bool(os.environ.get("POLLENLAB_RECORDS_URI"))
        if (versions or keep) and workspace.server_uri and not has_team_records:
            raise PollenlabError(
                "This machine cannot see which versions the team's reports refer to. "
                "Remove versions on the server."
            )
        if not workspace.has_store and not versions:
            return CleanupResult(items=[], bytes=0, protected={}, removed=remove)
        return clean_workspace(
            workspace,
            self._context.open_project if versions else self._context.find_project,
            lambda: self._sample_service.open_repository().list_inference_run_ids(),
            versions,
            keep,
            checkpoints=checkpoints,
            remove=remove,
            untracked=untracked,
        )
