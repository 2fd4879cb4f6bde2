"""Compare one sample's spectrum with those of the laboratory's earlier samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pollenlab.errors import PollenlabError
from pollenlab.honey.samples.details import DetailKey
from pollenlab.honey.season.profiles import SampleProfile
from pollenlab.honey.season.spectra import Spectrum, TaxonNames
from pollenlab.honey.season.unusual_taxa import (
    MIN_REFERENCE_COUNT,
    GenusCount,
    UnusualTaxon,
    find_unusual_taxa,
)

MIN_REFERENCE_GRAINS = 100

_SIMILAR_SAMPLE_COUNT = 10
_GROUP_NOUNS = {DetailKey.ORIGIN: "origin", DetailKey.DECLARED_TYPE: "type"}


@dataclass(frozen=True, kw_only=True)
class SimilarSample:
    """Another sample, and how closely its spectrum matches.

    Attributes:
        sample: Its name.
        similarity: The sum over all genera of the smaller of the two shares, from 0 to 1.
        date: Its date of analysis, in ISO 8601 format.
        origin: Its declared origin, or "".
        declared_type: Its declared type, or "".
        largest_difference: The genus whose shares differ most.
    """

    sample: str
    similarity: float
    date: str
    origin: str
    declared_type: str
    largest_difference: str


@dataclass(frozen=True, kw_only=True)
class DeclarationCheck:
    """The comparison with the samples that share one declaration.

    Attributes:
        detail: "origin" or "declared_type".
        value: The declared text, or "" if the sample has none.
        references: The number of earlier samples with that declaration.
        is_assessed: Whether these are enough.
        unusual: The unusual taxa, most frequent first.
        unchecked: Taxa of the sample that too few reference counts could have named.
    """

    detail: str
    value: str
    references: int
    is_assessed: bool
    unusual: list[UnusualTaxon]
    unchecked: list[str]

    def describe_result(self) -> str:
        """Return the conclusion as one or two sentences."""
        noun = _GROUP_NOUNS[DetailKey(self.detail)]
        if not self.value:
            return f"The sample has no declared {noun}."
        group = f"earlier samples of the declared {noun} '{self.value}'"
        if not self.is_assessed:
            return (
                f"There are too few {group} to tell what is unusual: {self.references}, where "
                f"{MIN_REFERENCE_COUNT} with at least {MIN_REFERENCE_GRAINS} grains are needed."
            )
        names = ", ".join(row.taxon for row in self.unusual) or "no taxon"
        text = f"Unusual among {self.references} {group}: {names}."
        if self.unchecked:
            text += f" Not checked, as their models lack the taxon: {', '.join(self.unchecked)}."
        return text


@dataclass(frozen=True, kw_only=True)
class SampleComparison:
    """A sample beside the earlier samples. Shares are of all pollen, by genus.

    Attributes:
        sample: Its name.
        manual: Whether its manual count was compared.
        references: The earlier samples with enough grains, without archived ones and replicates.
        similar: The most similar of those, most similar first.
        checks: The comparison for its declared origin, and for its declared type.
    """

    sample: str
    manual: bool
    references: int
    similar: list[SimilarSample]
    checks: list[DeclarationCheck]

    def describe_references(self) -> str:
        """Return which count was compared, and with how many samples."""
        source = "manual count" if self.manual else "count from images"
        return (
            f"The {source}, compared by genus with the earlier samples of at least "
            f"{MIN_REFERENCE_GRAINS} grains: {self.references or 'there are none yet'}."
        )


def compare_sample(
    target: SampleProfile, profiles: Sequence[SampleProfile], names: TaxonNames, manual: bool | None
) -> SampleComparison:
    """Compare `target` with those of `profiles` that are not later.

    Args:
        target: The sample.
        profiles: All samples of the project.
        names: Resolves their taxa.
        manual: Whether to compare its manual count. None takes the signed count, or the larger.

    Raises:
        PollenlabError: If that count does not exist, has no pollen or awaits an audit.
    """
    manual = target.prefers_manual if manual is None else manual or target.model is None
    name = target.sample.name
    if not (count := _count_by_genus(target, manual, names)):
        if manual:
            raise PollenlabError(f"{name} has no manual count.")
        raise PollenlabError(
            f"{name} cannot be compared until the audit of the model's count is complete.",
            operation="review",
        )
    if not count.spectrum.counts:
        raise PollenlabError(f"{name} has no named pollen grains to compare.")
    replicate_group = target.get_detail_key(DetailKey.REPLICATE_GROUP)
    references = [
        reference
        for profile in profiles
        if profile is not target
        and not profile.sample.is_archived
        and not profile.is_later_than(target)
        and not (
            replicate_group and profile.get_detail_key(DetailKey.REPLICATE_GROUP) == replicate_group
        )
        and (reference := _count_by_genus(profile, profile.prefers_manual, names))
        and reference.spectrum.total >= MIN_REFERENCE_GRAINS
    ]
    return SampleComparison(
        sample=name,
        manual=manual,
        references=len(references),
        similar=_list_similar_samples(count.spectrum, references),
        checks=[_check_declaration(count, references, key, names) for key in _GROUP_NOUNS],
    )


def _count_by_genus(profile: SampleProfile, manual: bool, names: TaxonNames) -> GenusCount | None:
    if (spectrum := profile.manual_spectrum if manual else profile.model_spectrum) is None:
        return None
    spectrum, family_counts = names.merge_species(spectrum), Counter[str]()
    for genus, count in spectrum.counts.items():
        if family := names.get_family(genus):
            family_counts[family] += count
    classes = names.list_genera(profile.model.classes) if profile.model and not manual else None
    return GenusCount(profile, spectrum, classes, family_counts)


def _list_similar_samples(
    spectrum: Spectrum, references: Sequence[GenusCount]
) -> list[SimilarSample]:
    shares = {taxon: spectrum.get_share(taxon) for taxon in spectrum.counts}

    def compute_similarity(reference: GenusCount) -> float:
        return sum(min(share, reference.spectrum.get_share(t)) for t, share in shares.items())

    def describe_sample(reference: GenusCount) -> SimilarSample:
        other, details = reference.spectrum, reference.profile.details
        return SimilarSample(
            sample=reference.profile.sample.name,
            similarity=compute_similarity(reference),
            date=reference.profile.analysis_date,
            origin=details.get(DetailKey.ORIGIN, ""),
            declared_type=details.get(DetailKey.DECLARED_TYPE, ""),
            largest_difference=max(
                spectrum.counts | other.counts,
                key=lambda taxon: abs(spectrum.get_share(taxon) - other.get_share(taxon)),
            ),
        )

    nearest = sorted(references, key=compute_similarity, reverse=True)[:_SIMILAR_SAMPLE_COUNT]
    return list(map(describe_sample, nearest))


def _check_declaration(
    count: GenusCount, all_references: Sequence[GenusCount], key: DetailKey, names: TaxonNames
) -> DeclarationCheck:
    value = count.profile.get_detail_key(key)
    references = [r for r in all_references if value and r.profile.get_detail_key(key) == value]
    is_assessed = len(references) >= MIN_REFERENCE_COUNT
    unusual, unchecked = find_unusual_taxa(count, references, names) if is_assessed else ([], [])
    return DeclarationCheck(
        detail=key.value,
        value=count.profile.details.get(key, ""),
        references=len(references),
        is_assessed=is_assessed,
        unusual=unusual,
        unchecked=unchecked,
    )
