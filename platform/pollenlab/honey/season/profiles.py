"""Read the counts, details and latest report of all samples of a project, in a few queries."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.entry_schema import SampleEntries
from pollenlab.honey.db.input_hash import merge_entries
from pollenlab.honey.db.models import EntryRow, InferenceRunRow, ReportRow, SampleRow
from pollenlab.honey.samples.details import DetailKey, find_detail_key
from pollenlab.honey.season.cache import load_sample_figures
from pollenlab.honey.season.figures import ModelFigures, SampleFigures
from pollenlab.honey.season.spectra import Spectrum, TaxonNames
from pollenlab.text import casefold_name

_CACHE_FILE_NAME = "sample-figures.json"


@dataclass(frozen=True, kw_only=True)
class SampleProfile:
    """What a comparison and a season's table use of one sample.

    Attributes:
        sample: Its row.
        entries: Its entered values.
        figures: None for an unsigned manual count without a quantitative analysis.
        report: Its latest report, without the files.
        manual_spectrum: The manual count, if there is one.
        model_spectrum: The model's count after review, if there is one and no audit is due.
    """

    sample: SampleRow
    entries: SampleEntries
    figures: SampleFigures | None
    report: ReportRow | None
    manual_spectrum: Spectrum | None
    model_spectrum: Spectrum | None

    @property
    def model(self) -> ModelFigures | None:
        """The model's counts, if the sample has images."""
        return self.figures.model if self.figures else None

    @cached_property
    def details(self) -> dict[str, str]:
        """The entered details, with a key such as "Origin" in its standard spelling."""
        details = self.entries.details
        standard_details = {find_detail_key(name) or name: text for name, text in details.items()}
        return standard_details | {key: details[key] for key in DetailKey if key in details}

    @cached_property
    def entered_date(self) -> str | None:
        """The entered date of analysis in ISO 8601, if there is a valid one."""
        try:
            return date.fromisoformat(self.details.get(DetailKey.DATE_ANALYZED, "")).isoformat()
        except ValueError:
            return None

    @property
    def analysis_date(self) -> str:
        """`entered_date`, or else the day when the sample was stored."""
        return self.entered_date or self.sample.created_at.partition("T")[0]

    def is_later_than(self, other: SampleProfile) -> bool:
        """Return whether it was analysed on a later day than `other`.

        An undated sample that was stored first is not, since old counts are imported at any time.
        """
        is_known = bool(self.entered_date) or self.sample.id > other.sample.id
        return is_known and self.analysis_date > other.analysis_date

    @property
    def prefers_manual(self) -> bool:
        """Whether the manual count stands for the sample: the signed count does, or the larger."""
        if not self.manual_spectrum or not self.model_spectrum:
            return self.manual_spectrum is not None
        if self.report:
            return bool(self.report.is_manual)
        return self.manual_spectrum.total >= self.model_spectrum.total

    @property
    def spectrum(self) -> Spectrum | None:
        """The count that stands for the sample, or None if its only count awaits an audit."""
        return self.manual_spectrum if self.prefers_manual else self.model_spectrum

    def get_detail_key(self, key: DetailKey) -> str:
        """Return a detail without letter case, for grouping. It is empty if there is none."""
        return casefold_name(self.details.get(key, ""))


def load_profiles(
    database: RecordsDatabase, project: str, rules_directory: Path, names: TaxonNames
) -> list[SampleProfile]:
    """Return the samples of `project`, archived ones included, in the order of their creation."""
    cache_path = database.workspace.cache_directory / _CACHE_FILE_NAME
    with database.open_session() as session:
        query = select(SampleRow).filter_by(project=project).order_by(SampleRow.id)
        samples = session.scalars(query).all()
        entries, reports = (
            _read_all_entries(session, project),
            _read_latest_reports(session, project),
        )
        classified_ids = set(session.scalars(select(InferenceRunRow.sample_id).distinct()))
        samples_with_figures = [
            sample
            for sample in samples
            if sample.id in classified_ids
            or sample.id in reports
            or entries[sample.id].quantitative
        ]
        figures = load_sample_figures(session, samples_with_figures, rules_directory, cache_path)
    profiles = []
    for sample in samples:
        manual_counts, sample_figures = entries[sample.id].manual_counts, figures.get(sample.id)
        tally = sample_figures.model.reviewed if sample_figures and sample_figures.model else None
        profiles.append(
            SampleProfile(
                sample=sample,
                entries=entries[sample.id],
                figures=sample_figures,
                report=reports.get(sample.id),
                manual_spectrum=names.build_spectrum(manual_counts) if manual_counts else None,
                model_spectrum=names.build_spectrum(tally.counts) if tally else None,
            )
        )
    return profiles


def _read_all_entries(session: Session, project: str) -> dict[int, SampleEntries]:
    query = select(EntryRow.sample_id, EntryRow.kind, EntryRow.values).order_by(EntryRow.id)
    rows: dict[int, list[tuple[str, Any]]] = defaultdict(list)
    for sample_id, kind, values in session.execute(
        query.join(SampleRow).filter_by(project=project)
    ):
        rows[sample_id].append((kind, values))
    return defaultdict(
        SampleEntries,
        {key: SampleEntries.model_validate(merge_entries(pairs)) for key, pairs in rows.items()},
    )


def _read_latest_reports(session: Session, project: str) -> dict[int, ReportRow]:
    query = select(ReportRow).join(SampleRow).filter_by(project=project).order_by(ReportRow.number)
    return {
        row.sample_id: row for row in session.scalars(query.options(defer(ReportRow.rule_files)))
    }
