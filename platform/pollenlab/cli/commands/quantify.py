"""The command `quantify`."""

from typing import Any

import click

from pollenlab import Lab, PollenlabError
from pollenlab.cli import results
from pollenlab.cli.common import CommandResult, lab_command


@lab_command("quantify")
@click.argument("name")
@click.option("--mass", metavar="G", help="The honey in the preparation, in grams.")
@click.option("--total-area", metavar="MM2", help="The area of the whole filter or smear.")
@click.option("--counted-area", metavar="MM2", help="The part of that area that was counted.")
@click.option("--markers-added", metavar="N", help="The marker spores added to the honey.")
@click.option(
    "--markers-counted",
    metavar="N",
    help="The marker spores counted.  [default: Lycopodium in the manual count]",
)
@click.option("--markers-deviation", metavar="N", help="The standard deviation of those added.")
@click.option(
    "--pollen-grains",
    metavar="N",
    help="The grains of a separate count.  [default: the sample's own count]",
)
@click.option(
    "--honeydew-elements", metavar="N", help="The honeydew elements counted with the grains."
)
@click.option("--manual", is_flag=True, help="Use the manual count, if there is also a model's.")
@click.option("--remove", "should_remove", is_flag=True, help="Remove the stored values.")
def quantify_sample(
    lab: Lab, name: str, manual: bool, should_remove: bool, **values: Any
) -> CommandResult:
    """Compute the grains in 10 g of the sample NAME, by area or by marker spores.

    The values replace stored ones. Without any, it shows the stored result.
    """
    sample = lab.sample(name)
    has_values = any(value is not None for value in values.values())
    if should_remove and has_values:
        raise PollenlabError("Give either --remove or values.")
    if should_remove:
        sample.remove_quantitative_analysis()
    if has_values:
        sample.quantify_pollen(manual=manual, **values)
    result = sample.compute_quantitative_result()
    text = f"{sample.name} has no quantitative analysis. See `pollenlab quantify --help`."
    if result:
        text = "\n".join(f"{label}: {value}" for label, value in result.format_rows())
    report_status = sample.check_report()
    return CommandResult(
        lambda: results.QuantifyOutput.from_values(sample=sample.name, result=result),
        text,
        report_status.format_warnings() if report_status else [],
    )
