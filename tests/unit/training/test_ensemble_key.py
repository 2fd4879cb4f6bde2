"""The stored key of an ensemble. The expected keys are those in the 0.1.0 fixture workspace."""

import pytest

from pollenlab.training.ensembles import compute_ensemble_key


@pytest.mark.parametrize(
    ("name", "is_hard", "expected"),
    [
        ("ens_all_hard", True, "085718e3187a5ccca46755a37afa3fd5"),
        ("ens_all_soft", False, "98d4ea0c94975510b31d89f33557e82c"),
    ],
)
def test_key_matches_release_0_1_0(name, is_hard, expected):
    assert compute_ensemble_key(name, (3, 4), [1.0, 1.0], is_hard) == expected
