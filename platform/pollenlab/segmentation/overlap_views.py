"""Choose, among the detections of one physical object, the one that counts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

_SHARPNESS_TOLERANCE = 0.03  # the earliest view wins among equally sharp ones
_MIN_RELATIVE_AREA = 0.85


class Role(Enum):
    """The list of a `Segmentation` that a detection goes to. `DROPPED` is in none."""

    GRAIN = auto()
    DEBRIS = auto()
    UNCOUNTED = auto()
    """A visible grain that belongs to another field."""
    REPEATED = auto()
    DUST = auto()
    DROPPED = auto()


@dataclass(slots=True)
class View:
    """One detection of an object. `area` is that of its box, in pixels."""

    role: Role
    is_cut: bool
    area: int = 0
    sharpness: float = 0
    score: float = 1
    is_stored: bool = False


def _select_best_view(views: Sequence[View]) -> View:
    """Return a stored view, or else the sharpest uncut one, or else the sharpest least cut one."""
    if stored_view := next((view for view in views if view.is_stored), None):
        return stored_view
    min_area = _MIN_RELATIVE_AREA * max(view.area for view in views)
    eligible = [view for view in views if not view.is_cut] or [
        view for view in views if view.area >= min_area
    ]
    min_sharpness = (1 - _SHARPNESS_TOLERANCE) * max(view.sharpness for view in eligible)
    return next(view for view in eligible if view.sharpness >= min_sharpness)


def keep_best_view(views: Sequence[View]) -> None:
    """Change the roles of one object's views so that only the best is a grain or debris.

    The object counts if its centre is in any view, which is the edge rule for the whole area.
    """
    grain_views = [view for view in views if view.role == Role.GRAIN]
    in_view = [view for view in views if view.role in (Role.GRAIN, Role.DEBRIS)]
    if len(in_view) < 2:
        return
    best = _select_best_view(in_view)
    # The best view overrules a minority, or else every further photograph would add false grains.
    is_grain = (
        best.role == Role.GRAIN
        or 2 * len(grain_views) >= len(in_view)
        or any(view.is_stored for view in grain_views)
    )
    if is_grain:
        best = _select_best_view(grain_views)
    for view in in_view:
        if view is not best:
            view.role = Role.REPEATED if is_grain and view.role == Role.GRAIN else Role.DROPPED


def resolve_conflicts(conflicts: Iterable[tuple[Sequence[View], Sequence[View]]]) -> None:
    """Count only one of two objects that occupy the same position in different photographs.

    That happens if a clump is split in only one of them. A stored grain wins, or else the higher
    score.

    Args:
        conflicts: The views of both objects, after `keep_best_view`.
    """
    rankings = [
        sorted(
            (view for view in (*first, *second) if view.role == Role.GRAIN),
            key=lambda view: (view.is_stored, view.score),
            reverse=True,
        )
        for first, second in conflicts
    ]
    pairs = [ranking for ranking in rankings if len(ranking) == 2]
    for winner, loser in sorted(pairs, key=lambda pair: -pair[0].score):
        if winner.role == Role.GRAIN:
            loser.role = Role.REPEATED
