"""Read and edit the laboratory's honey rules and taxa."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from pollenlab.errors import PollenlabError
from pollenlab.honey import (
    NameMatch,
    Taxon,
    TaxonTable,
    add_taxa,
    match_typed_name,
    parse_nectar_status,
    parse_representation,
    read_custom_taxa,
    remove_names,
    rename_taxon,
    strip_separators,
)
from pollenlab.lab.context import LabContext
from pollenlab.system import get_user_name
from pollenlab.text import parse_class_name, validate_name

if TYPE_CHECKING:
    from pollenlab.honey import RuleCatalog

_MAX_NAME_LENGTH = 200


class TaxonomyService:
    """Operations on the workspace's rules and taxa, which all of its projects share."""

    def __init__(self, context: LabContext) -> None:
        self._context = context

    def load_rules(self) -> RuleCatalog:
        """Return the built-in rules, merged with the laboratory's."""
        from pollenlab.honey import RuleCatalog

        return RuleCatalog.load(self._context.rules_directory)

    def load_taxa(self) -> TaxonTable:
        """Return the built-in table of taxa, merged with the laboratory's."""
        return TaxonTable.load(self._context.rules_directory)

    def update_taxa(
        self,
        name: str | Sequence[str],
        nectar: str | None = None,
        *,
        group: str = "",
        synonyms: Sequence[str] = (),
        source: str = "",
        representation: str | None = None,
        distinct: bool = False,
    ) -> None:
        """Add or update entries in the laboratory's table of taxa. See `Lab.class_taxon`."""
        taxon_names = _to_list(name)
        if synonyms and len(taxon_names) > 1:
            raise PollenlabError(
                f"A synonym belongs to one taxon, but {len(taxon_names)} names were given.",
                parameter="synonyms",
            )
        synonym_names = tuple(
            strip_separators(validate_name(text, "synonym", _MAX_NAME_LENGTH))
            for text in _to_list(synonyms)
        )
        attribution = f"classed by {get_user_name()}, {datetime.now(UTC).date()}"
        entries = [
            Taxon(
                name=validate_name(taxon_name, "taxon", _MAX_NAME_LENGTH),
                synonyms=synonym_names,
                nectar=parse_nectar_status(nectar or "", taxon_name),
                group=group,
                verified=bool(source and nectar),
                source=f"{source or 'No source'} ({attribution})",
                representation=parse_representation(representation or "", taxon_name),
                representation_verified=bool(source and representation),
                distinct=distinct,
            )
            for taxon_name in taxon_names
        ]
        add_taxa(self._context.rules_directory, entries)

    def rename_taxon(self, name: str, new_name: str) -> None:
        """Show the taxon `name` as `new_name`. See `Lab.rename_taxon`."""
        name, new_name = (
            parse_class_name(validate_name(text, "taxon", _MAX_NAME_LENGTH))
            for text in (name, new_name)
        )
        attribution = f"{get_user_name()}, {datetime.now(UTC).date()}"
        rename_taxon(self._context.rules_directory, name, new_name, attribution)

    def find_matching_name(self, name: str, used_names: Collection[str]) -> NameMatch:
        """Return the existing taxon that the typed `name` means, preferring `used_names`."""
        return match_typed_name(self.load_taxa(), name, used_names)

    def remove_taxa(self, name: str | Sequence[str]) -> list[str]:
        """Remove taxa or synonyms from the laboratory's table, and return the removed names."""
        return remove_names(self._context.rules_directory, _to_list(name))

    def list_custom_taxa(self) -> list[Taxon]:
        """Return the rows of the laboratory's table of taxa, oldest first."""
        return read_custom_taxa(self._context.rules_directory)


def _to_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
