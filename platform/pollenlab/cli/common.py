"""Run a command: create the `Lab`, print the result as text or JSON, and report errors."""

import contextlib
import functools
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pollenlab import Lab
from pollenlab.cli.hints import format_error_with_hint
from pollenlab.cli.options import PATH_TYPE
from pollenlab.error_reporting import propagate_import_interrupt, to_user_error
from pollenlab.system import configure_logging, configure_output_encoding
from pollenlab.text import escape_control_characters

if TYPE_CHECKING:
    from pollenlab.cli.results.base import JsonOutput

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


@dataclass(frozen=True)
class CommandResult:
    """What a command prints.

    Attributes:
        build_json: Returns the standard output with `--json`. It is called only then.
        text: The standard output without `--json`.
        warnings: Lines for standard error.
        after_output: Called once the result is printed, such as to serve the dashboard.
        has_failures: Whether part of the work failed, which makes the exit code 2.
    """

    build_json: Callable[[], JsonOutput]
    text: str
    warnings: Sequence[str] = ()
    _: KW_ONLY
    after_output: Callable[[], None] | None = None
    has_failures: bool = False


def lab_command(name: str) -> Callable[[Callable[..., CommandResult]], click.Command]:
    """Return a decorator that makes the command `name` from a function of a `Lab` and options.

    The command also takes `--workspace`, `--project` and `--json`.
    """

    def create_command(function: Callable[..., CommandResult]) -> click.Command:
        @functools.wraps(function)
        def callback(**arguments: Any) -> None:
            _run_command(function, **arguments)

        command = click.command(name)(callback)
        command.params += _create_common_options()
        return command

    return create_command


def _create_common_options() -> list[click.Option]:
    return [
        click.Option(
            ["--workspace"],
            type=PATH_TYPE,
            metavar="DIR",
            help="The directory that stores runs, models and samples.  "
            "[default: POLLENLAB_WORKSPACE, or ./mlruns]",
        ),
        click.Option(
            ["--project"],
            default="pollen",
            show_default=True,
            metavar="NAME",
            help="The project in the workspace. Each has its own runs, champion and samples.",
        ),
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
    ]


def _run_command(
    function: Callable[..., CommandResult],
    workspace: Path | None,
    project: str,
    as_json: bool,
    axes: str | None = None,
    voxel_size: str | None = None,
    **arguments: Any,
) -> None:
    configure_output_encoding()
    configure_logging()
    with _exit_on_error():
        # What libraries print must not mix with the result.
        with contextlib.redirect_stdout(sys.stderr):
            lab = Lab(workspace, project, axes=axes, voxel_size=voxel_size)
            result = function(lab, **arguments)
        click.echo(
            result.build_json().to_json() if as_json else escape_control_characters(result.text)
        )
        for warning in result.warnings:
            click.echo(escape_control_characters(warning), err=True)
        if result.after_output:
            result.after_output()
    if result.has_failures:
        sys.exit(EXIT_ERROR)


@contextlib.contextmanager
def _exit_on_error() -> Iterator[None]:
    """Exit without a traceback on Ctrl-C, on SIGTERM and on errors that the user can correct."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with propagate_import_interrupt():
            yield
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        sys.exit(EXIT_INTERRUPTED)
    except BrokenPipeError:
        raise
    except Exception as error:
        message = format_error_with_hint(to_user_error(error))
        click.echo(f"Error: {escape_control_characters(message)}", err=True)
        sys.exit(EXIT_ERROR)
