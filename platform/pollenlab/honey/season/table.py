"""A season: one table of all counts in a period, with the accuracy of the model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import date
from pathlib import Path

from pollenlab.honey.db.input_hash import get_sample_digest
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.season.accuracy import ACCURACY_DEFINITIONS, TaxonAccuracy, compute_accuracy
from pollenlab.honey.season.profiles import SampleProfile
from pollenlab.honey.season.spectra import Spectrum, TaxonNames
from pollenlab.io import encode_csv, encode_worksheets
from pollenlab.system import write_bytes_atomically

SEASON_FILE_NAMES = ("season.xlsx", "season.csv", "season-accuracy.csv")

_DECIMALS = 4
_COLUMN_DEFINITIONS = {
    "sample": "Each count has a row, so a sample with images and a manual count has two.",
    "date": "The entered date of analysis, or else the day when the sample was stored.",
    "count": "'manual', 'images', or 'images, audit due', which has no shares yet.",
    "is_primary": "Whether this count stands for the sample: the signed one, or else the larger.",
    "grains": "All pollen grains of the count.",
    "unknown": "The fraction of those without a taxon, or with only a look-alike group.",
    "signed_verdict": "The signed outcome for the declared type.",
    "changed_since_signing": "Whether the sample's records differ from the signed ones.",
    "share:TAXON": "The taxon's fraction of all pollen grains.",
}

type _Row = dict[str, object]


@dataclass(frozen=True, kw_only=True)
class Season:
    """The samples that were analysed in a period, without archived ones.

    Attributes:
        samples: Their number.
        paired_samples: How many have both a manual count and a model's count.
        versions: The model versions that counted them.
        simulated: Whether any of those was trained on simulated images.
        columns: The header of the table. Each taxon has a column `share:TAXON`.
        rows: One for each count, by date.
        accuracy: The bias and repeatability of each method for each taxon.
    """

    samples: int
    paired_samples: int
    versions: list[int]
    simulated: bool
    columns: list[str]
    rows: list[list[object]]
    accuracy: list[TaxonAccuracy]

    def describe_samples(self) -> str:
        """Return the number of samples behind the table and behind the accuracy figures."""
        text = f"Samples: {self.samples}. With a manual and a model count: {self.paired_samples}."
        if self.versions:
            text += f" Model versions: {', '.join(map(str, self.versions))}."
        if self.simulated:
            text += " A model was trained on simulated images, and is not valid for real honey."
        if not self.paired_samples:
            text += " A bias needs samples with both counts."
        if not any(row.replicate_groups for row in self.accuracy):
            text += " A repeatability needs samples that share a replicate group."
        return text

    def encode_file(self, file_name: str) -> bytes:
        """Return the content of one of `SEASON_FILE_NAMES`."""
        workbook_name, table_name, _ = SEASON_FILE_NAMES
        if file_name == table_name:
            return encode_csv(self.columns, self.rows)
        accuracy_columns = [field.name for field in fields(TaxonAccuracy)]
        accuracy_rows = [list(map(_round_value, asdict(row).values())) for row in self.accuracy]
        if file_name != workbook_name:
            return encode_csv(accuracy_columns, accuracy_rows)
        return encode_worksheets(
            {
                "Season": [self.columns, *self.rows],
                "Accuracy": [accuracy_columns, *accuracy_rows],
                "Definitions": [
                    ("basis", self.describe_samples()),
                    *_COLUMN_DEFINITIONS.items(),
                    *ACCURACY_DEFINITIONS.items(),
                ],
            }
        )

    def write(self, directory: str | Path) -> list[Path]:
        """Write `SEASON_FILE_NAMES` into `directory`, over earlier ones, and return their paths."""
        (directory := Path(directory)).mkdir(parents=True, exist_ok=True)
        for file_name in SEASON_FILE_NAMES:
            write_bytes_atomically(directory / file_name, self.encode_file(file_name))
        return [directory / file_name for file_name in SEASON_FILE_NAMES]


def build_season(
    all_profiles: Sequence[SampleProfile], names: TaxonNames, since: date, until: date
) -> Season:
    """Return the season from `since` to `until`, both included."""
    profiles = [
        profile
        for profile in sorted(all_profiles, key=lambda profile: profile.analysis_date)
        if not profile.sample.is_archived
        and since.isoformat() <= profile.analysis_date <= until.isoformat()
    ]
    counts = [pair for profile in profiles for pair in _list_counts(profile)]
    taxon_totals: Counter[str] = Counter()
    for _, spectrum in counts:
        taxon_totals.update(spectrum.counts if spectrum else ())
    taxa = [taxon for taxon, _ in taxon_totals.most_common()]
    columns = list(dict.fromkeys(name for row, _ in counts for name in row)) or ["sample"]
    models = [profile.model for profile in profiles if profile.model]
    return Season(
        samples=len(profiles),
        paired_samples=sum(bool(p.manual_spectrum and p.model) for p in profiles),
        versions=sorted({model.version for model in models if model.version}),
        simulated=any(model.is_simulated for model in models),
        columns=[*columns, *(f"share:{taxon}" for taxon in taxa)],
        rows=[
            [*(_round_value(row.get(name)) for name in columns), *_list_shares(spectrum, taxa)]
            for row, spectrum in counts
        ],
        accuracy=compute_accuracy(profiles, names),
    )


def _list_shares(spectrum: Spectrum | None, taxa: Sequence[str]) -> list[float | None]:
    if spectrum is None:
        return [None] * len(taxa)
    shares = {taxon: round(spectrum.get_share(taxon), _DECIMALS) for taxon in spectrum.counts}
    return [shares.get(taxon, 0) for taxon in taxa]


def _list_counts(profile: SampleProfile) -> Iterator[tuple[_Row, Spectrum | None]]:
    """Yield the cells before the shares, and the spectrum, of each count of a sample."""
    if profile.manual_spectrum:
        yield _build_row(profile, manual=True), profile.manual_spectrum
    if profile.model:
        yield _build_row(profile, manual=False), profile.model_spectrum


def _build_row(profile: SampleProfile, manual: bool) -> _Row:
    spectrum = profile.manual_spectrum if manual else profile.model_spectrum
    source = "images" if spectrum else "images, audit due"
    details = profile.details
    return {
        "sample": profile.sample.name,
        "date": profile.analysis_date,
        "count": "manual" if manual else source,
        "is_primary": manual == profile.prefers_manual,
        "model_version": profile.model.version if profile.model and not manual else None,
        **{key.value: details.get(key) for key in DetailKey if key != DetailKey.DATE_ANALYZED},
        "grains": spectrum.total if spectrum else None,
        "unknown": spectrum.unknown_count / max(1, spectrum.total) if spectrum else None,
        **_describe_quantitative_result(profile),
        **_describe_report(profile, manual),
        **{f"measured:{name}": value for name, value in profile.entries.measurements.items()},
        **{f"detail:{name}": text for name, text in details.items() if name not in DetailKey},
    }


def _describe_quantitative_result(profile: SampleProfile) -> _Row:
    result = profile.figures.quantitative if profile.figures else None
    ratio = result and result.honeydew_per_pollen
    return {
        "grains_per_10g": result and round(result.grains_per_10g.value),
        "grains_per_10g_low": result and round(result.grains_per_10g.low),
        "grains_per_10g_high": result and round(result.grains_per_10g.high),
        "maurizio_class": result and result.maurizio_class.name,
        "honeydew_per_pollen": ratio and ratio.value,
    }


def _describe_report(profile: SampleProfile, manual: bool) -> _Row:
    """Return the cells of the latest report, which are empty unless it shows this count."""
    report, figures = profile.report, profile.figures
    if report and profile.model and bool(report.is_manual) != manual:
        report = None
    verdicts = (report.verdicts if report else None) or {}
    return {
        "report": report and (report.laboratory_number or str(report.number)),
        "signer": report and report.signer,
        "signed_verdict": verdicts.get(profile.details.get(DetailKey.DECLARED_TYPE, "")),
        "signed_passes": "; ".join(rule for rule, outcome in verdicts.items() if outcome == "pass"),
        "changed_since_signing": (
            report and figures and get_sample_digest(report.state) != figures.digest
        ),
    }


def _round_value(value: object) -> object:
    return round(value, _DECIMALS) if isinstance(value, float) else value
