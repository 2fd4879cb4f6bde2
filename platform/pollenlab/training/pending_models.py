"""Keep a trained model in the workspace until it is stored, so a store failure cannot lose it."""

import logging
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pollenlab.error_reporting import format_error
from pollenlab.registry import has_exported_run
from pollenlab.storage import StoreError
from pollenlab.system import format_command
from pollenlab.tracking import ActiveRun

_WAIT_NOTICE_DELAY_SECONDS = 10

_log = logging.getLogger(__name__)


@contextmanager
def stage_pending_model(run: ActiveRun) -> Iterator[Path]:
    """Yield a directory for the block to export the model to, before it uploads the model.

    The directory is deleted when the block exits, unless it fails after completing the export.

    Raises:
        StoreError: If the upload fails. The message gives the command that imports the model,
            which is the only way to recover it from any interface.
    """
    workspace = run.project.workspace
    model_directory = workspace.pending_models_directory / run.run_id
    options = "--workspace", str(workspace.root_directory), "--project", run.project.name
    import_command = format_command(("pollenlab", "import", str(model_directory), *options))
    recovery_hint = f"The model was saved. Register it later with: {import_command}"

    def log_wait_notice() -> None:
        if workspace.server_uri and has_exported_run(model_directory):
            _log.info(
                "Waiting for the tracking server. Ctrl-C stops the wait, and keeps the model."
            )

    notice_timer = threading.Timer(_WAIT_NOTICE_DELAY_SECONDS, log_wait_notice)
    notice_timer.start()
    try:
        yield model_directory
    except BaseException as error:
        if not has_exported_run(model_directory):
            shutil.rmtree(model_directory, ignore_errors=True)
            raise
        if isinstance(error, Exception):
            raise StoreError(f"{format_error(error)} {recovery_hint}") from error
        _log.warning(recovery_hint)
        raise
    finally:
        notice_timer.cancel()
    shutil.rmtree(model_directory)
