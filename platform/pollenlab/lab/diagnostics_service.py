"""Check the installation and the workspace."""

from pollenlab.diagnostics import (
    CheckResult,
    check_database_files,
    check_pending_models,
    measure_free_bytes,
    run_check,
    run_plugin_checks,
)
from pollenlab.lab.context import LabContext
from pollenlab.lab.registry_service import RegistryService
from pollenlab.lab.run_service import RunService
from pollenlab.lab.sample_service import SampleService
from pollenlab.lab.search_service import SearchService


class DiagnosticsService:
    """Runs the checks of `pollenlab doctor`."""

    def __init__(self, context: LabContext) -> None:
        self._context = context
        self._registry_service = RegistryService(context)
        self._run_service = RunService(context)
        self._sample_service = SampleService(context)
        self._search_service = SearchService(context)

    def run_checks(self) -> list[CheckResult]:
        """Check the trainers, the databases, the store, the champion and pending models."""
        return [
            *run_plugin_checks(),
            run_check("databases", self._check_databases),
            run_check("store", self._check_store),
            run_check("champion", self._check_champion),
            run_check("unsent", lambda: check_pending_models(self._context.get_workspace())),
        ]

    def _check_databases(self) -> str:
        file_names = check_database_files(self._context.workspace_directory)
        study_count = len(self._search_service.list_studies())
        sample_count = len(self._sample_service.list_samples())
        return (
            f"{study_count} studies, {sample_count} samples. "
            f"Intact files: {', '.join(file_names) or 'none yet'}."
        )

    def _check_store(self) -> str:
        directory = self._context.workspace_directory
        has_server = self._context.get_workspace().server_uri
        location = "the server in MLFLOW_TRACKING_URI" if has_server else directory
        run_count = len(self._run_service.list_runs(collapse_groups=False))
        return f"{run_count} runs in {location}. {measure_free_bytes(directory) / 1e9:.0f} GB free."

    def _check_champion(self) -> str:
        if not self._registry_service.get_champion():
            return "None yet."
        return f"Version {self._context.load_model().version} is intact."
