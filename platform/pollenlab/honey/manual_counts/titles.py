"""Track the titles that divide a worksheet into blocks."""

from pollenlab.honey.manual_counts.entries import Cell, Group, Groups, Level
from pollenlab.honey.manual_counts.grid import Grid
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.vocabulary import SUBDIVISION, Term, get_terms, is_generic


class TitleTracker:
    """Holds the current titles while a worksheet is read from top to bottom."""

    def __init__(self, grid: Grid, labels: LabelClassifier) -> None:
        self.grid, self.labels = grid, labels
        self._groups: dict[tuple[Level, int], Group] = {}
        self._has_new_sample_title = False

    def get_groups(self) -> Groups:
        """Return the blocks of the next row of counts."""
        self._has_new_sample_title = False
        return dict(self._groups)

    def read_title(self, row: int, accepts_any_text: bool) -> bool:
        """Start a block if `row` is a title, and return whether it is.

        Args:
            row: The index of a non-empty row.
            accepts_any_text: Whether text without a word for sample or part can be a title.
        """
        first, *others = (Cell(self.grid, row, c) for c in self.grid.get_filled_columns(row))
        label = self.labels.classify(first.text)
        key, _, value = first.text.partition(":")
        if (
            is_generic(key, Term.SAMPLE | SUBDIVISION)
            and self.labels.classify(key) is LabelType.TITLE
        ):
            name = value.strip() or (others[0].text if others else "")
            return bool(name) and self._start_block(Group(name, first, key))
        if label is LabelType.TITLE:
            return self._start_block(Group(first.text, first))
        is_free_text = label in (LabelType.UNRECOGNIZED, LabelType.NONE) and not others
        if accepts_any_text and is_free_text and not self._has_new_sample_title:
            self._groups.pop((Level.PART_TITLE, 0), None)
            self._groups[Level.TITLE, 0] = Group(first.text, first)
            return True
        return False

    def _start_block(self, group: Group) -> bool:
        if not get_terms(group.heading or group.name) & Term.SAMPLE:
            self._groups[Level.PART_TITLE, 0] = group
        elif self._has_new_sample_title and self._groups[Level.SAMPLE_TITLE, 0].heading:
            # A form states `Sample: 17`, then `Honey: thyme`. The first field names the sample.
            return False
        else:
            self._groups = {(Level.SAMPLE_TITLE, 0): group}
            self._has_new_sample_title = True
        return True
