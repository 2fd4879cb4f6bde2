"""Derive the fields of a form from the schema of a recipe's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pollenlab.recipes import Recipe

type FieldKind = Literal["boolean", "choice", "integer", "text"]

_BOUND_LABELS = {
    "minimum": "At least",
    "exclusiveMinimum": "Greater than",
    "maximum": "At most",
    "exclusiveMaximum": "Less than",
}


@dataclass(frozen=True, kw_only=True)
class FormField:
    """The description of one setting's widget.

    Attributes:
        name: The name of the setting.
        kind: The widget type. The recipe parses "text", which covers floats, lists and values
            such as `auto`.
        default: The default value, as the widget represents it.
        choices: The options of a "choice" field.
        help: The setting's description and bounds.
    """

    name: str
    kind: FieldKind
    default: Any
    choices: tuple[Any, ...]
    help: str

    @property
    def label(self) -> str:
        """The name as it is displayed."""
        return self.name.replace("_", " ").capitalize()


def build_form_fields(recipe: Recipe) -> list[FormField]:
    """Return a field for each setting of `recipe`. The seed is last, as it is rarely changed."""
    defaults = recipe.settings().model_dump(mode="json")
    schemas = recipe.settings.model_json_schema()["properties"]
    names = sorted(schemas, key=lambda name: name == "seed")
    return [_build_field(name, schemas[name], defaults[name]) for name in names]


def select_changed_settings(
    fields: Sequence[FormField], values: Mapping[str, object]
) -> dict[str, object]:
    """Return the `values` that differ from their defaults. An empty value means the default."""
    return {
        field.name: value
        for field in fields
        if (value := values.get(field.name)) not in (None, "", field.default)
    }


def _build_field(name: str, schema: Mapping[str, Any], default: Any) -> FormField:
    bounds = [f"{label} {schema[key]:,}." for key, label in _BOUND_LABELS.items() if key in schema]
    help_text = " ".join([schema.get("description", ""), *bounds]).strip()
    choices = tuple(schema.get("enum", [schema["const"]] if "const" in schema else ()))
    kind: FieldKind
    if choices:
        kind = "choice"
    elif schema.get("type") in ("boolean", "integer"):
        kind = schema["type"]
    else:
        kind, default = "text", _format_default(default)
    return FormField(name=name, kind=kind, default=default, choices=choices, help=help_text)


def _format_default(default: object) -> str:
    if isinstance(default, list):
        return ", ".join(map(str, default))
    return "" if default is None else str(default)
