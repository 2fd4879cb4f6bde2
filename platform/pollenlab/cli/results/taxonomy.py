"""The output of `rules` and `taxon`."""

from pathlib import Path
from typing import Any

from pydantic import Field

from pollenlab.cli.results.base import JsonOutput


class RuleSetOutput(JsonOutput):
    """One rule set."""

    title: str
    rules: list[str]


class RulesOutput(JsonOutput):
    """The output of `rules`. Each rule has the keys of `rules.toml`."""

    rules: dict[str, dict[str, Any]]
    sets: dict[str, RuleSetOutput]
    selected: list[str]
    builtin_path: Path = Field(alias="shipped")
    custom_path: Path = Field(alias="own")


class TaxonOutput(JsonOutput):
    """The entry of one name in the table of taxa."""

    taxon: str
    lineage: str = Field(alias="read as")
    nectar: str | None
    verified: bool
    group: str | None
    representation: str | None
    suggestion: str | None


class TaxonListOutput(JsonOutput):
    """The output of `taxon`."""

    taxa: list[TaxonOutput]
