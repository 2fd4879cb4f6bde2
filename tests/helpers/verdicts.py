"""Build manual counts and simulated predictions for the tests of verdicts."""

import numpy as np

from pollenlab.honey.assessment import assess_observations
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.taxonomy.table import TaxonTable

TAXA, RULE_CATALOG = TaxonTable.load(), RuleCatalog.load()
CLASSES = ("Erica", "Olea", "Salvia", "Thymbra", "Trifolium")


def assess_counts(counts, rules=(), *, rule_catalog=RULE_CATALOG, taxa=TAXA, **measurements):
    return assess_observations(
        Observations(taxa, manual_counts=counts), rule_catalog.select_rules(rules), measurements
    )


def load_rule_catalog(directory, text):
    (directory / "rules.toml").write_text(text, encoding="utf-8")
    return RuleCatalog.load(directory)


def shuffle_pairs(pair_counts):
    """Return the predicted and the true labels, in the seeded order of `build_observations`."""
    pairs = np.array([pair for pair, count in pair_counts.items() for _ in range(count)])
    return np.random.default_rng(1).permutation(pairs).T


def build_observations(pair_counts, audit=0, reviewed_pairs=(), domain_confidence=1.0):
    """Return observations from grain counts by (predicted label, true label).

    The first `audit` grains of a seeded order are reviewed, and so are all of `reviewed_pairs`.
    """
    predicted_labels, true_labels = shuffle_pairs(pair_counts)
    grain_count, is_unknown = len(true_labels), predicted_labels == "unknown"
    top_indices = np.searchsorted(CLASSES, np.where(is_unknown, "Erica", predicted_labels))
    is_targeted = [
        pair in reviewed_pairs for pair in zip(predicted_labels, true_labels, strict=True)
    ]
    return Observations(
        TAXA,
        classes=CLASSES,
        probabilities=0.995 * np.eye(len(CLASSES))[top_indices] + 0.001,
        margins=np.where(is_unknown, -1.0, 1.0),
        domain_confidence=np.full(grain_count, domain_confidence),
        reviewed_labels=np.where((np.arange(grain_count) < audit) | is_targeted, true_labels, ""),
        in_training_set=np.zeros(grain_count, bool),
    )
