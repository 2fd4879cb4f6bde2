"""Options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

type CommandFunction = Callable[..., Any]

# Commands report an unreadable path themselves, with a hint.
PATH_TYPE = click.Path(path_type=Path, readable=False)
POSITIVE_INTEGER = click.IntRange(min=1)


def combine_options(
    *options: Callable[[CommandFunction], CommandFunction],
) -> Callable[[CommandFunction], CommandFunction]:
    """Return one decorator that adds all of `options`, in this order."""

    def add_options(function: CommandFunction) -> CommandFunction:
        for option in reversed(options):
            function = option(function)
        return function

    return add_options


def parse_pairs(
    _context: click.Context, option: click.Parameter, pairs: Sequence[str]
) -> dict[str, str]:
    """Parse the values of a repeatable KEY=VALUE option. This is a click callback."""
    values = {}
    for pair in pairs:
        key, separator, value = pair.partition("=")
        if not separator:
            raise click.BadParameter(f"'{pair}' has no =. Write {option.metavar}.")
        values[key.strip()] = value.strip()
    return values


recipe_option = click.option(
    "--recipe",
    metavar="NAME",
    help="The training method; see `pollenlab recipes`.  [default: frozen, or stack for stacks]",
)
model_option = click.option(
    "--model",
    default="champion",
    show_default=True,
    metavar="MODEL",
    help="A version number, an alias or the directory of an exported model.",
)
detector_option = click.option(
    "--detector",
    default="champion",
    show_default=True,
    metavar="DETECTOR",
    help="A detector's version number, built-in, or the directory of an exported detector.",
)
use_boxes_option = click.option(
    "--use-boxes",
    type=PATH_TYPE,
    metavar="FILE",
    help="Take the grains from this box file of another tool, instead of detecting them.",
)
output_directory_option = click.option(
    "--out",
    "output_directory",
    type=PATH_TYPE,
    required=True,
    metavar="DIR",
    help="A new or empty directory.",
)
reason_option = click.option(
    "--reason", default="", help="The reason for the change. It is stored in the history."
)
scale_option = click.option(
    "--um-per-px",
    type=float,
    metavar="UM",
    help="The scale of all images, in micrometres per pixel.  [default: from the input files]",
)
rules_option = click.option(
    "--rules",
    multiple=True,
    metavar="SET",
    callback=lambda _context, _option, names: list(names) or None,
    help="A rule set or rule to apply; see `pollenlab rules`. It is stored with the sample.",
)
settings_options = combine_options(
    click.option(
        "--set",
        "setting_pairs",
        multiple=True,
        metavar="KEY=VALUE",
        help="Set one setting of the recipe. Repeatable. It overrides --config.",
    ),
    click.option(
        "--config",
        "config_path",
        type=PATH_TYPE,
        metavar="FILE",
        help="A YAML, JSON or TOML file of recipe settings.",
    ),
)
# `lab_command` passes these two to `Lab`, not to the command's function.
stack_options = combine_options(
    click.option(
        "--axes",
        metavar="AXES",
        help="The axis order of stack files, such as ZYX. YX reads each file as one 2D image.",
    ),
    click.option("--voxel-size", metavar="Z,Y,X", help="The voxel size of stacks, in micrometres."),
)
sample_entry_options = combine_options(
    click.option(
        "--measure",
        "measurements",
        multiple=True,
        metavar="KEY=VALUE",
        callback=parse_pairs,
        help="A laboratory measurement of the sample, such as conductivity=0.8. Repeatable.",
    ),
    click.option(
        "--detail",
        "details",
        multiple=True,
        metavar="KEY=VALUE",
        callback=parse_pairs,
        help="A detail to print on the report, such as producer=NAME. Repeatable.",
    ),
)
