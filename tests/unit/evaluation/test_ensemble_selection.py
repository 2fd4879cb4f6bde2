"""Voting rules, and the selection of ensembles from stored predictions."""

import numpy as np
import pytest

from helpers.factories import create_predictions
from pollenlab.evaluation.ensemble_selection import generate_candidates
from pollenlab.serving.classifiers.ensemble import Vote


def test_votes_match_cretan_table_3():
    members = np.array([[[0.8, 0.2]], [[0.55, 0.45]], [[0.1, 0.9]]])
    soft, hard = (Vote((1, 1, 1), is_hard)(members)[0] for is_hard in (False, True))
    assert soft == pytest.approx([0.483, 0.517], abs=5e-4)
    assert soft.argmax() == 1
    assert hard.argmax() == 0
    assert hard.max() == pytest.approx(0.483, abs=5e-4)


def test_hard_vote_breaks_ties_by_mean_probability():
    members = np.array([[[0.5, 0.05, 0.45]], [[0.0, 0.54, 0.46]]])
    assert Vote((1, 1), True)(members)[0] == pytest.approx([0, 0.295, 0])


def test_four_members_give_the_22_ensembles_of_the_cretan_paper():
    tables = [create_predictions(0.8, seed, grain_count=30) for seed in range(4)]
    candidates = list(generate_candidates(tables, ["r", "i", "x", "ir"]))
    subsets = "all ir_i ir_i_r ir_r i_r x_ir x_ir_i x_ir_r x_i x_i_r x_r"
    assert sorted(candidate.name for candidate in candidates) == sorted(
        f"ens_{subset}_{voting}" for subset in subsets.split() for voting in ("soft", "hard")
    )
    for candidate in candidates:
        has_auc = "test_macro_auc" in candidate.predictions.compute_metrics()
        assert has_auc == candidate.name.endswith("soft")
    indices_by_name = {candidate.name: candidate.member_indices for candidate in candidates}
    assert indices_by_name["ens_x_r_soft"] == (0, 2)


@pytest.mark.parametrize("voting", ["weighted", "greedy"])
def test_fitted_weights_favor_accurate_members_and_ignore_test_rows(voting):
    tables = [
        create_predictions(accuracy, seed)
        for seed, accuracy in enumerate([0.2, 0.9, 0.2, 0.9, 0.2, 0.2])
    ]
    [candidate] = generate_candidates(tables, list("abcdef"), [voting])
    weights = dict(zip(candidate.member_indices, candidate.vote.weights, strict=True))
    assert weights.get(1, 0) + weights.get(3, 0) > 0.8 * sum(weights.values())
    for table in tables:
        table.probabilities[table.rows["side"] == "test"] = 0.2
    assert next(generate_candidates(tables, list("abcdef"), [voting])).vote == candidate.vote
