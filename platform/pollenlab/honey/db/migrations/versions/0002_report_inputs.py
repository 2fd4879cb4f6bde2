"""Derive `reports.state` from a report's inputs, and store its verdicts and rule files.

Revision 0001 stored a hash of the computed assessment, which no later release can recompute.
Whether a sample changed after signing is therefore decided from the timestamps of its rows.
These have a resolution of one second, so the signed workbook decides for rows of that second.
"""

import hashlib
import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import context, op
from python_calamine import CalamineWorkbook

from pollenlab.errors import PollenlabError
from pollenlab.honey.db.input_hash import (
    compute_sample_digest,
    format_state,
    merge_entries,
    read_rule_files,
)
from pollenlab.honey.taxonomy.taxa_file import read_taxa
from pollenlab.settings import normalize_setting_name

revision = "0002"
down_revision = "0001"

_SKIPPED_PREFIX = "Not counted: "


@dataclass(frozen=True)
class _SampleRows:
    """The rows of one sample, each table oldest first."""

    grains: Sequence[Any]
    reviews: Sequence[Any]
    readings: Sequence[Any]
    entries: Sequence[Any]

    def merge_entries(self) -> dict[str, Any]:
        return merge_entries((row["kind"], row["values"]) for row in self.entries)

    def compute_digest(self) -> str:
        numbers = {row["id"]: row["number"] for row in self.grains}
        return compute_sample_digest(
            [(row["number"], row["digest"]) for row in self.grains],
            [(numbers.get(row["grain_id"], 0), row["answer"]) for row in self.reviews],
            [row["run_id"] for row in self.readings],
            self.merge_entries(),
        )

    def select_until(self, time: str) -> _SampleRows:
        tables = vars(self).values()
        return _SampleRows(*([row for row in rows if row["time"] <= time] for rows in tables))


class _SignedWorkbook:
    """The xlsx file of a report that was signed under revision 0001."""

    def __init__(self, content: bytes) -> None:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        self._sheets: dict[str, list[list[Any]]] = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in workbook.sheet_names
        }
        # The sheet holds: Sample, the details, Entered, Counted, Pollen grains, Nectariferous,
        # the measurements, the skipped files and Status. A detail may have any of these labels.
        sample_rows = self._sheets["Sample"]
        last_index = {row[0]: index for index, row in enumerate(sample_rows)}
        entered_index = last_index["Entered"]
        trailing_rows = sample_rows[entered_index + 4 : last_index["Status"]]
        self.details = [value for _, value in sample_rows[1:entered_index]]
        self.counted_by: str = sample_rows[entered_index + 1][1]
        self.is_manual = self.counted_by.startswith("By hand")
        self.skipped_count = sum(label.startswith(_SKIPPED_PREFIX) for label, _ in trailing_rows)
        self.measurements = [
            value.split()[0]
            for _, value in trailing_rows[: len(trailing_rows) - self.skipped_count]
        ]

    def list_rows(self, sheet_name: str) -> list[dict[str, Any]]:
        header, *rows = self._sheets.get(sheet_name, [[]])
        return [dict(zip(header, row, strict=True)) for row in rows]


def upgrade() -> None:
    """Add the new columns to `reports`, and fill them in for each signed report."""
    op.add_column("reports", sa.Column("manual", sa.Boolean(), nullable=True))
    op.add_column("reports", sa.Column("verdicts", sa.JSON(), nullable=True))
    op.add_column("reports", sa.Column("rule_files", sa.JSON(), nullable=True))
    connection, metadata = op.get_bind(), sa.MetaData()
    metadata.reflect(connection)
    reports = metadata.tables["reports"]
    rules_directory: Path = context.config.attributes["rules_directory"]
    for report_id in connection.scalars(sa.select(reports.c.id)).all():
        report = connection.execute(sa.select(reports).filter_by(id=report_id)).one()
        if hashlib.sha256(report.html + report.csv + report.xlsx).hexdigest() != report.sha256:
            continue  # Reading an altered report raises an error that names it.
        workbook, rows = _SignedWorkbook(report.xlsx), _read_rows(metadata, report.sample_id)
        rule_files = (
            read_rule_files(rules_directory) if _match_rules(workbook, rules_directory) else None
        )
        # The previous hash never equals a digest, so it marks the sample as changed.
        digest = rows.compute_digest() if _match_rows(workbook, rows, report.time) else report.state
        values = {
            "state": format_state(digest, rule_files),
            "manual": workbook.is_manual,
            "verdicts": {row["rule"]: row["verdict"] for row in workbook.list_rows("Verdicts")},
            "rule_files": rule_files,
        }
        connection.execute(sa.update(reports).filter_by(id=report_id).values(values))


def _read_rows(metadata: sa.MetaData, sample_id: int) -> _SampleRows:
    def read_table(name: str) -> Sequence[Any]:
        table = metadata.tables[name]
        columns = [column for column in table.c if not isinstance(column.type, sa.LargeBinary)]
        query = sa.select(*columns).filter_by(sample_id=sample_id).order_by(table.c.id)
        return op.get_bind().execute(query).mappings().all()

    return _SampleRows(*map(read_table, ("grains", "reviews", "readings", "entries")))


def _match_rows(workbook: _SignedWorkbook, rows: _SampleRows, signing_time: str) -> bool:
    """Return whether `rows` are, in effect, the rows that the report was made from."""
    if rows.select_until(signing_time).compute_digest() != rows.compute_digest():
        return False
    entries = rows.merge_entries()
    tied_kinds = {row["kind"] for row in rows.entries if row["time"] == signing_time}
    counts = [row["values"] for row in rows.entries if row["kind"] == "count"]
    entry_matches = {
        "details": list(entries.get("details", {}).values()) == workbook.details,
        "measurements": _match_measurements(workbook, entries.get("measurements", {})),
        "left out": len(entries.get("left out", {})) == workbook.skipped_count,
        # If the workbook fits the previous count too, that one may have been signed.
        "count": [_match_count(workbook, count) for count in counts[-2:]]
        in ([True], [False, True]),
    }
    return _match_grains(workbook, rows) and all(entry_matches[kind] for kind in tied_kinds)


def _match_grains(workbook: _SignedWorkbook, rows: _SampleRows) -> bool:
    labels: dict[int, str] = {}
    correction_count = 0
    for review in rows.reviews:
        if review["answer"] != labels.get(review["grain_id"], review["call"]):
            correction_count += 1
        labels[review["grain_id"]] = review["answer"]
    is_reviewed = {row["number"]: row["id"] in labels for row in rows.grains}
    has_same_model = workbook.is_manual or rows.readings[-1]["run_id"][:12] in workbook.counted_by
    return (
        has_same_model
        and correction_count == len(workbook.list_rows("Corrections"))
        and is_reviewed
        == {row["number"]: bool(row["answer"]) for row in workbook.list_rows("Grains")}
    )


def _match_measurements(workbook: _SignedWorkbook, measurements: dict[str, float]) -> bool:
    signed_values = [{"yes": "1", "no": "0"}.get(text, text) for text in workbook.measurements]
    return signed_values == [f"{value:.4g}" for value in measurements.values()]


def _match_count(workbook: _SignedWorkbook, count: dict[str, int]) -> bool:
    """Return whether the manual count in the workbook can have come from `count`."""
    count = count | {"(unknown)": count.get("unknown", 0) + count.get("other", 0)}
    if workbook.is_manual:
        spectrum = workbook.list_rows("Spectrum")
        return all(count.get(row["taxon"]) == row["count"] for row in spectrum)
    shares = {row["taxon"]: row["manual"] for row in workbook.list_rows("Comparison")}
    totals = [count.get(taxon, 0) / share for taxon, share in shares.items() if share]
    return bool(totals) and min(totals) > 0 and math.isclose(min(totals), max(totals))


def _match_rules(workbook: _SignedWorkbook, rules_directory: Path) -> bool:
    """Return whether the laboratory's own limits and nectar statuses are those in the workbook."""
    rules_path, taxa_path = rules_directory / "rules.toml", rules_directory / "taxa.csv"
    try:
        custom_taxa = read_taxa(taxa_path) if taxa_path.exists() else []
        text = rules_path.read_text(encoding="utf-8-sig") if rules_path.exists() else ""
        custom_limits = {
            normalize_setting_name(name): float(rule.get("at_least", rule.get("above"))) / 100
            for name, rule in tomllib.loads(text).get("rules", {}).items()
            if "at_least" in rule or "above" in rule
        }
    except PollenlabError, ValueError, TypeError, AttributeError:
        return True  # Nothing contradicts the files, and invalid ones must not block the upgrade.
    limits = {
        normalize_setting_name(row["rule"]): row["limit"] for row in workbook.list_rows("Verdicts")
    }
    custom_statuses = {taxon.name.casefold(): taxon.nectar for taxon in custom_taxa if taxon.nectar}
    return all(
        math.isclose(limit, limits.get(name, math.nan)) for name, limit in custom_limits.items()
    ) and all(
        custom_statuses.get(row["taxon"].casefold()) in (None, row["nectar"])
        for row in workbook.list_rows("Spectrum")
    )
