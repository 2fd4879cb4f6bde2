"""The commands `rules` and `taxon`."""

from typing import TYPE_CHECKING, Any

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command
from pollenlab.cli.formatting import format_table

if TYPE_CHECKING:
    from pollenlab.honey import Rule, TaxonTable

_TAXON_COLUMNS = ("taxon", "read as", "nectar", "verified", "group", "representation")


@lab_command("rules")
@click.argument("set_names", nargs=-1, metavar="[SET]...")
def list_rules(lab: Lab, set_names: tuple[str, ...]) -> CommandResult:
    """List the honey rules of the default rule sets, or of each SET."""
    from pollenlab.honey import BUILTIN_RULES_PATH, RULES_FILE_NAME

    catalog = lab.rules()
    selected = catalog.select_rules(catalog.parse_selection(set_names))
    rules_by_set = {name: list(catalog.select_rules([name]).active_rules) for name in catalog.sets}
    custom_path = lab.context.rules_directory / RULES_FILE_NAME
    rule_rows = [_format_rule(name, rule) for name, rule in selected.active_rules.items()]
    set_rows = [(name, len(rules_by_set[name]), title) for name, title in catalog.sets.items()]
    lines = [
        format_table(("rule", "pollen", "also needs", "if measured", "source"), rule_rows),
        "",
        format_table(("set", "rules", "title"), set_rows),
        "",
        f"Shown: {', '.join(selected.selection)}. `pollenlab rules SET` shows another set, and "
        "`pollenlab honey --rules SET` applies it.",
        f"† Not verified. Rules in {custom_path} override those in {BUILTIN_RULES_PATH}",
    ]
    return CommandResult(
        lambda: results.RulesOutput.from_values(
            rules={
                name: rule.model_dump(by_alias=True) for name, rule in selected.active_rules.items()
            },
            sets={
                name: {"title": title, "rules": rules_by_set[name]}
                for name, title in catalog.sets.items()
            },
            selected=selected.selection,
            shipped=BUILTIN_RULES_PATH,
            own=custom_path,
        ),
        "\n".join(lines),
    )


def _format_rule(name: str, rule: Rule) -> tuple[str, ...]:
    pollen_limits = f"{rule.taxon or 'any one taxon'} {rule.describe_pollen_limits()}"
    return (
        name,
        pollen_limits if rule.verified else f"{pollen_limits} †",
        ", ".join(rule.needs),
        ", ".join(f"{measurement} {bounds}" for measurement, bounds in rule.if_measured.items()),
        rule.source,
    )


@lab_command("taxon")
@click.argument("names", nargs=-1, required=True)
@click.option("--nectar", metavar="yes|no|not-pollen", help="Whether the plant produces nectar.")
@click.option(
    "--representation",
    metavar="over|normal|under",
    help="Whether the taxon's pollen is over- or under-represented in its honey.",
)
@click.option("--group", default="", metavar="NAME", help="The group of taxa with similar pollen.")
@click.option(
    "--synonym",
    "synonyms",
    multiple=True,
    metavar="NAME",
    help="Another name or a misspelling of the taxon. Repeatable.",
)
@click.option(
    "--source", default="", help="The literature reference. Without one, the entry is unverified."
)
@click.option(
    "--distinct", is_flag=True, help="Confirm that the name is not a misspelling of a known taxon."
)
@click.option(
    "--forget", is_flag=True, help="Remove the laboratory's entry or synonym of this name."
)
@click.option(
    "--rename", "new_name", metavar="NAME", help="Show the taxon under this name in every sample."
)
def edit_taxa(
    lab: Lab, names: tuple[str, ...], source: str, forget: bool, new_name: str | None, **values: Any
) -> CommandResult:
    """Show the taxa NAMES, or change their entries in the laboratory's table of taxa."""
    from pollenlab.honey import describe_unrecognized_name

    warnings = []
    if new_name is not None:
        if len(names) > 1 or forget or any(values.values()):
            raise PollenlabError("--rename takes one taxon, and no other option.")
        lab.rename_taxon(names[0], new_name)
    elif any(values.values()):
        if forget:
            raise PollenlabError("--forget takes no other option. Run two separate commands.")
        lab.class_taxon(names, source=source, **values)
    elif forget:
        removed_names = lab.forget_taxon(names)
        warnings += [
            f"Your taxa.csv has no '{name}'." for name in names if name not in removed_names
        ]
    taxa = lab.taxa()
    entries = [_describe_taxon(taxa, name) for name in names]
    for name in names:
        if (suggestion := taxa.suggest_name(name)) or not taxa.is_recognized(name):
            warnings.append(describe_unrecognized_name(name, suggestion))
    rows = [[entry[column] for column in _TAXON_COLUMNS] for entry in entries]
    return CommandResult(
        lambda: results.TaxonListOutput.from_values(taxa=entries),
        format_table(_TAXON_COLUMNS, rows),
        warnings,
    )


def _describe_taxon(taxa: TaxonTable, name: str) -> dict[str, object]:
    return {
        "taxon": name,
        "read as": " < ".join(entry.display_name or entry.name for entry in taxa.get_lineage(name)),
        "nectar": taxa.status(name),
        "verified": taxa.is_verified(name),
        "group": taxa.get_group(name),
        "representation": taxa.get_representation(name)[0],
        "suggestion": taxa.suggest_name(name),
    }
