"""Make `fixture.tar.xz` and `expected.json` with release 0.1.0 (commit 0f087b0) on Python 3.13.

Run it with the Python of an environment that has that commit installed. All images are simulated.
The stored files contain absolute paths, so they are written under a neutral directory.
"""

import json
import os
import shutil
import sys
import tarfile
import time
from dataclasses import asdict
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from simulated_inputs import NEW_TAXON, RULES, TAXA, write_inputs

from pollenlab import Lab
from pollenlab.honey.filing import MISSED

RELEASE_DIRECTORY = Path(__file__).resolve().parent
ROOT = Path("/tmp/pollenlab-fixture")
BACKBONE = {"backbone": "mobilenet-v3", "weights": "none", "size": 32, "stages": "1", "copies": 1}
KERNEL = BACKBONE | {"colour_size": 32, "colour_stages": "1"}
DESCRIBED = {"size": 24, "k": 3, "filters": "2,2", "epochs": 2, "folds": 1, "refit": False}
SEARCH = {"settings": KERNEL, "ranges": {"gamma": "0.05..1:log"}, "keep": 1}


def install_recipes(attribute):
    """Register `tiny_recipes.<attribute>` through the entry point, after the built-in recipes."""
    metadata_directory = ROOT / "plugins" / "tiny_recipes-0.dist-info"
    metadata_directory.mkdir(parents=True)
    (metadata_directory / "METADATA").write_text("Name: tiny-recipes\nVersion: 0\n")
    entry_point = f"[pollenlab.recipes]\ntiny = tiny_recipes:{attribute}\n"
    (metadata_directory / "entry_points.txt").write_text(entry_point)
    sys.path.append(str(metadata_directory.parent))


def enter_empty_root():
    assert version("pollenlab") == "0.1.0"
    shutil.rmtree(ROOT, ignore_errors=True)
    ROOT.mkdir()
    os.chdir(ROOT)
    os.environ.update(USER="analyst", LOGNAME="analyst", POLLENLAB_USER="analyst")
    os.environ.update(POLLENLAB_CACHE=str(ROOT / "graphs"), POLLENLAB_JOB_LOCK=str(ROOT / "lock"))


def train_models(lab):
    """Return the version number of each model."""
    stacks, reference = ROOT / "inputs/training-stacks", ROOT / "inputs/reference-collection"
    versions = {
        "stack-kernel": lab.train(stacks, settings=BACKBONE, simulated=True).version,
        "described": lab.train(stacks, "slkp-olbp", DESCRIBED, simulated=True).version,
    }
    job = lab.start_job("train", data=reference, settings=KERNEL, simulated=True)
    while (job := lab.job(job.id)).active:
        time.sleep(1)
    assert job.state == "finished", job.error
    versions["kernel"] = job.result["version"]
    versions["network"] = lab.train(reference, "tiny").version
    versions["canvas-network"] = lab.train(reference, "tiny", {"view": "canvas"}).version
    for ensemble in lab.ensemble([versions["kernel"], versions["network"]], ["soft", "hard"]):
        versions[f"{ensemble.name.rpartition('_')[2]}-ensemble"] = ensemble.version
    versions["trial"] = lab.search(reference, 2, **SEARCH).best.version
    lab.promote(versions["kernel"], "First model")
    lab.promote(versions["soft-ensemble"], "Trying an ensemble")
    lab.rollback("The ensemble is slower")
    return versions


def review_sample(lab, name, fields):
    details, measurements = {"producer": "Simulated apiary"}, {"conductivity": 0.5}
    lab.honey(fields, fields=True, sample=name, details=details, measurements=measurements)
    sample = lab.sample(name)
    grains = [grain for grain in sample.grains() if grain.confidence]
    sample.review({grain.number: grain.top for grain in grains[1:]})
    sample.review({grains[0].number: TAXA[0], grains[1].number: "debris"})
    return sample


def add_samples(lab):
    (lab.workspace / "rules").mkdir()
    (lab.workspace / "rules" / "rules.toml").write_text(RULES, encoding="utf-8")
    for taxon in TAXA:
        lab.class_taxon(taxon, "yes", group=taxon, source="Simulated source")
    lab.class_taxon(NEW_TAXON, "no", synonyms=["three-sided"])

    reviewed = review_sample(lab, "Apiary-reviewed", "inputs/fields-1")
    reviewed.add_grain(next(iter(reviewed.fields())), (300, 200, 50, 50), TAXA[1])
    assert any(grain.call == MISSED for grain in reviewed.grains())
    reviewed.sign("Analyst")

    lab.honey_counts("inputs/count.csv", sample="Apiary-counted")
    lab.sample("Apiary-counted").sign("Analyst")
    lab.sample("Apiary-counted").describe(measurements={"conductivity": 0.4})
    lab.sample("Apiary-counted").sign("Analyst", reason="Conductivity added")

    changed = review_sample(lab, "Apiary-changed", "inputs/fields-2")
    changed.sign("Analyst")
    changed.review({changed.grains()[2].number: NEW_TAXON})

    lab.honey("inputs/fields-3", fields=True, sample="Apiary-unreviewed")


def describe_sample(sample):
    assessment, reports = sample.assess(), sample.reports()
    return {
        "grain_count": assessment.grains,
        "taxon_counts": {row.taxon: row.count for row in assessment.taxa},
        "details": assessment.details,
        "grains": [asdict(grain) for grain in sample.grains()],
        "corrections": [asdict(correction) for correction in sample.corrections()],
        "changed_since_signing": reports[-1].state != assessment.state if reports else None,
        "reports": [
            {
                "signature": asdict(report.signature),
                "superseded": report.superseded,
                "sha256": {kind: sha256(data).hexdigest() for kind, data in report.files.items()},
            }
            for report in reports
        ],
    }


def describe_model(lab, number):
    is_stack_model = lab.model(number).card.dimensions == 3
    inputs = "inputs/stacks" if is_stack_model else "inputs/grains"
    evaluation = lab.evaluate(inputs, number)
    return {
        "version": number,
        "kind": lab.model(number).classifier.kind,
        "inputs": inputs,
        "calls": [asdict(call) for call in lab.predict(inputs, number).calls],
        "accuracy": evaluation.accuracy,
    }


def describe_workspace(lab, versions):
    return {
        "models": {name: describe_model(lab, number) for name, number in versions.items()},
        "champion": lab.champion(),
        "runs": [asdict(run) for run in lab.runs(fold=False)],
        "history": [asdict(move) for move in lab.history()],
        "honey_set": asdict(lab.honey_set()),
        "study": {"name": lab.studies()[0], "trials": 2, "arguments": SEARCH},
        "jobs": [asdict(job) for job in lab.jobs()],
        "datasets": [asdict(record) for record in lab.datasets()],
        "upload_classes": lab.inspect(lab.datasets()[0].path).classes,
        "samples": {row.name: describe_sample(lab.sample(row.name)) for row in lab.samples()},
    }


def write_archive():
    def remove_owner(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    # The dictionary of preset 9 spans all models, so their copies of the code are stored once.
    with tarfile.open(RELEASE_DIRECTORY / "fixture.tar.xz", "w:xz", preset=9) as archive:
        for name in ("mlruns", "exports", "graphs", "inputs"):
            archive.add(name, filter=remove_owner)


def main():
    enter_empty_root()
    install_recipes("RECIPES")
    write_inputs(ROOT / "inputs")
    lab = Lab("mlruns")
    versions = train_models(lab)
    add_samples(lab)
    versions["adapted"] = lab.adapt("inputs/new-preparation", samples=["Apiary-reviewed"]).version
    lab.honey_set("inputs/honey-set")
    for name in ("soft-ensemble", "adapted"):
        lab.export(f"exports/{name}", versions[name])
    uploads = [(path.name, path.read_bytes()) for path in Path("inputs/grains").glob("*/*.png")]
    lab.upload_dataset("Uploaded", sorted(uploads)[:3], TAXA[0], "Upload-1")
    lab.upload_dataset("Uploaded", sorted(uploads)[3:], TAXA[1], "Upload-2")

    expected = json.dumps(describe_workspace(lab, versions), indent=1, default=str)
    (RELEASE_DIRECTORY / "expected.json").write_text(expected + "\n", encoding="utf-8")
    shutil.rmtree("inputs/training-stacks")
    write_archive()
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
