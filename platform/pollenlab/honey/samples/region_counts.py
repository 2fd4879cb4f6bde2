"""Tally the detected, missed and false grains in each region of a sample."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from pollenlab.honey.samples.regions import FieldRegion
from pollenlab.honey.statistics.field_audit import FieldAudit, RegionCounts

if TYPE_CHECKING:
    from pollenlab.honey.samples.snapshot import SampleSnapshot


def build_field_audit(snapshot: SampleSnapshot, predicted_labels: list[str]) -> FieldAudit:
    """Count the grains of each of `snapshot.regions`.

    Args:
        snapshot: The sample.
        predicted_labels: One for each of `snapshot.predictions`.
    """
    labels = {*predicted_labels, *filter(None, snapshot.reviewed_labels)}
    pollen_labels = {label for label in labels if snapshot.taxa.status(label) != "not pollen"}
    regions_by_field: dict[int | None, list[FieldRegion]] = defaultdict(list)
    for region in snapshot.regions:
        regions_by_field[region.field].append(region)
    detected: dict[str, Counter[str]] = defaultdict(Counter)
    missed: dict[str, Counter[str]] = defaultdict(Counter)
    false_counts: Counter[str] = Counter()
    # The detector found one grain of each clump that it reported as a grain.
    unmatched_clumps = {row.number for row in snapshot.split_rows if row.exclusion_reason is None}
    for index, row in enumerate(snapshot.grain_rows):
        if not (regions := regions_by_field.get(row.field_id)):
            continue
        name = regions[0].name
        for region in regions[1:]:
            if region.contains_object(row.field_id, row.box):
                name = region.name
        predicted_label = predicted_labels[index] if index < len(predicted_labels) else ""
        label = snapshot.reviewed_labels[index] or predicted_label
        if label not in pollen_labels:
            false_counts[name] += predicted_label in pollen_labels
        elif predicted_label or row.clump_number in unmatched_clumps:
            detected[name][label] += 1
            unmatched_clumps -= {row.clump_number}
        else:
            missed[name][label] += 1
    return FieldAudit(
        [
            RegionCounts(
                is_checked=region.checked,
                detection_count=region.detections,
                detected=detected[region.name],
                missed=missed[region.name],
                false_count=false_counts[region.name],
            )
            for region in snapshot.regions
        ]
    )
