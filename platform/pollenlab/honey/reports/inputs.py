"""Everything that a report's content is derived from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pollenlab.honey.assessment import Assessment
from pollenlab.honey.reports.laboratory import Laboratory
from pollenlab.honey.reports.signature import Signature
from pollenlab.honey.samples.snapshot import SampleSnapshot


@dataclass(frozen=True, kw_only=True)
class ReportInputs:
    """The inputs of one report.

    Attributes:
        snapshot: The sample.
        assessment: Its manual count or its model's count.
        laboratory: The letterhead.
        language: A key of `LANGUAGES`.
        load_thumbnail: Returns a JPEG for a grain number.
        signature: None for a draft.
        previous_numbers: The printed numbers of the sample's earlier reports, oldest first.
    """

    snapshot: SampleSnapshot
    assessment: Assessment
    laboratory: Laboratory
    language: str
    load_thumbnail: Callable[[int], bytes]
    signature: Signature | None = None
    previous_numbers: Sequence[str] = ()
