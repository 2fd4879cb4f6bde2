"""Pollen counts under common names, so that the counts of different samples can be compared."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache

from pollenlab.honey.statistics.spectrum import UNNAMED_LABELS
from pollenlab.honey.taxonomy.name_parser import is_family
from pollenlab.honey.taxonomy.table import TaxonTable


@dataclass(frozen=True)
class Spectrum:
    """The pollen of one count.

    Attributes:
        counts: Grains by taxon, without unknown grains.
        total: All pollen grains, unknown ones included.
    """

    counts: Counter[str]
    total: int

    @property
    def unknown_count(self) -> int:
        """The grains without a taxon."""
        return self.total - self.counts.total()

    def get_share(self, taxon: str) -> float:
        """Return the fraction of all pollen that is `taxon`."""
        return self.counts[taxon] / max(1, self.total)


class TaxonNames:
    """Gives all synonyms of a taxon one name, and finds its genus and family.

    Attributes:
        get_name: Returns a label's name, "" for unknown pollen, and None if it is not pollen.
        get_genus: Returns the name of a taxon's genus. A family and an unlisted name are unchanged.
        get_family: Returns the name of a taxon's family, or None if it has none or is one.
    """

    def __init__(self, taxa: TaxonTable) -> None:
        self._taxa = taxa
        self._names_by_key = {
            key: taxon.display_name or taxon.name for key, taxon in taxa.entries.items()
        }
        self.get_name = cache(self._resolve_name)
        self.get_genus = cache(self._resolve_genus)
        self.get_family = cache(self._resolve_family)

    def build_spectrum(self, label_counts: Mapping[str, int]) -> Spectrum:
        """Return the pollen among `label_counts`."""
        counts: Counter[str] = Counter()
        for label, count in label_counts.items():
            if count and (name := self.get_name(label)) is not None:
                counts[name] += count
        unknown_count = counts.pop("", 0)
        return Spectrum(counts, counts.total() + unknown_count)

    def merge_species(self, spectrum: Spectrum, classes: Collection[str] = ()) -> Spectrum:
        """Return `spectrum` by genus, because analysts and models name species differently.

        Args:
            spectrum: The counts by taxon.
            classes: A model's classes by genus. A genus that is not among them is merged into its
                family, if that is.
        """
        counts: Counter[str] = Counter()
        for name, count in spectrum.counts.items():
            genus, family = self.get_genus(name), self.get_family(name)
            counts[family if family and family in classes and genus not in classes else genus] += (
                count
            )
        return Spectrum(counts, spectrum.total)

    def list_genera(self, labels: Collection[str]) -> frozenset[str]:
        """Return the genus of each of `labels` that is a pollen taxon."""
        return frozenset(map(self.get_genus, filter(None, map(self.get_name, labels))))

    def _resolve_name(self, label: str) -> str | None:
        if self._taxa.status(label) == "not pollen":
            return None
        key = self._taxa.key(label)
        return "" if key in UNNAMED_LABELS else self._names_by_key.setdefault(key, label)

    def _resolve_genus(self, name: str) -> str:
        lineage = (taxon.name for taxon in reversed(self._taxa.get_lineage(name)))
        genus = next((ancestor for ancestor in lineage if not is_family(ancestor)), name)
        return self._taxa.get_display_name(genus)

    def _resolve_family(self, name: str) -> str | None:
        lineage = self._taxa.get_lineage(name)
        families = (taxon.display_name or taxon.name for taxon in lineage if is_family(taxon.name))
        return next((family for family in families if family != name), None)
