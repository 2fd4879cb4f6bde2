"""Keep each sample's figures in the workspace's cache, so a season reads few grains again."""

import hashlib
import logging
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, ValidationError
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from pollenlab.honey.db.entry_schema import RuleSelection
from pollenlab.honey.db.models import ChangeRow, SampleRow
from pollenlab.honey.db.queries import read_sample_records
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.samples.snapshot import SampleSnapshot
from pollenlab.honey.season.figures import SampleFigures, compute_sample_figures
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.system import track_progress, write_bytes_atomically

_SAVE_INTERVAL = 200
"""The samples between two writes of the cache, so that an interrupted pass is not repeated."""

_logger = logging.getLogger(__name__)


class _CacheEntry(BaseModel):
    fingerprint: str
    figures: SampleFigures


class _CacheDocument(BaseModel):
    entries: dict[int, _CacheEntry] = {}


def load_sample_figures(
    session: Session, samples: Collection[SampleRow], rules_directory: Path, cache_path: Path
) -> dict[int, SampleFigures]:
    """Return the figures of `samples` by id. Only new and changed samples are read in full.

    An entry is current while the sample has no new change, its labels have the same meaning in the
    table of taxa, and the class limits and the release are the same.
    """
    taxa, document = TaxonTable.load(rules_directory), _read_document(cache_path)
    settings = version("pollenlab"), RuleCatalog.load(rules_directory).maurizio
    # Read before the records: a concurrent write then leaves an entry that is recomputed.
    histories = _summarize_histories(session)

    @cache
    def describe_label(label: str) -> str:
        lineage = [taxon.name for taxon in taxa.get_lineage(label)]
        return repr((taxa.key(label), taxa.status(label), taxa.get_group(label), lineage))

    def compute_fingerprint(sample: SampleRow, labels: Iterable[str]) -> str:
        inputs = settings, sample.created_at, histories.get(sample.id), *map(describe_label, labels)
        return hashlib.sha256(repr(inputs).encode()).hexdigest()

    stale_samples = [
        sample
        for sample in samples
        if not (entry := document.entries.get(sample.id))
        or entry.fingerprint != compute_fingerprint(sample, entry.figures.labels)
    ]
    for number, sample in enumerate(track_progress(stale_samples, "Counting", "samples"), start=1):
        figures = compute_sample_figures(_read_snapshot(session, sample.id, rules_directory))
        fingerprint = compute_fingerprint(sample, figures.labels)
        document.entries[sample.id] = _CacheEntry(fingerprint=fingerprint, figures=figures)
        if number % _SAVE_INTERVAL == 0 or number == len(stale_samples):
            _write_document(cache_path, document)
    return {sample.id: document.entries[sample.id].figures for sample in samples}


def _summarize_histories(session: Session) -> dict[int, tuple[int, str]]:
    """Return, by sample id, the number of its changes and the time of the last."""
    query = select(ChangeRow.sample_id, func.count(), func.max(ChangeRow.created_at))
    rows = session.execute(query.group_by(ChangeRow.sample_id))
    return {sample_id: (count, time) for sample_id, count, time in rows}


def _read_snapshot(session: Session, sample_id: int, rules_directory: Path) -> SampleSnapshot:
    """Read a sample without its rule selection, which may name a rule that no longer exists."""
    records = read_sample_records(session, sample_id)
    entries = records.entries.model_copy(update={"rule_selection": RuleSelection()})
    return SampleSnapshot(replace(records, entries=entries), rules_directory)


def _read_document(path: Path) -> _CacheDocument:
    try:
        return _CacheDocument.model_validate_json(path.read_bytes())
    except OSError, ValidationError:
        return _CacheDocument()


def _write_document(path: Path, document: _CacheDocument) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes_atomically(path, document.model_dump_json().encode())
    except OSError as error:
        _logger.warning("The counts of the samples could not be cached: %s", error)
