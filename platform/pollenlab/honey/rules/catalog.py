"""The rules that a sample is evaluated against, their sets, and their measurements."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, ValidationError, model_validator

from pollenlab.errors import PollenlabError
from pollenlab.honey.rules.limits import (
    Denominator,
    MeasurementBounds,
    MeasurementSpec,
    OptionalBounds,
    Percent,
    PollenLimits,
    RulesModel,
)
from pollenlab.honey.rules.rules_file import (
    STANDARD_SET,
    RulesError,
    merge_rules_files,
    normalize_rule_name,
    read_rules_file,
)
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.settings import normalize_setting_name
from pollenlab.text import format_suggestion

RULES_FILE_NAME = "rules.toml"
BUILTIN_RULES_PATH = Path(__file__).with_name(RULES_FILE_NAME)
ALL_RULES = "all"
MULTIFLORAL = "multifloral"
"""The declared type that has no pollen limit, and so no rule."""
_MULTIFLORAL_TITLE = "Multifloral honey"

Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Rule(PollenLimits):
    """The requirements of one honey type. The field names are the keys of `rules.toml`.

    Attributes:
        title: The honey type's name in reports.
        taxon: The limited taxon. None means any one nectariferous taxon without a selected rule.
        source: The law, specification or paper that sets the limits.
        verified: Whether the limits were checked against `source`.
        denominator: The pollen of which the share is computed.
        denominator_verified: Whether `denominator` was checked against `source`.
        alternative: Other pollen limits that also satisfy the rule.
        needs: Bounds of the measurements without which the rule cannot pass.
        if_measured: Bounds that apply only if the measurement is given.
        not_covered: The criteria of `source` that the rule does not evaluate.
        under_represented_from: Restricts a rule without a taxon to normally represented pollen.
            From this percentage on, an under-represented taxon may be the honey's origin.
        sets: The rule sets that contain the rule.
        is_custom: Whether the laboratory's file defines or changes the rule.
    """

    title: str = ""
    taxon: str | None = None
    source: str
    verified: bool = False
    denominator: Denominator = "nectariferous"
    denominator_verified: bool = True
    alternative: PollenLimits | None = None
    needs: dict[str, MeasurementBounds] = Field(default_factory=dict)
    if_measured: dict[str, OptionalBounds] = Field(default_factory=dict)
    not_covered: Names = ()
    under_represented_from: Percent | None = None
    sets: Names = Field((STANDARD_SET,), min_length=1)
    is_custom: bool = False

    @model_validator(mode="after")
    def _check_any_taxon(self) -> Self:
        if self.taxon is None and (self.maximum is not None or self.alternative):
            raise ValueError("a maximum or an alternative needs a taxon")
        if self.taxon is not None and self.under_represented_from is not None:
            raise ValueError("under_represented_from is for a rule without a taxon")
        return self

    @property
    def branches(self) -> list[PollenLimits]:
        """The pollen limits, of which one must be met."""
        return [self, self.alternative] if self.alternative else [self]

    def describe_pollen_limits(self) -> str:
        """Return the limits of all branches as text, such as "at least 18%"."""
        text = ", or ".join(branch.describe_limits() for branch in self.branches)
        return f"{text}, of all pollen" if self.denominator == "all" else text

    def apply_display_names(self, taxa: TaxonTable) -> Self:
        """Return a copy in which each limited taxon has its display name in `taxa`."""

        def rename_further_taxa[Limits: PollenLimits](limits: Limits) -> Limits:
            also = zip(taxa.list_display_names(limits.also), limits.also.values(), strict=True)
            return limits.model_copy(update={"also": dict(also)})

        changes = {
            "taxon": self.taxon and taxa.get_display_name(self.taxon),
            "alternative": self.alternative and rename_further_taxa(self.alternative),
        }
        return rename_further_taxa(self).model_copy(update=changes)

    def list_taxa(self) -> Iterator[tuple[str, str]]:
        """Yield each setting that names a taxon, and the name."""
        if self.taxon is not None:
            yield "taxon", self.taxon
        for branch in self.branches:
            yield from (("also", name) for name in branch.also)
        for bounds in self.if_measured.values():
            yield from (("except_taxa", name) for name in bounds.except_taxa)


class MaurizioLimits(RulesModel):
    """Maurizio's classes. The field names are the keys of `rules.toml`.

    Attributes:
        limits: The lowest number of elements in 10 g of each of the classes II to V.
        verified: Whether they were checked against a source.
    """

    limits: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt]
    verified: bool

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if list(self.limits) != sorted(set(self.limits)):
            raise ValueError("limits must be in ascending order")
        return self


class RuleCatalog(RulesModel):
    """All rules, with a selection among them. The field names are the keys of `rules.toml`.

    Attributes:
        least_grains: The minimum number of nectariferous grains for a pass or a fail.
        default_rules: The selected sets and rules, unless a sample has its own selection.
        sets: The title of each set, by name.
        rules: The rules, by name.
        measurements: The measurements that rules may refer to, by name.
        maurizio: The class limits of the quantitative analysis.
    """

    least_grains: int = Field(ge=1)
    default_rules: Names = Field(min_length=1)
    sets: dict[str, str]
    rules: dict[str, Rule]
    measurements: dict[str, MeasurementSpec]
    maurizio: MaurizioLimits

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        for name, rule in self.rules.items():
            for set_name in rule.sets:
                if normalize_rule_name(set_name) not in map(normalize_rule_name, self.sets):
                    hint = format_suggestion(set_name, self.sets)
                    raise ValueError(f"rules.{name}: '{set_name}' is not under [sets]. {hint}")
            for key, bounds in (*rule.needs.items(), *rule.if_measured.items()):
                self._check_bounds(f"rules.{name}", key, bounds)
        self._resolve_names(self.default_rules)
        return self

    def _check_bounds(self, location: str, key: str, bounds: MeasurementBounds) -> None:
        if (measurement := self.measurements.get(key)) is None:
            hint = format_suggestion(key, self.measurements)
            raise ValueError(f"{location}: there is no measurement '{key}'. {hint}")
        if max(bounds.least or 0, bounds.most or 0) > measurement.ceiling:
            ceiling = f"{measurement.ceiling:g} {measurement.unit}".strip()
            raise ValueError(f"{location}: {key} is {bounds}, but its maximum is {ceiling}")

    @classmethod
    def load(cls, directory: Path | None = None) -> Self:
        """Return the built-in rules, merged with the `rules.toml` in `directory` if it exists.

        A taxon that the laboratory has renamed has its new name.

        Raises:
            RulesError: The file is invalid, or names an unknown taxon.
        """
        values, taxa = _read_builtin_rules(), TaxonTable.load(directory)
        if directory is None or not (path := directory / RULES_FILE_NAME).exists():
            return cls.model_validate(values)._apply_display_names(taxa)
        try:
            catalog = cls.model_validate(merge_rules_files(values, read_rules_file(path)))
        except ValidationError as error:
            raise RulesError(_describe_validation_error(path, error)) from error
        except ValueError as error:
            raise RulesError(f"{path}: {error}") from error
        catalog._check_taxa(path, taxa)
        return catalog._apply_display_names(taxa)

    def _apply_display_names(self, taxa: TaxonTable) -> Self:
        rules = {name: rule.apply_display_names(taxa) for name, rule in self.rules.items()}
        return self.model_copy(update={"rules": rules})

    def _check_taxa(self, path: Path, taxa: TaxonTable) -> None:
        for rule_name, rule in self.rules.items():
            for key, name in rule.list_taxa():
                _check_taxon(f"{path}, rules.{rule_name}.{key}", name, taxa)

    @property
    def selection(self) -> tuple[str, ...]:
        """The names of the selected sets and rules."""
        return tuple(self._resolve_names(self.default_rules))

    @property
    def active_rules(self) -> dict[str, Rule]:
        """The selected rules, in the order of the files."""
        selected = set(map(normalize_rule_name, self.selection))
        return {
            name: rule
            for name, rule in self.rules.items()
            if selected & set(map(normalize_rule_name, (ALL_RULES, name, *rule.sets)))
        }

    def select_rules(self, names: Sequence[str]) -> Self:
        """Return a copy with the sets and rules `names` selected. Empty keeps the default.

        Raises:
            RulesError: A name is no longer that of a set or a rule.
        """
        try:
            selection = tuple(self._resolve_names(names)) or self.default_rules
        except ValueError as error:
            raise RulesError(
                f"The sample's rule selection is out of date: {error} Select its rules again.",
                parameter="rules",
                operation="sample",
            ) from error
        return self.model_copy(update={"default_rules": selection})

    def include_rule(self, name: str | None) -> Self:
        """Return a catalog in which the rule `name` is selected too, if there is such a rule."""
        if name not in self.rules or name in self.active_rules:
            return self
        return self.model_copy(update={"default_rules": (*self.default_rules, name)})

    def list_type_titles(self) -> dict[str, str]:
        """Return the title of each type that can be declared, by name, selected rules first."""
        rules = self.active_rules | self.rules
        titles = {
            name: rule.title or name.replace("-", " ").replace("_", " ")
            for name, rule in rules.items()
        }
        return {MULTIFLORAL: _MULTIFLORAL_TITLE} | titles

    def parse_declared_type(self, text: str) -> str:
        """Return the name of the type whose name or title is `text`.

        Raises:
            PollenlabError: No type, or more than one, matches `text`.
        """
        titles, key = self.list_type_titles(), normalize_rule_name(text)
        names = [name for name in titles if normalize_rule_name(name) == key] or [
            name for name, title in titles.items() if normalize_rule_name(title) == key
        ]
        if len(names) == 1:
            return names[0]
        names = names or [name for name in titles if key in normalize_rule_name(titles[name])]
        hint = f"Did you mean {' or '.join(names)}?" if names else format_suggestion(text, titles)
        raise PollenlabError(f"declared_type '{text}' is not the name of one rule. {hint}")

    def parse_selection(self, names: str | Sequence[str]) -> list[str]:
        """Return the canonical spellings of `names`, which may be comma-separated.

        Raises:
            PollenlabError: A name is neither a set nor a rule.
        """
        texts = [names] if isinstance(names, str) else names
        try:
            return self._resolve_names([n for text in texts for n in text.split(",") if n.strip()])
        except ValueError as error:
            raise PollenlabError(f"Cannot select rules: {error}") from error

    def _resolve_names(self, names: Sequence[str]) -> list[str]:
        names_by_key = {
            normalize_rule_name(name): name for name in (*self.rules, *self.sets, ALL_RULES)
        }
        for name in names:
            if normalize_rule_name(name) not in names_by_key:
                hint = format_suggestion(name, names_by_key.values())
                raise ValueError(f"there is no rule set or rule '{name.strip()}'. {hint}")
        return list(dict.fromkeys(names_by_key[normalize_rule_name(name)] for name in names))

    def parse_measurements(self, measurements: Mapping[str, object]) -> dict[str, float | None]:
        """Parse entered measurements. An empty value becomes None, which removes a stored one.

        Raises:
            PollenlabError: A name is not a measurement, or a value is invalid.
        """
        values: dict[str, float | None] = {}
        for key, raw_value in measurements.items():
            if (measurement := self.measurements.get(name := normalize_setting_name(key))) is None:
                hint = format_suggestion(name, self.measurements)
                raise PollenlabError(f"There is no measurement '{key}'. {hint}")
            text = str(raw_value).strip()
            values[name] = measurement.parse_value(name, text) if text else None
        return values


def _check_taxon(location: str, name: str, taxa: TaxonTable) -> None:
    suggestion = taxa.suggest_name(name)
    is_entry = taxa.key(name) in taxa.entries
    if not is_entry and (suggestion or not taxa.get_lineage(name)):
        hint = f" Did you mean {suggestion}?" if suggestion else ""
        raise RulesError(
            f"{location}: '{name}' is not a known taxon.{hint} Correct the name in that file, or "
            "add the taxon with its nectar status.",
            parameter="nectar",
            operation="taxon",
        )
    if taxa.status(name) == "not pollen":
        raise RulesError(f"{location}: '{name}' is not pollen.")


def _describe_validation_error(path: Path, error: ValidationError) -> str:
    # A misspelt key also causes a missing one. The misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        models = (RuleCatalog, Rule, OptionalBounds, MeasurementSpec, MaurizioLimits)
        valid_keys = {name for model in models for name in model.model_fields} - {
            problem["loc"][-1]
        }
        hint = format_suggestion(str(problem["loc"][-1]), map(str, valid_keys))
        message = f"no such setting here. {hint}"
    location = f", {'.'.join(map(str, problem['loc']))}" if problem["loc"] else ""
    return f"{path}{location}: {message if message.endswith(('.', '?')) else f'{message}.'}"


@cache
def _read_builtin_rules() -> Mapping[str, Any]:
    return read_rules_file(BUILTIN_RULES_PATH)
