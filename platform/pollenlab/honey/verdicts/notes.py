"""The findings behind a verdict as data, which a report words in its own language."""

from dataclasses import dataclass
from enum import Enum, auto

from pollenlab.honey.verdicts.criteria import Outcome


class NoteKind(Enum):
    """What a note states. `reports/sections/verdicts.py` has the sentence for each."""

    TOO_FEW_GRAINS = auto()
    AUDIT_INCOMPLETE = auto()
    LIMIT_IN_INTERVAL = auto()
    ORIGIN_CONFLICT = auto()
    UNSEEN_TAXON = auto()
    SPECIFIC_RULE = auto()
    UNDER_REPRESENTED = auto()
    OVER_REPRESENTED = auto()
    MASKED_TAXON = auto()
    UNCERTAIN_TAXON = auto()
    OTHER_DENOMINATOR = auto()
    UNVERIFIED_NECTARLESS = auto()
    UNVERIFIED_REPRESENTATION = auto()


@dataclass(frozen=True)
class Note:
    """One finding. Unlike `Verdict.reasons`, it holds no advice for the analyst.

    Attributes:
        kind: What it states.
        names: The taxa that it refers to.
        share: For `OTHER_DENOMINATOR`, the share of the other denominator.
        outcome: For `OTHER_DENOMINATOR`, the outcome for that share.
    """

    kind: NoteKind
    names: tuple[str, ...] = ()
    share: float | None = None
    outcome: Outcome | None = None
