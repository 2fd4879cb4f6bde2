"""Translate an error's `parameter` and `operation` into options and command lines."""

import click

from pollenlab.errors import PollenlabError

# The command line to suggest for an operation. Others are suggested by their name alone.
_COMMAND_LINES = {
    "adapt": "adapt DATA",
    "export": "export --out DIR",
    "import": "import DIR",
    "library": "library FIELDS",
    "predict": "predict PATH",
    "promote": "promote VERSION",
    "promote_detector": "detector promote VERSION",
    "quantify": "quantify NAME",
    "review": "review NAME",
    "sample": "sample NAME",
    "segment": "segment FIELD --out DIR",
    "taxon": "taxon NAME",
    "train": "train DATA",
    "train_detector": "detector train BOXES",
}
# Parameters of `Lab` whose option has another name.
_OPTION_FLAGS = {"fields": "--crops", "remove": "--yes", "settings": "--set", "votings": "--voting"}


def format_error_with_hint(error: PollenlabError) -> str:
    """Return the message of `error`, then a line for each hint that fits the running command."""
    context = click.get_current_context()
    usage = _format_usage(context, context.command, error.parameter)
    lines = [str(error)]
    if error.operation:
        # A parameter that the running command lacks may belong to the suggested one.
        parameter = None if usage else error.parameter
        lines.append(f"Hint: run `{_format_command_line(context, error.operation, parameter)}`.")
    if usage and error.parameter:
        option = _find_option(context.command, error.parameter)
        description = (option.help or "").partition("  [default")[0] if option else ""
        lines.append(f"Hint: see {usage}. {description}".rstrip())
    return "\n".join(lines)


def _format_command_line(context: click.Context, operation: str, parameter: str | None) -> str:
    command_line = f"pollenlab {_COMMAND_LINES.get(operation, operation)}"
    root = context.find_root().command
    command = root.commands.get(operation) if isinstance(root, click.Group) else None
    usage = _format_usage(context, command, parameter) if command else None
    return f"{command_line} {usage}" if usage and usage not in command_line else command_line


def _format_usage(
    context: click.Context, command: click.Command, parameter: str | None
) -> str | None:
    """Return how `command` sets `parameter`, such as "--reason TEXT", or None if it cannot."""
    if parameter is None:
        return None
    if option := _find_option(command, parameter):
        flag = option.opts[0]
        return flag if option.is_flag else f"{flag} {option.make_metavar(context)}"
    if _find_option(command, "setting_pairs") and _is_recipe_setting(parameter):
        return f"--set {parameter}=VALUE"
    return None


def _find_option(command: click.Command, parameter: str) -> click.Option | None:
    flag = _OPTION_FLAGS.get(parameter, f"--{parameter.replace('_', '-')}")
    for option in command.params:
        if isinstance(option, click.Option) and (option.name == parameter or flag in option.opts):
            return option
    return None


def _is_recipe_setting(name: str) -> bool:
    from pollenlab.recipes import load_installed_recipes

    return any(name in recipe.settings.model_fields for recipe in load_installed_recipes().values())
