"""The schemas of the JSON values in the table `entries`, and in the column `fields.overlap`."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field


class EntryKind(StrEnum):
    """The stored values of the column `kind`."""

    DETAILS = "details"
    MEASUREMENTS = "measurements"
    RULE_SELECTION = "rules"
    MANUAL_COUNTS = "count"
    SKIPPED_FILES = "left out"
    FIELD_CHECKS = "checked fields"
    QUANTITATIVE = "quantitative"


class RuleSelection(BaseModel):
    """The rule sets and single rules of a sample. Empty selects the laboratory's default."""

    names: list[str] = []


class QuantitativeInputs(BaseModel):
    """The entered values of a quantitative analysis: two areas, or else marker spores.

    Attributes:
        mass: The honey in the preparation, in grams.
        total_area: The whole filter or smear, in square millimetres.
        counted_area: The part of it that was counted, in square millimetres.
        markers_added: The marker spores that were added to the honey.
        markers_deviation: The standard deviation of that number.
        markers_counted: The marker spores that were counted. None takes them from the manual count.
        pollen_grains: The grains of a separate count. None uses one of the sample's own counts.
        honeydew_elements: The honeydew elements of that separate count.
        manual: Whether the sample's own count is the manual one.
        count_size: Its number of objects, or else of images, when the values were entered.
    """

    model_config = ConfigDict(frozen=True)

    mass: float
    total_area: float | None = None
    counted_area: float | None = None
    markers_added: int | None = None
    markers_deviation: int = 0
    markers_counted: int | None = None
    pollen_grains: int | None = None
    honeydew_elements: int | None = None
    manual: bool = False
    count_size: int = 0


class SampleEntries(BaseModel):
    """The current value of each kind of entry.

    Attributes:
        details: Text for the report, by key.
        measurements: Values by key. A count of spores or elements stays an integer.
        rule_selection: The selected rules.
        manual_counts: Grains by taxon, or None if the sample has no manual count.
        skipped_files: Why each unreadable file was not counted, by file name.
        field_checks: The box of each completely checked region, by the region's name.
        quantitative: The inputs of the quantitative analysis, if there is one.
    """

    model_config = ConfigDict(frozen=True)

    details: dict[str, str] = Field({}, alias=EntryKind.DETAILS.value)
    measurements: dict[str, int | float] = Field({}, alias=EntryKind.MEASUREMENTS.value)
    rule_selection: RuleSelection = Field(RuleSelection(), alias=EntryKind.RULE_SELECTION.value)
    manual_counts: dict[str, int] | None = Field(None, alias=EntryKind.MANUAL_COUNTS.value)
    skipped_files: dict[str, str] = Field({}, alias=EntryKind.SKIPPED_FILES.value)
    field_checks: dict[str, list[int]] = Field({}, alias=EntryKind.FIELD_CHECKS.value)
    quantitative: QuantitativeInputs | None = Field(None, alias=EntryKind.QUANTITATIVE.value)


class StoredTransform(BaseModel):
    """The mapping `rotation * (x + iy) + shift`, with each as its real and imaginary part."""

    rotation: tuple[float, float]
    shift: tuple[float, float]


class FieldOverlap(BaseModel):
    """The value of `FieldRow.overlap`.

    Attributes:
        fields: The names of the fields that it overlapped when it was added.
        repeated: The number of its grains that one of those counts.
        transforms: The mapping onto each earlier field that it may overlap, by that field's digest.
    """

    fields: list[str] = []
    repeated: int = 0
    transforms: dict[str, StoredTransform] = {}
