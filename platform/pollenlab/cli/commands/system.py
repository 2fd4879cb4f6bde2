"""The commands `dashboard`, `demo`, `doctor` and `clean`."""

import socket
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_leaderboard, format_table, format_warnings
from pollenlab.cli.hints import format_error_with_hint
from pollenlab.cli.honey_formatting import format_assessment

if TYPE_CHECKING:
    from pollenlab.diagnostics import CheckResult

_LOOPBACK_HOST = "127.0.0.1"
_DEFAULT_PORTS = range(8501, 8601)

_port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="The dashboard's TCP port.  [default: the first free one from 8501]",
)


@lab_command("dashboard")
@_port_option
@click.option(
    "--host",
    default=_LOOPBACK_HOST,
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. Any but loopback needs an authenticating reverse proxy.",
)
def serve_dashboard(lab: Lab, port: int | None, host: str) -> CommandResult:
    """Serve the web dashboard until it is interrupted."""
    url, serve = _prepare_dashboard(lab, host, port)
    return CommandResult(
        lambda: results.DashboardOutput(url=url), _format_dashboard_url(url), after_output=serve
    )


@lab_command("demo")
@click.option("--no-dashboard", is_flag=True, help="Exit without serving the dashboard.")
@_port_option
def run_demo(lab: Lab, no_dashboard: bool, port: int | None) -> CommandResult:
    """Train, promote and analyse a sample on simulated images, then serve the dashboard.

    If the project has real runs, the demo uses a separate project.
    """
    from pollenlab.demo import run_demo

    demo = run_demo(lab)
    true_counts = ", ".join(f"{count} {name}" for name, count in demo.true_counts.items())
    text = (
        f"Runs on simulated images:\n\n{format_leaderboard(demo.runs)}\n\n"
        f"The simulated sample, classified by version {demo.version}:\n\n"
        f"{format_assessment(demo.spectrum)}\n"
        f"True counts: {true_counts}.\nIts fields are in {demo.sample}\n"
    )
    warnings = format_warnings([], is_simulated=True)
    if no_dashboard:
        return CommandResult(lambda: results.DemoOutput.from_result(demo), text, warnings)
    url, serve = _prepare_dashboard(Lab(lab.workspace, demo.project), _LOOPBACK_HOST, port)
    return CommandResult(
        lambda: results.DemoOutput.from_result(demo, url=url),
        f"{text}\n{_format_dashboard_url(url)}",
        warnings,
        after_output=serve,
    )


def _prepare_dashboard(lab: Lab, host: str, port: int | None) -> tuple[str, Callable[[], None]]:
    """Return the dashboard's URL, and the function that serves it."""
    from importlib.metadata import entry_points

    free_port = _find_free_port([port] if port else _DEFAULT_PORTS)
    create_launcher = entry_points(group="pollenlab.dashboard")["launcher"].load()
    return f"http://{host}:{free_port}", create_launcher(lab, host, free_port)


def _find_free_port(candidates: Sequence[int]) -> int:
    for port in candidates:
        try:
            socket.create_server((_LOOPBACK_HOST, port)).close()
        except OSError:
            continue
        return port
    raise PollenlabError(f"Port {candidates[0]} is in use. Give another with --port.")


def _format_dashboard_url(url: str) -> str:
    return f"The dashboard is at {url} (Ctrl-C stops it)."


@lab_command("doctor")
def run_checks(lab: Lab) -> CommandResult:
    """Check the training device, the weights and the stores. Exit with code 2 if a check fails."""
    checks = lab.diagnostics_service.run_checks()
    has_passed = all(check.ok for check in checks)
    return CommandResult(
        lambda: results.DoctorOutput.from_values(ok=has_passed, checks=checks),
        "\n".join(map(_format_check, checks)),
        has_failures=not has_passed,
    )


def _format_check(check: CheckResult) -> str:
    detail = format_error_with_hint(check.error) if check.error else check.detail
    return f"{'ok' if check.ok else 'FAIL':4} {check.name:9} {detail}"


@lab_command("clean")
@click.argument("versions", nargs=-1, metavar="[VERSION]...")
@click.option(
    "--keep",
    type=int,
    metavar="N",
    help="Also remove all but the N best versions of each dataset version.",
)
@click.option(
    "--checkpoints", is_flag=True, help="Also remove the checkpoints of unfinished training."
)
@click.option(
    "--untracked",
    is_flag=True,
    help="On a server, also remove versions that a client with pollenlab 0.1.0 may have used.",
)
@click.option(
    "--yes", "remove", is_flag=True, help="Remove the items. Otherwise they are only listed."
)
def clean_workspace(lab: Lab, **options: Any) -> CommandResult:
    """Free disk space by removing caches, failed runs and each VERSION.

    A champion, a component of another version and a version that has classified a sample are
    never removed.
    """
    result = lab.clean(**options)
    rows = [(item.what, _format_megabytes(item.bytes)) for item in result.items]
    lines = [format_table(("item", "MB"), rows), ""] if rows else []
    lines += [
        f"Version {version} is kept: it {reason}." for version, reason in result.protected.items()
    ]
    if not rows:
        lines.append("Nothing to free.")
    elif result.removed:
        lines.append(f"Freed {_format_megabytes(result.bytes)} MB.")
    else:
        lines.append(f"Add --yes to free {_format_megabytes(result.bytes)} MB.")
    if result.checkpoint_bytes:
        lines.append(
            f"Checkpoints of unfinished training use {_format_megabytes(result.checkpoint_bytes)} "
            "MB. --checkpoints removes them too."
        )
    return CommandResult(lambda: results.CleanupOutput.from_result(result), "\n".join(lines))


def _format_megabytes(byte_count: int) -> str:
    return f"{byte_count / 1e6:,.1f}"
