"""Collect the counts of a table that has one taxon in each row."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from pollenlab.honey.manual_counts.checks import check_cross_total
from pollenlab.honey.manual_counts.columns import assign_roles
from pollenlab.honey.manual_counts.entries import (
    Cell,
    CountEntry,
    Group,
    Groups,
    Level,
    Series,
    TableContent,
    Total,
)
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.mapping import Role
from pollenlab.honey.manual_counts.row_checks import (
    check_count_exists,
    check_footer,
    check_misplaced_numbers,
    check_shifted_row,
)
from pollenlab.honey.manual_counts.tables import Table
from pollenlab.honey.manual_counts.titles import TitleTracker
from pollenlab.honey.manual_counts.values import is_formula_without_value, is_text, parse_number
from pollenlab.honey.manual_counts.vocabulary import (
    SUBDIVISION,
    Term,
    get_terms,
    get_unknown_words,
    is_generic,
    is_subset_label,
    remove_brackets,
)
from pollenlab.text import casefold_name


def read_taxa_in_rows(
    table: Table, labels: LabelClassifier, mapped_roles: Mapping[int, Role], titles: TitleTracker
) -> TableContent:
    """Account for every row of `table.body` as counts, a total, a title or a note.

    Raises:
        CountSheetError: A cell fits none of these.
    """
    return _RowReader(table, labels, assign_roles(table, labels, mapped_roles), titles).read_rows()


class _RowReader:
    def __init__(
        self, table: Table, labels: LabelClassifier, roles: dict[int, Role], titles: TitleTracker
    ) -> None:
        self.table, self.grid, self.labels, self.titles = table, table.grid, labels, titles
        self.columns = {role: [c for c in roles if roles[c] is role] for role in Role}
        [self.taxon_column] = self.columns[Role.TAXON]
        self.series = {column: Series(is_row=False) for column in self.columns[Role.COUNT]}
        self.content = TableContent(roles, list(self.series.values()))
        self.heading_groups = _get_heading_groups(table, self.columns[Role.COUNT])
        self.column_groups: dict[tuple[Level, int], Group] = {}
        self.merged_cells = {
            (row, left): top
            for (top, left), (bottom, _) in self.grid.merged_ranges
            for row in range(top + 1, bottom + 1)
            if top in table.body
        }
        self.paragraph = self.section = 0

    def read_rows(self) -> TableContent:
        texts = self._get_label_texts()
        check_count_exists(self.table, self.content.roles)
        free_text_titles = self._find_free_text_titles(texts)
        footer = check_footer(self.table, self.labels, texts, list(self.series))
        previous_row = -1
        for row, text in texts.items():
            if row > previous_row + 1:
                self.paragraph += 1
            previous_row = row
            label = self.labels.classify(text)
            if label is LabelType.TOTAL or (not text and self._has_count(row)):
                self._read_total(row, text)
            elif row not in footer and self._is_taxon_row(row, text, label):
                self._read_counts(row, text, label)
            else:
                self._read_text_row(row, text, label, row in free_text_titles)
                if label is LabelType.UNRECOGNIZED:
                    self.content.unrecognized_rows.append(row)
        return self.content

    def _get_text(self, row: int, column: int) -> str:
        return self.grid.rows[self.merged_cells.get((row, column), row)][column]

    def _has_count(self, row: int) -> bool:
        return any(parse_number(self.grid.rows[row][c]) is not None for c in self.series)

    def _get_label_texts(self) -> dict[int, str]:
        texts, genus = {}, ""
        species_columns = self.columns[Role.SPECIES]
        for row in self.table.body:
            text = self._get_text(row, self.taxon_column)
            species = self._get_text(row, species_columns[0]) if species_columns else ""
            if any(map(str.isalpha, species)) and self.labels.classify(text) is not LabelType.TOTAL:
                genus = text or genus
                text = _join_binomial(genus, species)
            else:
                genus = text
            texts[row] = text or self._find_other_label(row)
        return texts

    def _find_other_label(self, row: int) -> str:
        """Return the label in another column of a row without a taxon: `Total`, or a family."""
        for column in self.grid.get_filled_columns(row):
            text = self.grid.rows[row][column]
            is_family = column in self.columns[Role.FAMILY] and self._has_count(row)
            is_total = get_terms(text) & Term.TOTAL
            is_first = column == self.grid.get_filled_columns(row)[0]
            if (
                is_family
                or is_total
                or (is_first and self.labels.classify(text) is LabelType.METADATA)
            ):
                return text
        return ""

    def _find_free_text_titles(self, texts: Mapping[int, str]) -> set[int]:
        """Return the single-cell rows that divide lists of taxa, and so are titles."""
        labels = {row: self.labels.classify(text) for row, text in texts.items()}
        names = Counter(casefold_name(texts[row]) for row in texts)
        counted_rows = [
            row for row in texts if self._has_count(row) and labels[row] is LabelType.TAXON
        ]
        single_cell_rows = {
            row
            for row in texts
            if len(self.grid.get_filled_columns(row)) == 1
            and labels[row] in (LabelType.UNRECOGNIZED, LabelType.NONE)
            and (names[casefold_name(texts[row])] == 1 or not texts[row])
        }
        if not counted_rows or self.columns[Role.SAMPLE]:
            return set()
        if any(labels[row] is LabelType.TITLE for row in texts if row < counted_rows[0]):
            return set()
        if any(names[casefold_name(texts[row])] > 1 for row in counted_rows):
            return single_cell_rows
        is_checklist = len(counted_rows) < sum(
            label is LabelType.TAXON for label in labels.values()
        )
        return (
            single_cell_rows
            if self.table.body[0] in single_cell_rows and not is_checklist
            else set()
        )

    def _is_taxon_row(self, row: int, text: str, label: LabelType) -> bool:
        values = [self.grid.rows[row][column] for column in self.series]
        if label is LabelType.UNRECOGNIZED:
            return any(values)
        if self._has_count(row) and label is LabelType.NONE:
            raise Cell(self.grid, row, self.taxon_column).make_error(
                f"holds {text[:40]!r}, which is not the name of a taxon. Write the name.",
                self.grid.make_row_fix("the row holds no counts", row),
            )
        if self._has_count(row) and label is LabelType.TITLE and get_unknown_words(text):
            raise Cell(self.grid, row, self.taxon_column).make_error(
                f"holds {text!r}, which reads as a title but has a count. Clear the count of a "
                "title, or write the Latin name of a taxon.",
                self.grid.make_row_fix("the row holds no counts", row),
            )
        if label is LabelType.TAXON and not any(values) and self._may_be_next_title(text):
            raise Cell(self.grid, row, self.taxon_column).make_error(
                f"holds {text!r}, which may be a taxon or the title of a sample. Write the count "
                "of a taxon, or put 'Sample:' before a title."
            )
        return label is LabelType.TAXON

    def _may_be_next_title(self, text: str) -> bool:
        """Return whether `text` resembles the title: `Honey locust` after `Honey thyme`."""
        title = self.titles.get_groups().get((Level.SAMPLE_TITLE, 0))
        has_sample_word = get_terms(remove_brackets(text)) & Term.SAMPLE
        return bool(has_sample_word and title and not title.heading)

    def _read_text_row(self, row: int, text: str, label: LabelType, may_be_title: bool) -> None:
        self.paragraph += 1
        if label in (LabelType.UNRECOGNIZED, LabelType.NONE) and not self._has_count(row):
            check_shifted_row(self.grid, row, self.labels)
            check_misplaced_numbers(self.grid, row, self.content.roles, self.labels, bool(text))
            if self._update_column_groups(row) and len(self.grid.get_filled_columns(row)) == 1:
                return
        self.titles.read_title(row, may_be_title)
        self.content.add_unused_row(self.grid, row)

    def _read_total(self, row: int, label: str) -> None:
        self.section += 1
        is_checked = False
        for column, series in self.series.items():
            cell = Cell(self.grid, row, column)
            if parse_number(cell.text) is not None:
                total = Total(cell, label, cell.parse_count() or 0, len(series.entries))
                series.totals.append(total)
                is_checked = True
        total_cells = [Cell(self.grid, row, column) for column in self.columns[Role.TOTAL]]
        if is_checked and all(self.grid.rows[row][column] for column in self.series):
            parts = [Cell(self.grid, row, column) for column in self.series]
            if not any(is_text(part.text) or is_formula_without_value(part.text) for part in parts):
                self.content.cross_totals += [c for c in total_cells if check_cross_total(c, parts)]
        elif not is_checked:
            self._check_grand_total(total_cells, label)
            self.content.add_unused_row(self.grid, row)

    def _check_grand_total(self, cells: list[Cell], label: str) -> None:
        """Record a total that is only in the column of totals. It covers all count columns."""
        for cell in cells:
            if parse_number(cell.text) is None:
                continue
            rows = zip(*(series.entries for series in self.series.values()), strict=True)
            sums = Series(is_row=False)
            for first, *others in rows:
                count = sum(entry.count or 0 for entry in (first, *others))
                sums.entries.append(replace(first, count=count))
            sums.totals.append(Total(cell, label, cell.parse_count() or 0, len(sums.entries)))
            self.content.derived_series.append(sums)

    def _update_column_groups(self, row: int) -> bool:
        """Update the groups from the non-empty cells of `row`. Return whether any is set."""
        is_updated = False
        for level, role in ((Level.SAMPLE_COLUMN, Role.SAMPLE), (Level.GROUP_COLUMN, Role.GROUP)):
            for index, column in enumerate(self.columns[role]):
                cell = Cell(self.grid, row, column)
                if cell.text and cell.text not in ('"', "〃", "''"):
                    heading = self.table.get_heading(column)
                    self.column_groups[level, index] = Group(cell.text, cell, heading)
                    is_updated = True
        return is_updated

    def _read_counts(self, row: int, text: str, label: LabelType) -> None:
        self._update_column_groups(row)
        check_misplaced_numbers(self.grid, row, self.content.roles, self.labels, True)
        cells = [Cell(self.grid, row, column) for column in self.series]
        for cell in cells:
            if (row, cell.column) not in self.merged_cells:
                continue
            top = self.merged_cells[row, cell.column]
            if self.grid.rows[top][cell.column] and self.grid.rows[row][self.taxon_column]:
                raise cell.make_error(
                    "shares a merged count with another taxon. Give each its own."
                )
        counts = [cell.parse_count() for cell in cells]
        if any(counts) and is_subset_label(text):
            raise Cell(self.grid, row, self.taxon_column).make_error(
                "repeats grains of another row. Give each taxon a row with only its own grains."
            )
        totals = (Cell(self.grid, row, column) for column in self.columns[Role.TOTAL])
        verified_totals = [total for total in totals if check_cross_total(total, cells)]
        self.content.cross_totals += verified_totals
        groups = {**self.titles.get_groups(), **self.column_groups}
        for cell, count in zip(cells, counts, strict=True):
            entry = CountEntry(
                cell=cell,
                taxon=self.labels.get_taxon_name(text),
                count=count,
                groups={**groups, **self.heading_groups[cell.column]},
                is_recognized=label is LabelType.TAXON,
                paragraph=self.paragraph,
                section=self.section,
                has_cross_total=bool(verified_totals),
            )
            self.series[cell.column].entries.append(entry)


def _join_binomial(genus: str, species: str) -> str:
    epithet = re.sub(rf"^({re.escape(genus)}|{re.escape(genus[:1])}\.)\s*", "", species)
    is_full_name = epithet == species and species[0].isupper() and " " in species
    return species if is_full_name else f"{genus} {epithet}".strip()


def _get_heading_groups(table: Table, columns: list[int]) -> dict[int, Groups]:
    """Return the groups that the header assigns to each count column."""
    header_row = (table.header_rows or table.body or [0])[0]
    cells = {column: Cell(table.grid, header_row, column) for column in columns}
    groups = {column: {(Level.SERIES, 0): Group("", cell)} for column, cell in cells.items()}
    for index in (0, 1):
        names = {column: _remove_count_suffix(table.headings[column][index]) for column in columns}
        if index and not all(names.values()):
            continue  # With a heading missing, the columns are identified by position.
        is_sample = all(_is_sample_name(name) for name in names.values())
        level = Level.SAMPLE_HEADING if is_sample else Level.HEADING
        for column, name in names.items():
            heading = table.headings[column][0] if index else ""
            if name:
                groups[column][level, index] = Group(name, cells[column], heading)
    return dict(groups)


def _is_sample_name(heading: str) -> bool:
    terms = get_terms(heading)
    return bool(terms & Term.SAMPLE and not terms & SUBDIVISION and get_unknown_words(heading))


def _remove_count_suffix(heading: str) -> str:
    """Return the sample name in a heading: `Hive 1` for `Hive 1 (count)`."""
    match = re.fullmatch(r"(.+?)[\s_:,-]+\(?([^\W\d]{2,}|n)\)?", heading)
    is_suffix = match and is_generic(match[2], Term.COUNT | Term.NUMBER)
    is_ordinal = re.match(r"\d{1,2}(st|nd|rd|th|\.) ", heading)
    is_name = match and get_unknown_words(match[1]) and not is_ordinal
    return match[1] if match and is_suffix and is_name else heading
