"""Measure how many answers the review queue needs, and how often its verdict is wrong.

python benchmarks/review.py DATA OUTPUT [--seed N] [--models 2] [--samples 100] [--exact]

Each model is trained without eight taxa of DATA, on up to 20 grains of each other taxon. OUTPUT
keeps its predictions for the held-out grains. No real honey is involved: a sample is 500 of those
grains, and the simulated analyst answers with their true labels until the review is settled.
"""

import argparse
import itertools
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

import pollenlab
from honey import write_manifest
from pollenlab.data.loader import load_dataset
from pollenlab.honey.review.plan import plan_review
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.statistics.observations import Observations
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.honey.taxonomy.taxa_file import Taxon
from pollenlab.io import read_image
from pollenlab.serving import ClassifierOutput, map_inference_batches

RULE_CATALOG = RuleCatalog.load()
SAMPLE_GRAIN_COUNT = 500
OTHER_TAXON_COUNT = 20
UNSEEN_TAXON_COUNT = 8
MAX_TRAINING_GRAINS = 20
TARGET_ANSWER_COUNT = 60
MAX_BATCH_SIZE = 10
"""The most answers between two plans. Near a stop, the plan is renewed after every answer."""
LIMITS = {"ordinary": 0.18, "over-predicted": 0.45, "unseen look-alike": 0.18}
"""The limit in each scenario: that of thyme, or that of heather."""
FALSE_POSITIVE_RATIOS = {"over-predicted": 0.25, "unseen look-alike": 0.5}
"""Grains of another taxon that the model calls the claimed one, per grain of the claimed one."""


@dataclass(frozen=True)
class HeldOutGrains:
    """One model's classes, and the true label and the prediction of each held-out grain."""

    classes: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    margins: np.ndarray
    domain_confidence: np.ndarray


def predict_held_out_grains(data, workspace, seed):
    """Train the default recipe on a part of `data`, and classify the other grains."""
    dataset, random = load_dataset(data.resolve()).deduplicate_grains(), np.random.default_rng(seed)
    labels = np.array([grain.label for grain in dataset.grains])
    is_held_out = np.ones(len(labels), bool)
    for name in random.permutation(dataset.classes)[UNSEEN_TAXON_COUNT:]:
        rows = random.permutation(np.flatnonzero(labels == name))
        is_held_out[rows[: min(MAX_TRAINING_GRAINS, len(rows) * 3 // 4)]] = False
    paths = np.array([grain.path for grain in dataset.grains])
    lab = pollenlab.Lab(workspace, f"review-{seed}")
    with tempfile.TemporaryDirectory() as directory:
        rows = zip(paths[~is_held_out], labels[~is_held_out], strict=True)
        model = lab.model(lab.train(write_manifest(Path(directory, "train.csv"), rows)).version)
    batches = map_inference_batches(
        model, lambda batch: [model.classify(list(map(read_image, batch)))], [*paths[is_held_out]]
    )
    output = ClassifierOutput.from_batches(list(batches))
    return HeldOutGrains(
        np.array(model.metadata.classes),
        labels[is_held_out],
        output.probabilities,
        model.compute_margins(output.inlier_scores),
        output.domain_confidence,
    )


def draw_sample(grains, scenario, share, is_exact, random):
    """Return the claimed taxon, and the rows of a sample of a honey with `share` of it.

    If `is_exact`, the sample itself has that share. Otherwise it has sampling error.
    """
    predicted_labels = grains.classes[grains.probabilities.argmax(axis=1)]
    is_false_positive = (predicted_labels != grains.labels) & (grains.margins >= 0)
    is_unseen = ~np.isin(grains.labels, grains.classes)
    if scenario != "ordinary":
        is_false_positive &= is_unseen if scenario == "unseen look-alike" else ~is_unseen
    candidates = grains.classes if scenario == "ordinary" else predicted_labels[is_false_positive]
    # A genus would also count the species that the data labels separately.
    taxon = random.choice([name for name in candidates if not name.endswith("_sp")])
    false_share = FALSE_POSITIVE_RATIOS.get(scenario, 0) * share
    unseen_share = (1 - share - false_share) * random.uniform(0.1, 0.4)
    other_taxa = random.choice(np.setdiff1d(grains.classes, [taxon]), OTHER_TAXON_COUNT, False)
    weights = np.zeros(len(grains.labels))
    for names, total in (
        (other_taxa, 1 - share - false_share - unseen_share),
        (np.unique(grains.labels[is_unseen]), unseen_share),
    ):
        for name, fraction in zip(names, random.dirichlet(np.full(len(names), 0.5)), strict=True):
            weights[grains.labels == name] = total * fraction / (grains.labels == name).sum()
    is_confused = is_false_positive & (predicted_labels == taxon)
    weights[is_confused] += false_share / max(1, is_confused.sum())
    count = round(share * SAMPLE_GRAIN_COUNT)
    if not is_exact:
        count = random.binomial(SAMPLE_GRAIN_COUNT, share)
    rows = [
        *random.choice(np.flatnonzero(grains.labels == taxon), count),
        *random.choice(len(weights), SAMPLE_GRAIN_COUNT - count, p=weights / weights.sum()),
    ]
    return str(taxon), random.permutation(rows)


def review_sample(observations, true_labels, rule_catalog):
    """Answer the queue until it is settled. Return the first and last progress, and the count."""
    first_progress = None
    while True:
        plan = plan_review(observations, rule_catalog, {}, "claim")
        first_progress = first_progress or plan.progress
        if plan.progress.is_settled:
            return first_progress, plan.progress, int(observations.is_reviewed.sum())
        labels = observations.reviewed_labels.copy()
        rows = plan.order[: max(1, min(MAX_BATCH_SIZE, plan.progress.answers_needed // 3))]
        labels[rows] = true_labels[rows]
        observations = replace(observations, reviewed_labels=labels)


def simulate_review(grains, taxa, scenario, points, is_exact, random):
    """Return the result of one sample whose honey is `points` above the scenario's limit."""
    limit = LIMITS[scenario]
    taxon, rows = draw_sample(grains, scenario, limit + points / 100, is_exact, random)
    rule = RULE_CATALOG.rules["greek-thyme"]
    rule = rule.model_copy(update={"taxon": taxon, "at_least": round(100 * limit)})
    observations = Observations(
        taxa,
        classes=tuple(grains.classes.tolist()),
        probabilities=grains.probabilities[rows],
        margins=grains.margins[rows],
        domain_confidence=grains.domain_confidence[rows],
        reviewed_labels=np.zeros(len(rows), grains.labels.dtype),
        in_training_set=np.zeros(len(rows), bool),
    )
    rule_catalog = RULE_CATALOG.model_copy(update={"rules": {"claim": rule}})
    first, last, answer_count = review_sample(observations, grains.labels[rows], rule_catalog)
    complete_observations = replace(observations, reviewed_labels=grains.labels[rows])
    complete = plan_review(complete_observations, rule_catalog, {}, "claim").progress
    correct, wrong = ("pass", "fail") if points > 0 else ("fail", "pass")
    return {
        "scenario": scenario,
        "points": points,
        "answers": answer_count,
        "forecast": first.answers_needed,
        "correct": last.outcome == correct,
        "wrong": last.outcome == wrong,
        "wrong unreviewed": first.outcome == wrong,
        "correct complete": complete.outcome == correct,
        "wrong complete": complete.outcome == wrong,
    }


def summarize_results(results):
    """Return the quantiles of the answers and the rates, for each scenario and distance."""
    groups = pd.DataFrame(results).groupby(["scenario", "points"], sort=False)
    answers = groups["answers"]
    table = pd.DataFrame(
        {
            "first forecast": groups["forecast"].median(),
            "median": answers.median(),
            "90%": answers.quantile(0.9),
            "max": answers.max(),
            "within target": answers.agg(lambda counts: (counts <= TARGET_ANSWER_COUNT).mean()),
        }
    )
    return table.join(groups.mean().drop(columns=["answers", "forecast"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", type=int, default=2)
    parser.add_argument("--samples", type=int, default=100, help="for each model and row")
    parser.add_argument("--points", type=int, nargs="+", default=[-10, -3, -1, 1, 3, 10])
    parser.add_argument("--scenarios", nargs="+", choices=LIMITS, default=list(LIMITS))
    parser.add_argument("--exact", action="store_true", help="draw no sampling error")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    results = []
    for seed in range(arguments.seed, arguments.seed + arguments.models):
        if not (path := arguments.output / f"held-out-{seed}.npz").exists():
            workspace = arguments.output / "workspace"
            np.savez(path, **vars(predict_held_out_grains(arguments.data, workspace, seed)))
        grains, random = HeldOutGrains(**np.load(path)), np.random.default_rng(seed)
        taxa = TaxonTable(Taxon(name, nectar="yes") for name in np.unique(grains.labels).tolist())
        cases = itertools.product(arguments.scenarios, arguments.points, range(arguments.samples))
        results += [
            simulate_review(grains, taxa, scenario, points, arguments.exact, random)
            for scenario, points, _ in cases
        ]
    print(summarize_results(results).round(3).to_string())


if __name__ == "__main__":
    main()
