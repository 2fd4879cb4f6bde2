"""Derive a sample's grains, observations and assessment from its records, without the database."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from pollenlab.errors import PollenlabError
from pollenlab.honey.assessment import Assessment, assess_observations, compare_assessments
from pollenlab.honey.db.input_hash import format_state, read_rule_files
from pollenlab.honey.db.models import ReviewRow
from pollenlab.honey.db.queries import SampleRecords
from pollenlab.honey.db.record_cache import GrainRecord
from pollenlab.honey.labels import MISSED, OTHER, SPLIT, SPLIT_UNDONE, UNKNOWN, WITHDRAWN
from pollenlab.honey.review.plan import ReviewPlan, plan_review
from pollenlab.honey.review.unknown_clusters import cluster_unknown_grains
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.samples.overlaps import read_transforms, summarize_overlaps
from pollenlab.honey.samples.region_counts import build_field_audit
from pollenlab.honey.samples.regions import FieldRegion, list_regions
from pollenlab.honey.samples.stored_predictions import build_observations
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.statistics.spectrum import CountSummary
from pollenlab.honey.taxonomy.table import DEBRIS, TaxonTable
from pollenlab.segmentation import Transform, format_focus_notice

HIDDEN_PREDICTION = "hidden for the audit"

_SUGGESTION_COUNT = 3
_SIZE_EXCLUSION_REASONS = ("speck", "too large")
_MIN_RELATIVE_GRAIN_SIZE = 0.3
"""The smallest plausible grain over the sample's median grain: chestnut relative to thyme."""


@dataclass(frozen=True, kw_only=True)
class SampleGrain:
    """One object of a sample, with its prediction and its review.

    Attributes:
        number: Its number within the sample, from 1.
        file: The file that it came from.
        call: The predicted label: a taxon, a look-alike group or "unknown". An object without a
            prediction has "debris", or "missed" if an analyst marked it.
        top: The most probable class, or else why the detector excluded the object.
        confidence: The probability of that class, or 0 without a prediction.
        answer: The latest reviewed label, or None.
        field: The id of its field, or None for a crop.
        box: x, y, width and height in the pixels of that field.
    """

    number: int
    file: str
    call: str
    top: str
    confidence: float
    answer: str | None
    field: int | None
    box: list[int] | None

    @property
    def label(self) -> str:
        """The reviewed label, or else the predicted one."""
        return self.answer or self.call


@dataclass(frozen=True, kw_only=True)
class Correction:
    """A review that changed a grain's label.

    Attributes:
        grain: The grain's number.
        call: Its predicted label at that time.
        answer: The reviewed label.
        who: The reviewer's account.
        time: The UTC time, in ISO 8601 format.
        version: The model version that made the prediction.
    """

    grain: int
    call: str
    answer: str
    who: str
    time: str
    version: int | None


class SampleSnapshot:
    """A sample's records, combined with the laboratory's rules and taxa in `rules_directory`.

    Attributes:
        records: The sample's rows.
        rules_directory: Holds the laboratory's own rules and taxa.
        sample: The sample's own row.
        reviews: Its reviews, oldest first.
        details: Its entered text, by key.
        measurements: Its entered measurements, by key.
        taxa: The table of taxa.
        rule_catalog: The rules, with the sample's selection.
        rule_files: The content of the laboratory's own rules and taxa.
        inference_run: The current one, or None if the sample has only a manual count.
        classes: Its classes.
        grain_rows: The grains with a prediction in the audit's order, then the other objects.
        withdrawn_rows: Withdrawn marks. They are not in `grain_rows`.
        split_rows: Clumps that their parts replace. They are not in `grain_rows` either.
        predictions: One for each of the leading `grain_rows`.

    Raises:
        PollenlabError: If the rules or the taxa are invalid.
    """

    def __init__(self, records: SampleRecords, rules_directory: Path) -> None:
        self.records, self.sample, self.reviews = records, records.sample, records.reviews
        self.details, self.measurements = records.entries.details, records.entries.measurements
        self.rules_directory = rules_directory
        self.rule_files = read_rule_files(rules_directory)
        self.taxa = TaxonTable.load(rules_directory)
        selected_names = records.entries.rule_selection.names
        rule_catalog = RuleCatalog.load(rules_directory).select_rules(selected_names)
        self.rule_catalog = rule_catalog.include_rule(self.details.get(DetailKey.DECLARED_TYPE))

        self.inference_run = run = records.inference_runs[-1] if records.inference_runs else None
        self.classes = self.taxa.list_display_names(run.classes) if run else []
        predictions = records.predictions[run.id] if run else {}
        rows = sorted(records.grains, key=lambda r: (r.id not in predictions, r.audit_sort_key))
        clump_numbers = {row.clump_number for row in rows}
        self._clump_ids = {row.id for row in rows if row.number in clump_numbers}
        self._latest_labels = {
            review.grain_id: review.reviewed_label
            for review in self.reviews
            if not self._is_split_record(review)
        }
        self.withdrawn_rows = [row for row in rows if self._is_withdrawn(row)]
        withdrawn_ids = {row.id for row in self.withdrawn_rows}
        rows = [row for row in rows if row.id not in withdrawn_ids]
        split_numbers = {row.clump_number for row in rows}
        self.split_rows = [row for row in rows if row.number in split_numbers]
        self.grain_rows = [row for row in rows if row.number not in split_numbers]
        self.predictions = [predictions[r.id] for r in self.grain_rows if r.id in predictions]

    def _is_split_record(self, review: ReviewRow) -> bool:
        return review.grain_id in self._clump_ids and review.reviewed_label in (SPLIT, SPLIT_UNDONE)

    def _is_withdrawn(self, row: GrainRecord) -> bool:
        return row.exclusion_reason == MISSED and self._latest_labels.get(row.id) == WITHDRAWN

    @cached_property
    def state(self) -> str:
        """A digest of `records` and `rule_files`."""
        return format_state(self.records.digest, self.rule_files)

    @cached_property
    def canonical_names(self) -> dict[str, str]:
        """One name for each taxon key: the model's, or else the first that an analyst used."""
        reviewed_names = (self.taxa.get_display_name(r.reviewed_label) for r in self.reviews)
        names = [UNKNOWN, OTHER, *self.classes, DEBRIS, *reviewed_names]
        return {self.taxa.key(name): name for name in reversed(names)}

    @cached_property
    def reviewed_labels(self) -> list[str]:
        """The canonical latest label of each of `grain_rows`, with "" for an unreviewed one."""
        replacements = {
            label: self.canonical_names[self.taxa.key(label)]
            for label in set(self._latest_labels.values()) - set(self.classes)
        }
        labels = (self._latest_labels.get(row.id, "") for row in self.grain_rows)
        return [replacements.get(label, label) for label in labels]

    @cached_property
    def _unreviewed_observations(self) -> Observations:
        return build_observations(self.taxa, self.classes, self.predictions)

    @cached_property
    def observations(self) -> Observations:
        """The current model's predictions, with the reviews."""
        prediction_count = len(self.predictions)
        previous_observations = (
            build_observations(self.taxa, run.classes, self.records.predictions[run.id].values())
            for run in self.records.inference_runs[:-1]
        )
        labels_without_prediction = self.reviewed_labels[prediction_count:]
        unreviewed = self._unreviewed_observations
        return replace(
            unreviewed,
            field_audit=build_field_audit(self, unreviewed.predicted_labels),
            reviewed_labels=np.array(self.reviewed_labels[:prediction_count], str),
            manual_counts=Counter(label or DEBRIS for label in labels_without_prediction),
            size_filtered_count=len(self._size_filtered_indices),
            was_out_of_domain=any(previous.is_out_of_domain for previous in previous_observations),
        )

    @cached_property
    def regions(self) -> list[FieldRegion]:
        """The regions of the sample's fields, in the field audit's random order."""
        return list_regions(self.records)

    @cached_property
    def transforms(self) -> dict[int, dict[int | None, Transform]]:
        """By field id, the mappings from the photographs that may overlap it, by their ids."""
        return read_transforms(self.records.fields)

    @cached_property
    def _size_filtered_indices(self) -> list[int]:
        """Unchecked objects that were excluded for a size that a grain could have."""
        checked_regions = [region for region in self.regions if region.checked]
        sizes = [max(row.box[2:]) if row.box else 0 for row in self.grain_rows]
        grain_sizes = [size for size in sizes[: len(self.predictions)] if size]
        min_size = _MIN_RELATIVE_GRAIN_SIZE * np.median(grain_sizes or [0])
        return [
            index
            for index, row in enumerate(self.grain_rows)
            if row.exclusion_reason in _SIZE_EXCLUSION_REASONS
            and not self.reviewed_labels[index]
            and sizes[index] >= min_size
            and not any(region.contains_object(row.field_id, row.box) for region in checked_regions)
        ]

    @cached_property
    def grains(self) -> list[SampleGrain]:
        """One for each of `grain_rows`."""
        return self._build_grains(range(len(self.grain_rows)))

    def find_grains(self, numbers: Container[int]) -> list[SampleGrain]:
        """Return those of `grains` that have one of `numbers`, without building the others."""
        rows = enumerate(self.grain_rows)
        return self._build_grains(index for index, row in rows if row.number in numbers)

    def _build_grains(self, indices: Iterable[int]) -> list[SampleGrain]:
        """Return the grains at `indices` of `grain_rows`."""
        observations, grains = self._unreviewed_observations, []
        top_indices = observations.top_class_indices.tolist()
        confidences = observations.probabilities.max(axis=1).tolist()
        for index in indices:
            row = self.grain_rows[index]
            if index < len(top_indices):
                predicted_label = observations.predicted_labels[index]
                top_label, confidence = observations.classes[top_indices[index]], confidences[index]
            else:
                predicted_label = MISSED if row.exclusion_reason == MISSED else DEBRIS
                top_label, confidence = row.exclusion_reason or DEBRIS, 0.0
            grains.append(
                SampleGrain(
                    number=row.number,
                    file=row.file,
                    call=predicted_label,
                    top=top_label,
                    confidence=confidence,
                    answer=self.reviewed_labels[index] or None,
                    field=row.field_id,
                    box=row.box,
                )
            )
        return grains

    @cached_property
    def corrections(self) -> list[Correction]:
        """Every review that changed a grain's label, oldest first."""
        numbers = {row.id: row.number for row in self.records.grains}
        current_labels: dict[int, str] = {}
        corrections = []
        for review in self.reviews:
            if review.reviewed_label != current_labels.get(review.grain_id, review.predicted_label):
                corrections.append(
                    Correction(
                        grain=numbers[review.grain_id],
                        call=review.predicted_label,
                        answer=review.reviewed_label,
                        who=review.user,
                        time=review.created_at,
                        version=review.version,
                    )
                )
            if not self._is_split_record(review):
                current_labels[review.grain_id] = review.reviewed_label
        return corrections

    @cached_property
    def review_plan(self) -> ReviewPlan:
        """The progress of the review towards the claim under test, and the order of its queue."""
        declared_type = self.details.get(DetailKey.DECLARED_TYPE)
        return plan_review(self.observations, self.rule_catalog, self.measurements, declared_type)

    def build_review_queue(self, limit: int | None = None) -> list[SampleGrain]:
        """Return the first `limit` unreviewed objects, greatest expected gain first."""
        indices = [*range(len(self.predictions)), *self._size_filtered_indices]
        return self._build_grains(indices[index] for index in self.review_plan.order[:limit])

    def list_pending_audit_grains(self) -> list[SampleGrain]:
        """Return the grains of the random audit that are not reviewed yet."""
        return self._build_grains(self.observations.pending_audit_indices.tolist())

    @cached_property
    def pending_audit_numbers(self) -> set[int]:
        """The numbers of those grains. A review of one must not show its prediction."""
        return {self.grain_rows[index].number for index in self.observations.pending_audit_indices}

    @cached_property
    def blinded_grains(self) -> list[SampleGrain]:
        """`grains`, with `HIDDEN_PREDICTION` as the prediction of each pending audit grain."""
        return [
            replace(grain, call=HIDDEN_PREDICTION, top=HIDDEN_PREDICTION, confidence=0.0)
            if grain.number in self.pending_audit_numbers
            else grain
            for grain in self.grains
        ]

    def list_suggestions(self, number: int) -> dict[str, float]:
        """Return the three most probable classes of grain `number`, with their probabilities.

        The result is empty for an object without a prediction, and for a pending audit grain.
        """
        index = self._prediction_indices.get(number)
        if index is None or number in self.pending_audit_numbers:
            return {}
        probabilities = self.observations.probabilities[index]
        columns = np.argsort(-probabilities, kind="stable")[:_SUGGESTION_COUNT].tolist()
        return {self.classes[column]: float(probabilities[column]) for column in columns}

    @cached_property
    def _prediction_indices(self) -> dict[int, int]:
        predicted_rows = self.grain_rows[: len(self.predictions)]
        return {row.number: index for index, row in enumerate(predicted_rows)}

    def list_unknown_groups(self) -> list[list[SampleGrain]]:
        """Return clusters of similar unknown grains, largest first."""
        embeddings = [np.frombuffer(row.embedding, np.float16) for row in self.predictions]
        clusters = cluster_unknown_grains(self.observations, np.array(embeddings, float))
        return [[self.grains[index] for index in cluster] for cluster in clusters]

    def compute_assessment(self, manual: bool = False) -> Assessment:
        """Assess the model's count, or the manual count if `manual` is set or it is the only one.

        Raises:
            PollenlabError: If `manual` is set and the sample has no manual count.
        """
        manual_result, model_result = self._assess_manual_count(), self._assess_model_count()
        assessment = manual_result if manual else model_result or manual_result
        if assessment is None:
            raise PollenlabError(
                f"{self.sample.name} has no manual count.", parameter="counts", operation="honey"
            )
        if manual_result and model_result:
            assessment = replace(
                assessment,
                comparison=compare_assessments(manual_result, model_result, self.observations),
                other_verdicts=(model_result if manual else manual_result).get_outcomes(),
            )
        return replace(
            assessment,
            sample=self.sample.name,
            details=self.details,
            measurements=dict(self.measurements),
            state=self.state,
        )

    @cached_property
    def _manual_observations(self) -> Observations | None:
        if (counts := self.records.entries.manual_counts) is None:
            return None
        counts = dict(zip(self.taxa.list_display_names(counts), counts.values(), strict=True))
        return Observations(self.taxa, manual_counts=counts)

    def _select_measurements(self, manual: bool) -> dict[str, float]:
        """Return the measurements of one count.

        Honeydew elements that were entered with the other count apply only as their ratio.
        """
        inputs, measurements = self.records.entries.quantitative, dict(self.measurements)
        if not inputs or inputs.pollen_grains is not None or inputs.manual == manual:
            return measurements
        element_count = measurements.pop("honeydew_elements", None)
        other = self.observations if manual else self._manual_observations
        if element_count is not None and other and (total := CountSummary(other).pollen_count):
            measurements.setdefault("honeydew_per_pollen", element_count / total)
        return measurements

    def _assess_manual_count(self) -> Assessment | None:
        if (observations := self._manual_observations) is None:
            return None
        return assess_observations(observations, self.rule_catalog, self._select_measurements(True))

    def _assess_model_count(self) -> Assessment | None:
        if (run := self.inference_run) is None:
            return None
        measurements = self._select_measurements(False)
        assessment = assess_observations(self.observations, self.rule_catalog, measurements)
        detectors = dict.fromkeys(row.detector for row in self.records.fields)
        overlaps, repeated_count = summarize_overlaps(self.records)
        predicted_rows = self.grain_rows[: len(self.predictions)]
        return replace(
            assessment,
            overlaps=overlaps,
            repeated=repeated_count,
            focus_warning=format_focus_notice(row.sharpness for row in predicted_rows) or "",
            version=run.version,
            simulated=run.is_simulated,
            detectors=list(filter(None, detectors)),
        )
