"""The output of the commands `quantify`, `compare` and `season`."""

from pathlib import Path

from pollenlab.cli.results.base import JsonOutput


class IntervalOutput(JsonOutput):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


class MaurizioClassOutput(JsonOutput):
    """The class of an estimate, and of both ends of its interval."""

    name: str
    low: str
    high: str
    verified: bool


class QuantitativeInputsOutput(JsonOutput):
    """The entered values of a quantitative analysis."""

    mass: float
    total_area: float | None
    counted_area: float | None
    markers_added: int | None
    markers_deviation: int
    pollen_grains: int | None
    manual: bool


class QuantitativeResultOutput(JsonOutput):
    """The result of a quantitative analysis."""

    method: str
    inputs: QuantitativeInputsOutput
    pollen_count: int
    marker_count: int | None
    is_corrected: bool
    assumes_even_spread: bool
    grains_per_10g: IntervalOutput
    elements_per_10g: IntervalOutput | None
    honeydew_per_pollen: IntervalOutput | None
    maurizio_class: MaurizioClassOutput


class QuantifyOutput(JsonOutput):
    """The output of `quantify`. `result` is null if the sample has no quantitative analysis."""

    sample: str
    result: QuantitativeResultOutput | None


class SimilarSampleOutput(JsonOutput):
    """Another sample with a similar spectrum."""

    sample: str
    similarity: float
    date: str
    origin: str
    declared_type: str
    largest_difference: str


class UnusualTaxonOutput(JsonOutput):
    """A taxon outside its usual range."""

    taxon: str
    direction: str
    share: float
    usual_low: float
    usual_high: float
    found_in: int
    references: int


class DeclarationCheckOutput(JsonOutput):
    """The comparison with the samples of one declared origin or type."""

    detail: str
    value: str
    references: int
    is_assessed: bool
    unusual: list[UnusualTaxonOutput]
    unchecked: list[str]


class SampleComparisonOutput(JsonOutput):
    """The output of `compare`."""

    sample: str
    manual: bool
    references: int
    similar: list[SimilarSampleOutput]
    checks: list[DeclarationCheckOutput]


class TaxonAccuracyOutput(JsonOutput):
    """One method's bias and repeatability for one taxon."""

    method: str
    taxon: str
    pairs: int
    level: float | None
    bias: float | None
    bias_low: float | None
    bias_high: float | None
    difference_sd: float | None
    replicate_groups: int
    repeatability_sd: float | None
    repeatability_limit: float | None
    split_samples: int
    split_sd: float | None


class SeasonOutput(JsonOutput):
    """The output of `season`."""

    samples: int
    paired_samples: int
    versions: list[int]
    simulated: bool
    accuracy: list[TaxonAccuracyOutput]
    files: list[Path]
