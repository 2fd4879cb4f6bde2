"""Select and score ensembles from their members' stored predictions, without running a network."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from pollenlab.array_types import FloatArray, IntArray
from pollenlab.errors import PollenlabError
from pollenlab.evaluation.predictions import Predictions
from pollenlab.serving import Vote
from pollenlab.text import format_suggestion

VOTING_METHODS = ("soft", "hard", "weighted", "greedy")
MAX_SUBSET_MEMBER_COUNT = 5

_SUBSET_VOTING_METHODS = ("soft", "hard")
_PAPER_ORDER = ("x", "ir", "i", "r")  # The order of the backbones in the Cretan paper's names.
_GREEDY_ROUND_COUNT = 20
_EM_ITERATION_COUNT = 200
_MIN_MEMBER_WEIGHT = 0.01
_PROBABILITY_FLOOR = 1e-6


@dataclass(frozen=True)
class EnsembleCandidate:
    """An ensemble that has been scored but not registered.

    Attributes:
        name: Such as "ens_x_r_soft".
        member_indices: Indices into the tables that were given.
        vote: The voting rule, with a weight for each of `member_indices`.
        predictions: Its predictions for the rows that all tables share.
        soft_predictions: The same with a soft vote, which gives every class a probability.
    """

    name: str
    member_indices: tuple[int, ...]
    vote: Vote
    predictions: Predictions
    soft_predictions: Predictions


def generate_candidates(
    tables: Sequence[Predictions],
    abbreviations: Sequence[str],
    votings: Sequence[str] | None = None,
) -> Iterator[EnsembleCandidate]:
    """Yield every subset for soft and hard voting, and one fitted ensemble for each other method.

    Args:
        tables: The predictions of each member, with the same classes.
        abbreviations: Each member's unique letters in ensemble names.
        votings: Some of `VOTING_METHODS`. The default is soft and hard, or greedy for more than
            `MAX_SUBSET_MEMBER_COUNT` members.

    Raises:
        PollenlabError: A method is unknown, or there are too many members for all subsets.
    """
    member_count = len(tables)
    votings = _resolve_votings(votings, member_count)
    row_indices = np.stack([tables[0].find_row_indices(table) for table in tables])
    shared_rows = np.flatnonzero((row_indices >= 0).all(axis=0))
    shared_table = tables[0].select_rows(shared_rows)
    probabilities = np.stack(
        [
            table.probabilities[indices[shared_rows]]
            for table, indices in zip(tables, row_indices, strict=True)
        ]
    )

    def build_candidate(
        name: str, weights: Sequence[float], is_hard: bool = False
    ) -> EnsembleCandidate:
        indices = np.flatnonzero(weights).tolist()
        vote = Vote(tuple(float(weights[index]) for index in indices), is_hard)
        table = replace(
            shared_table, probabilities=vote(probabilities[indices]), has_probabilities=not is_hard
        )
        soft_table = replace(shared_table, probabilities=Vote(vote.weights)(probabilities[indices]))
        return EnsembleCandidate(f"ens_{name}", tuple(indices), vote, table, soft_table)

    for voting in votings:
        if voting == "weighted":
            weights = _fit_mixture_weights(*_select_validation_rows(shared_table, probabilities))
            yield build_candidate("all_weighted", weights.tolist())
        elif voting == "greedy":
            weights = _select_greedy_weights(*_select_validation_rows(shared_table, probabilities))
            yield build_candidate("greedy_soft", weights.tolist())
        else:
            for name, subset in _generate_subsets(abbreviations):
                mask = [float(index in subset) for index in range(member_count)]
                yield build_candidate(f"{name}_{voting}", mask, is_hard=voting == "hard")


def make_abbreviations_unique(abbreviations: Sequence[str], versions: Sequence[int]) -> list[str]:
    """Append the member's version to each abbreviation that occurs more than once."""
    counts = Counter(abbreviations)
    return [
        f"{abbreviation}{version}" if counts[abbreviation] > 1 else abbreviation
        for abbreviation, version in zip(abbreviations, versions, strict=True)
    ]


def _resolve_votings(votings: Sequence[str] | None, member_count: int) -> Sequence[str]:
    allows_subsets = member_count <= MAX_SUBSET_MEMBER_COUNT
    if not votings:
        return _SUBSET_VOTING_METHODS if allows_subsets else ("greedy",)
    if unknown := [voting for voting in votings if voting not in VOTING_METHODS]:
        suggestion = format_suggestion(unknown[0], VOTING_METHODS)
        raise PollenlabError(
            f"There is no voting '{unknown[0]}'. {suggestion}", parameter="votings"
        )
    if not allows_subsets and set(votings) & set(_SUBSET_VOTING_METHODS):
        raise PollenlabError(
            f"{member_count} members have too many subsets for soft or hard voting. Give at most "
            f"{MAX_SUBSET_MEMBER_COUNT} versions, or use greedy voting.",
            parameter="votings",
        )
    return list(dict.fromkeys(votings))


def _generate_subsets(abbreviations: Sequence[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yield the name and the member indices of each subset of two or more."""
    count = len(abbreviations)
    order = sorted(range(count), key=lambda index: _get_paper_rank(abbreviations[index]))
    for size in range(2, count + 1):
        for subset in combinations(order, size):
            name = "all" if size == count else "_".join(abbreviations[index] for index in subset)
            yield name, subset


def _get_paper_rank(abbreviation: str) -> int:
    letters = abbreviation.rstrip("0123456789")
    return _PAPER_ORDER.index(letters) if letters in _PAPER_ORDER else len(_PAPER_ORDER)


def _select_validation_rows(
    table: Predictions, probabilities: FloatArray
) -> tuple[FloatArray, IntArray, FloatArray]:
    """Return the members' probabilities, the labels, and weights that balance the conditions."""
    rows = np.flatnonzero(table.rows["side"] != "test")
    is_perturbed = table.is_perturbed[rows]
    row_weights = 0.5 / np.where(is_perturbed, is_perturbed.sum(), (~is_perturbed).sum())
    return probabilities[:, rows], table.labels[rows], row_weights


def _fit_mixture_weights(
    probabilities: FloatArray, labels: IntArray, row_weights: FloatArray
) -> FloatArray:
    """Return the maximum-likelihood member weights, by expectation-maximisation."""
    likelihoods = probabilities[:, np.arange(len(labels)), labels].astype(float)
    likelihoods += _PROBABILITY_FLOOR
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(_EM_ITERATION_COUNT):
        weights = weights * ((likelihoods / (weights @ likelihoods)) @ row_weights)
    return np.where(weights < _MIN_MEMBER_WEIGHT, 0, weights.round(4))


def _select_greedy_weights(
    probabilities: FloatArray, labels: IntArray, row_weights: FloatArray
) -> FloatArray:
    """Return member counts from forward selection with replacement, by accuracy then likelihood."""

    def score_counts(counts: FloatArray) -> tuple[float, float]:
        indices = np.flatnonzero(counts)
        mean = Vote(tuple(counts[indices]))(probabilities[indices])
        accuracy = (mean.argmax(axis=1) == labels) @ row_weights
        likelihoods = mean[np.arange(len(labels)), labels] + _PROBABILITY_FLOOR
        return round(float(accuracy), 9), round(float(np.log(likelihoods) @ row_weights), 5)

    increments = np.eye(len(probabilities))
    counts: FloatArray = max(increments, key=score_counts)
    for _ in range(_GREEDY_ROUND_COUNT):
        next_counts: FloatArray = max(counts + increments, key=score_counts)
        if score_counts(next_counts) <= score_counts(counts):
            break
        counts = next_counts
    return counts
