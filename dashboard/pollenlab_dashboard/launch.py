"""Start Streamlit with its telemetry and other outbound requests disabled."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pollenlab import Lab
from pollenlab_dashboard import auth

# Flags take precedence over a user's Streamlit configuration files and environment variables.
_STREAMLIT_FLAGS = (
    "--server.enableCORS=true",
    "--server.enableXsrfProtection=true",
    "--server.maxUploadSize=1000",
    "--server.showEmailPrompt=false",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
    "--client.showErrorDetails=none",
    "--client.showErrorLinks=false",
    "--client.toolbarMode=viewer",
    "--logger.hideWelcomeMessage=true",
    "--logger.level=warning",
    "--runner.magicEnabled=false",
    # With MLflow loaded, a full garbage collection after every rerun takes 0.3 s.
    "--runner.postScriptGC=false",
    "--theme.light.primaryColor=#0072B2",
    "--theme.dark.primaryColor=#2f8fc9",
)


def launcher(lab: Lab, host: str, port: int) -> Callable[[], None]:
    """Validate the deployment, and return a function that serves the dashboard until stopped.

    This is the target of the entry point that the `dashboard` and `demo` commands load.

    Raises:
        PollenlabError: If listening on `host` would expose the dashboard without a login.
    """
    auth.validate_deployment(host)
    return partial(_serve_dashboard, lab, host, port)


def _serve_dashboard(lab: Lab, host: str, port: int) -> None:
    from streamlit import net_util
    from streamlit.web import cli

    from pollenlab_dashboard.navigation import FIRST_PAGE_FUNCTION, import_page

    # On a cross-origin request, Streamlit queries an internet service for this machine's IP
    # address. No option disables that.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    os.environ.update(POLLENLAB_WORKSPACE=str(lab.workspace), POLLENLAB_PROJECT=lab.project)
    script_path = Path(__file__).with_name("app.py")
    flags = [f"--server.address={host}", f"--server.port={port}", *_STREAMLIT_FLAGS]
    if auth.is_behind_proxy():  # The proxy checks the Host header.
        auth.enable_login()
    else:
        flags += [f"--server.allowedHosts={name}" for name in auth.LOOPBACK_HOSTS]
    # This runs while the browser loads Streamlit's scripts.
    threading.Thread(target=import_page, args=(FIRST_PAGE_FUNCTION,), daemon=True).start()
    with contextlib.redirect_stdout(sys.stderr):
        cli.main(["run", str(script_path), *flags], standalone_mode=False)
