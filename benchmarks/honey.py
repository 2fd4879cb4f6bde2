"""Measure unknown detection, simulated honey samples and adaptation, on held-out grains.

python benchmarks/honey.py DATA [--seed N] [--repeats 3] [--samples 100]

Each repeat excludes eight taxa and a quarter of the other grains from training. No real honey is
involved: samples are drawn from those grains, perturbed, and audited with their true labels.
"""

import argparse
import csv
import json
import pickle
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import pollenlab
from perturbations import read_perturbed_image
from pollenlab.data.loader import load_dataset
from pollenlab.evaluation.intervals import compute_wilson_interval
from pollenlab.honey.rules.catalog import RuleCatalog
from pollenlab.honey.statistics.observations import AUDIT_SIZE, Observations
from pollenlab.honey.statistics.spectrum import CountSummary, compute_spectrum
from pollenlab.honey.taxonomy.table import TaxonTable
from pollenlab.honey.taxonomy.taxa_file import Taxon
from pollenlab.honey.verdicts.rule_evaluation import evaluate_rules
from pollenlab.io.image import read_image
from pollenlab.serving.classifiers.base import ClassifierOutput
from pollenlab.serving.embedding_store import compute_rank_in_class
from pollenlab.serving.predict import map_inference_batches

CONDITIONS = ("same preparation", "mild change", "re-stained")
SAMPLE_GRAIN_COUNT = 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--samples", type=int, default=100, help="for each repeat and thyme share")
    parser.add_argument("--workspace", type=Path, help="caches features and outputs between runs")
    arguments = parser.parse_args()
    dataset, results = (
        load_dataset(arguments.data.resolve()).deduplicate_grains(),
        defaultdict(list),
    )
    with tempfile.TemporaryDirectory() as temp_directory:
        for seed in range(arguments.seed, arguments.seed + arguments.repeats):
            lab = pollenlab.Lab(
                arguments.workspace or Path(temp_directory, "mlruns"), f"honey-{seed}"
            )
            cache_path = lab.workspace / f"outputs-{seed}.pickle"
            if not cache_path.exists():
                cache_path.write_bytes(
                    pickle.dumps(train_and_classify(lab, dataset, seed, Path(temp_directory)))
                )
            classes, labels, outputs, metrics = pickle.loads(cache_path.read_bytes())
            for name, value in metrics.items():
                results[name].append(value)
            simulate_samples(
                classes, labels, outputs, arguments.samples, np.random.default_rng(seed), results
            )
    summary = {
        name: round(float((np.median if "median" in name else np.mean)(values)), 4)
        for name, values in sorted(results.items())
    }
    values_by_repeat = {
        name: np.round(v, 3).tolist() for name, v in results.items() if len(v) == arguments.repeats
    }
    print(json.dumps({"mean": summary, "each repeat": values_by_repeat}, indent=1))


def write_manifest(path, rows):
    """Write (file, label) rows as a CSV, and return `path`."""
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("file", "label"), *rows])
    return path


def train_and_classify(lab, dataset, seed, temp_directory):
    """Return the classes, the held-out labels, the outputs by condition, and the metrics."""
    random, names = np.random.default_rng(seed), np.array([g.label for g in dataset.grains])
    serjania = random.choice([name for name in dataset.classes if "serjania" in name] or [""])
    is_unseen = np.isin(
        names, random.choice([n for n in dataset.classes if n != serjania], 8, False)
    )
    order = random.permutation(len(names))
    holdout_mask = is_unseen.copy()
    holdout_mask[order[compute_rank_in_class(names[order]) % 4 == 0]] = True
    train_rows = [
        (g.path, g.label)
        for g, is_held_out in zip(dataset.grains, holdout_mask, strict=True)
        if not is_held_out
    ]
    version = lab.train(write_manifest(temp_directory / "train.csv", train_rows)).version
    model, grains = (
        lab.model(version),
        [dataset.grains[row] for row in np.flatnonzero(holdout_mask)],
    )
    labels, is_unseen, outputs, metrics = names[holdout_mask], is_unseen[holdout_mask], {}, {}

    def classify_files(model, files):
        def classify_batch(batch):
            return [model.classifier.classify(list(map(read_image, batch)))]

        return ClassifierOutput.from_batches(
            list(map_inference_batches(model, classify_batch, files))
        )

    files = {
        c: [read_perturbed_image(g.path, c, [seed, int(g.id, 16)]) for g in grains]
        for c in CONDITIONS
    }
    for condition in CONDITIONS:
        output = outputs[condition] = classify_files(model, files[condition])
        is_unknown = output.inlier_scores < model.metadata.unknown_threshold
        metrics[f"unknown, {condition}: unseen classes"] = is_unknown[is_unseen].mean()
        metrics[f"unknown, {condition}: trained classes"] = is_unknown[~is_unseen].mean()

    adaptation_rows = np.flatnonzero(~is_unseen & (compute_rank_in_class(labels) < 2))
    for row in adaptation_rows:
        (temp_directory / f"{row}.jpg").write_bytes(files["re-stained"][row])
    start_time = time.perf_counter()
    manifest_path = write_manifest(
        temp_directory / "new.csv", [(f"{row}.jpg", labels[row]) for row in adaptation_rows]
    )
    adapted = lab.model(lab.adapt(manifest_path, version).version)
    metrics["adapt: seconds"] = time.perf_counter() - start_time
    test_rows = np.setdiff1d(np.flatnonzero(~is_unseen), adaptation_rows)
    for condition in ("same preparation", "re-stained"):
        adapted_output = classify_files(adapted, [files[condition][row] for row in test_rows])
        for stage, output in (
            ("before", outputs[condition].select_rows(test_rows)),
            ("after", adapted_output),
        ):
            predicted_labels = np.array(model.metadata.classes)[output.probabilities.argmax(axis=1)]
            metrics[f"adapt, {condition}: {stage}"] = np.mean(predicted_labels == labels[test_rows])
    return model.metadata.classes, labels, outputs, metrics


def simulate_samples(classes, labels, outputs, sample_count, random, results):
    """Append the scores of simulated samples to `results`.

    Five taxa take the role of thyme in rotation. All taxa are treated as nectariferous.
    """
    serjania = [name for name in classes if "serjania" in name][:1]
    target_taxa = [*serjania, *random.choice(sorted(set(classes) - set(serjania)), 4, False)]
    unseen_classes, builtin_catalog = sorted(set(labels) - set(classes)), RuleCatalog.load()
    rows_by_label = {name: np.flatnonzero(labels == name) for name in set(labels)}
    taxa = TaxonTable(Taxon(str(name), nectar="yes") for name in rows_by_label)
    for condition, output in outputs.items():
        for index in range(3 * sample_count):
            target_taxon, share = (
                target_taxa[index % len(target_taxa)],
                (0.09, 0.17, 0.36)[index // sample_count],
            )
            others = random.choice([name for name in classes if name != target_taxon], 20, False)
            unseen_fraction = random.uniform(0.1, 0.4)
            names = [target_taxon, *others, *unseen_classes]
            true_shares = np.concatenate(
                [
                    [share],
                    (1 - share - unseen_fraction) * random.dirichlet(np.full(len(others), 0.5)),
                    unseen_fraction * random.dirichlet(np.ones(len(unseen_classes))),
                ]
            )
            sampled_rows = [
                random.choice(rows_by_label[names[k]])
                for k in random.choice(len(names), SAMPLE_GRAIN_COUNT, p=true_shares)
            ]
            sample_output, audit_mask = (
                output.select_rows(np.array(sampled_rows)),
                np.arange(SAMPLE_GRAIN_COUNT) < AUDIT_SIZE,
            )
            rule = builtin_catalog.rules["greek-thyme"].model_copy(update={"taxon": target_taxon})
            rule_catalog = builtin_catalog.model_copy(update={"rules": {"thyme": rule}})
            for has_audit in (True, False):
                reviewed_labels = np.where(audit_mask & has_audit, labels[sampled_rows], "")
                observations = Observations(
                    taxa,
                    classes=classes,
                    probabilities=sample_output.probabilities,
                    margins=sample_output.inlier_scores,
                    domain_confidence=sample_output.domain_confidence,
                    reviewed_labels=reviewed_labels,
                    in_training_set=np.zeros(SAMPLE_GRAIN_COUNT, bool),
                )
                title = f"{condition}, {'audit' if has_audit else 'no audit'}: "
                metrics = score_sample(
                    CountSummary(observations),
                    rule_catalog,
                    dict(zip(names, true_shares, strict=True)),
                    share,
                )
                for name, values in metrics.items():
                    results[title + name] += values


def score_sample(summary, rule_catalog, true_shares, thyme_share):
    """Return lists of values by metric name: interval coverage, width, error and verdict."""
    [verdict], level = evaluate_rules(summary, rule_catalog, {}), f"thyme at {thyme_share:.0%}"
    rows = {row.taxon: row for row in compute_spectrum(summary, rule_catalog.least_grains)}
    trained_rows = [row for name, row in rows.items() if name in summary.observations.classes]
    common_taxa = [name for name in summary.observations.classes if true_shares.get(name, 0) > 0.03]

    def is_covered(row):
        return row.low <= true_shares.get(row.taxon, 0) <= row.high

    def compute_width_ratio(row):
        return (row.high - row.low) / np.ptp(
            compute_wilson_interval(row.count, summary.pollen_count)
        )

    def list_errors(field):
        return [abs(getattr(rows.get(name), field, 0) - true_shares[name]) for name in common_taxa]

    return {
        "flagged": [summary.observations.is_out_of_domain],
        "covered, taxa in the sample": [
            is_covered(row) for row in trained_rows if row.taxon in true_shares
        ],
        "covered, taxa above 3%": [name in rows and is_covered(rows[name]) for name in common_taxa],
        "covered, every row": list(map(is_covered, trained_rows)),
        "median width over Wilson's": list(map(compute_width_ratio, trained_rows)),
        "median width over Wilson's, above 3%": [
            compute_width_ratio(rows[n]) for n in common_taxa if n in rows
        ],
        "error of share": list_errors("share"),
        "error of estimate": list_errors("estimate"),
        f"{level} passes": [verdict.verdict == "pass"],
        f"{level} fails": [verdict.verdict == "fail"],
    }


if __name__ == "__main__":
    main()
