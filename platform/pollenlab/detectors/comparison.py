"""Compare a detector with the champion, and decide whether promoting it needs a reason."""

from dataclasses import dataclass

from pollenlab.detectors.scoring import score_detector
from pollenlab.detectors.versions import DetectorProject
from pollenlab.error_reporting import to_user_error
from pollenlab.errors import PollenlabError
from pollenlab.registry import PromotionEvent
from pollenlab.segmentation import DetectorScore

MAX_SCORE_LOSS = 0.01
"""A larger loss of recall or F1 needs a reason. Held-out fields are too few for a test."""


@dataclass(frozen=True)
class DetectorComparison:
    """The scores of two detectors on the same fields, which neither was trained on."""

    challenger: DetectorScore
    champion: DetectorScore

    def describe_regression(self) -> str | None:
        """Return how the challenger is worse, or None. Better precision does not offset recall."""
        challenger, champion = self.challenger, self.champion
        if challenger.recall < champion.recall - MAX_SCORE_LOSS:
            return (
                f"it finds {challenger.matched} of {challenger.marked} held-out grains, and the "
                f"champion finds {champion.matched}"
            )
        if challenger.f1 < champion.f1 - MAX_SCORE_LOSS:
            return f"its F1 on the held-out fields is {challenger.f1:.1%} against {champion.f1:.1%}"
        return None


@dataclass(frozen=True)
class DetectorCheck:
    """A challenger compared with the champion. Version 0 is the built-in detector.

    Attributes:
        version: The challenger.
        champion: The champion.
        comparison: Their scores, or None if they cannot be compared.
        objection: Why promoting `version` needs a reason, or None if it needs none.
    """

    version: int
    champion: int
    comparison: DetectorComparison | None
    objection: str | None


@dataclass(frozen=True)
class DetectorPromotion(PromotionEvent):
    """A promotion, with its comparison and the objection that `reason` overrode, if any."""

    comparison: DetectorComparison | None
    overruled: str | None


def check_detector(project: DetectorProject, version: int) -> DetectorCheck:
    """Score `version` and the champion on the held-out fields of both.

    The champion's fields show whether the challenger has forgotten an earlier preparation.
    """
    champion_version = project.get_champion()
    if version == champion_version:
        return DetectorCheck(version, champion_version, comparison=None, objection=None)
    detector, holdout = project.load_detector(version), project.load_holdout(version)
    try:
        champion_holdout = project.load_holdout(champion_version)
        trained_digests = holdout.training_digests | champion_holdout.training_digests
        fields_by_digest = {f.digest: f for f in (*champion_holdout.fields, *holdout.fields)}
        fields = [f for digest, f in fields_by_digest.items() if digest not in trained_digests]
        champion_score = score_detector(project.load_detector(champion_version), fields)
    except (PollenlabError, OSError) as error:  # A damaged champion must remain replaceable.
        objection = f"the champion cannot be scored ({str(to_user_error(error)).rstrip('.')})"
        return DetectorCheck(version, champion_version, comparison=None, objection=objection)
    if not champion_score.marked:
        objection = "no field with grains was held out from both"
        return DetectorCheck(version, champion_version, comparison=None, objection=objection)
    comparison = DetectorComparison(score_detector(detector, fields), champion_score)
    return DetectorCheck(version, champion_version, comparison, comparison.describe_regression())
