"""Give each column of a table with taxa in rows its role, by heading, content and arithmetic."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby, pairwise

from pollenlab.honey.manual_counts.count_columns import assign_count_roles
from pollenlab.honey.manual_counts.grid import make_column_fix
from pollenlab.honey.manual_counts.labels import LabelClassifier, LabelType
from pollenlab.honey.manual_counts.mapping import CountSheetError, Role
from pollenlab.honey.manual_counts.tables import Table
from pollenlab.honey.manual_counts.values import is_text, parse_number
from pollenlab.honey.manual_counts.vocabulary import (
    SUBDIVISION,
    TAXON_HEADING,
    Term,
    get_terms,
    get_unknown_words,
    is_generic,
)
from pollenlab.text import casefold_name

_YES_NO = frozenset({"yes", "no", "y", "n", "true", "false", "ja", "nein", "oui", "non", "si"})
_UNITS = frozenset({"10", "g", "mg", "ml", "mm", "x"})
_NON_IDENTIFIER_TERMS = Term.NOTE | Term.METADATA | Term.PERCENT | Term.PLANT | Term.TOTAL


def get_identifier_role(heading: str) -> Role | None:
    """Return the role of a column that `heading` declares to name samples or parts."""
    terms = get_terms(heading)
    is_count = terms & Term.COUNT and not terms & Term.NAME
    if is_count or terms & _NON_IDENTIFIER_TERMS or get_unknown_words(heading):
        return None
    if terms & SUBDIVISION:
        return Role.GROUP
    return Role.SAMPLE if terms & Term.SAMPLE else None


def assign_roles(
    table: Table, labels: LabelClassifier, mapped_roles: Mapping[int, Role]
) -> dict[int, Role]:
    """Return the role of each column that has a heading or a value beside a taxon.

    Raises:
        CountSheetError: A column's role is ambiguous.
    """
    return _RoleAssigner(table, labels, mapped_roles).assign_roles()


class _RoleAssigner:
    def __init__(
        self, table: Table, labels: LabelClassifier, mapped_roles: Mapping[int, Role]
    ) -> None:
        self.table, self.grid, self.labels = table, table.grid, labels
        self.columns = range(len(table.headings))
        self.roles = {c: role for c, role in mapped_roles.items() if c in self.columns}
        self.taxon_column = self._find_taxon_column()
        self.rows = self._find_taxon_rows()

    def assign_roles(self) -> dict[int, Role]:
        self.roles[self.taxon_column] = Role.TAXON
        for column in self.columns:
            if role := get_identifier_role(self.table.get_heading(column)):
                self.roles.setdefault(column, role)
        candidates = []
        for column in self.columns:
            if column in self.roles:
                continue
            values = [text for text in self._get_values(column) if text]
            heading = self.table.get_heading(column)
            if values and self._has_counts(heading, values):
                candidates.append(column)
            elif values or heading or any(self.grid.rows[r][column] for r in self.table.body):
                self.roles[column] = self._get_descriptive_role(column)
        for column in candidates:
            if self._is_numeric_group(column, candidates):
                self.roles[column] = Role.GROUP
        candidates = [column for column in candidates if column not in self.roles]
        self.roles |= assign_count_roles(self.table, self.rows, candidates, self.roles)
        return dict(sorted(self.roles.items()))

    def _get_values(self, column: int) -> list[str]:
        return [self.grid.rows[row][column] for row in self.rows]

    def _find_taxon_column(self) -> int:
        if mapped := [column for column, role in self.roles.items() if role is Role.TAXON]:
            return mapped[0]

        def get_rank(column: int) -> tuple[bool, bool, bool, bool, int, bool]:
            texts = [self.grid.rows[row][column] for row in self.table.body]
            taxa = [text for text in texts if self.labels.classify(text) is LabelType.TAXON]
            genus_count = sum(not self.labels.is_family(text) for text in taxa)
            terms = get_terms(self.table.get_heading(column))
            is_excluded = terms & (Term.NOTE | Term.METADATA | Term.SAMPLE | Term.FAMILY)
            has_taxon_heading = bool(terms & TAXON_HEADING) and any(map(is_text, texts))
            is_declared = (
                has_taxon_heading and not is_excluded and bool(terms & (Term.TAXON | Term.GENUS))
            )
            is_plausible = (bool(taxa) or has_taxon_heading) and not is_excluded
            return (
                is_declared,
                is_plausible,
                genus_count > 0,
                bool(taxa),
                genus_count,
                has_taxon_heading,
            )

        ranks = {column: get_rank(column) for column in self.columns if column not in self.roles}
        column = max(ranks, key=ranks.__getitem__, default=None)
        if column is None or not any(ranks[column]):
            raise CountSheetError(
                f"{self.grid.file_name} has no column of taxa. Head that column 'taxon'.",
                [make_column_fix("it is column A, for example", Role.TAXON, 0)],
            )
        return column

    def _find_taxon_rows(self) -> list[int]:
        """Return the rows that determine the roles, without totals, titles and notes."""
        rows = []
        for row in self.table.body:
            cells = self.grid.rows[row]
            label = self.labels.classify(cells[self.taxon_column])
            has_number = any(parse_number(text) is not None for text in cells)
            if label is LabelType.TAXON or (label is LabelType.UNRECOGNIZED and has_number):
                rows.append(row)
        return rows

    def _has_counts(self, heading: str, values: list[str]) -> bool:
        terms = get_terms(heading)
        text_count = sum(map(is_text, values))
        is_named_series = terms & (Term.SAMPLE | SUBDIVISION) and get_unknown_words(heading)
        if terms & Term.PERCENT or (terms & Term.NOTE and not terms & Term.COUNT):
            return False
        is_attribute = terms & (Term.METADATA | Term.IDENTIFIER | Term.NECTAR)
        is_second_count = terms & Term.COUNT and terms & Term.PROVENANCE
        if is_attribute and not is_second_count and _UNITS.issuperset(get_unknown_words(heading)):
            return False
        if any(parse_number(text) is not None for text in values):
            # One number is enough: a column of counts must not be classified as text.
            return not terms & TAXON_HEADING or 2 * text_count <= len(values)
        is_count_heading = is_generic(heading, Term.COUNT) and not terms & ~(
            Term.COUNT | Term.NUMBER | Term.FILLER
        )
        return bool(is_count_heading or (is_named_series and not text_count))

    def _get_descriptive_role(self, column: int) -> Role:
        terms = get_terms(self.table.get_heading(column))
        values = self._get_values(column)
        filled_values = [text for text in values if text]
        taxon_terms = get_terms(self.table.get_heading(self.taxon_column))
        if terms & Term.PERCENT:
            return Role.PERCENT
        if terms & Term.TOTAL and not filled_values:
            return Role.TOTAL
        if terms & Term.SPECIES and not terms & Term.METADATA and filled_values:
            is_epithet = any(text[0].islower() for text in filled_values)
            if taxon_terms & Term.GENUS or (is_epithet and column == self.taxon_column + 1):
                return Role.SPECIES
        if terms & Term.FAMILY or (
            filled_values and all(map(self.labels.is_family, filled_values))
        ):
            return Role.FAMILY
        self._check_second_table(column)
        if self._is_text_group(column, values, terms):
            return Role.GROUP
        return Role.NOTE if terms & Term.NOTE or not terms else Role.ATTRIBUTE

    def _check_second_table(self, column: int) -> None:
        """Raise `CountSheetError` if `column` has taxa with counts of their own."""
        first, last = sorted((column, self.taxon_column))
        for row in self.table.body:
            cells = self.grid.rows[row]
            if self.labels.classify(cells[column]) is not LabelType.TAXON:
                continue
            adjacent_cells = (cells[first + 1 : last], cells[last + 1 : last + 2])
            has_counts = all(any(parse_number(text) for text in part) for part in adjacent_cells)
            is_same_heading = self.table.headings[column][1] == self.table.headings[first][1]
            keys = {self.labels.taxa.key(cells[index]) for index in (first, last)}
            if has_counts and (is_same_heading or len(keys) > 1):
                raise self.grid.make_error(
                    row,
                    last,
                    "is a taxon of a second table beside the first. Move that table below the "
                    "first, or to its own worksheet.",
                    make_column_fix("it is not needed", Role.IGNORE, *self.columns[last:]),
                )

    def _is_text_group(self, column: int, values: list[str], terms: Term) -> bool:
        """Return whether `column` divides the rows into lists, as sample names do."""
        keys = self._forward_fill_column(column)
        if not keys or not keys[0] or len(set(keys)) < 2:
            return False
        if not all(values) and len(list(groupby(keys))) > len(set(keys)):
            return False  # Scattered remarks: a name that is written once heads one run of rows.
        has_samples = Role.SAMPLE in self.roles.values()
        if all(get_terms(key) & Term.NECTAR or key in _YES_NO for key in keys):
            return False
        repeat_count = self._count_repeated_taxa(keys)
        if terms & Term.NOTE or len(set(keys)) == len(keys):
            return repeat_count > 1 and len(set(keys)) < len(keys)
        describes_taxa = terms & (Term.PLANT | Term.METADATA | Term.NECTAR | Term.TAXON)
        if has_samples or (describes_taxa and not terms & (Term.SAMPLE | Term.PROVENANCE)):
            return repeat_count > 0
        is_list_of_blocks = min(Counter(keys).values()) > 1
        return repeat_count > 0 or column < self.taxon_column or all(values) or is_list_of_blocks

    def _is_numeric_group(self, column: int, candidates: list[int]) -> bool:
        """Return whether `column` has runs of equal numbers left of the taxa, like hive IDs."""
        heading = self.table.get_heading(column)
        if column > self.taxon_column or len(candidates) < 2 or is_generic(heading, Term.COUNT):
            return False
        keys = self._forward_fill_column(column)
        has_runs = any(first == second for first, second in pairwise(keys))
        return has_runs and all(keys) and self._count_repeated_taxa(keys) > 0

    def _forward_fill_column(self, column: int) -> list[str]:
        taxon_rows, key, keys = set(self.rows), "", []
        for row in self.table.body:
            is_title = self.grid.get_filled_columns(row) == [column]
            if row in taxon_rows or is_title:
                key = casefold_name(self.grid.rows[row][column]) or key
            if row in taxon_rows:
                keys.append(key)
        return keys

    def _list_block_titles(self) -> list[str]:
        """Return the last title above each taxon."""
        taxon_rows, title, titles = set(self.rows), "", []
        for row in self.table.body:
            text = self.grid.rows[row][self.taxon_column]
            first = self.grid.rows[row][self.grid.get_filled_columns(row)[0]]
            if row in taxon_rows:
                titles.append(title)
            elif LabelType.TITLE in (self.labels.classify(text), self.labels.classify(first)):
                title = " ".join(self.grid.rows[row])
        return titles

    def _count_repeated_taxa(self, keys: list[str]) -> int:
        """Count the names that occur under several `keys` within one sample or block."""
        samples = [
            self._forward_fill_column(c) for c, role in self.roles.items() if role is Role.SAMPLE
        ]
        samples.append(self._list_block_titles())
        keys_by_taxon = defaultdict(set)
        for key, taxon, *sample in zip(
            keys, self._get_values(self.taxon_column), *samples, strict=True
        ):
            keys_by_taxon[(casefold_name(taxon), *sample)].add(key)
        return sum(len(taxon_keys) > 1 for taxon_keys in keys_by_taxon.values())
