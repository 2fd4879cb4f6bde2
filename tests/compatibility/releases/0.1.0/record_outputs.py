"""Record in `outputs.json` the JSON keys and CSV columns of every command of release 0.1.0.

Run it after `make_fixture.py`, with the same Python. The commands run in order on the fixture.
"""

import json
import shlex
import shutil
import sys
import tarfile
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from make_fixture import KERNEL, RELEASE_DIRECTORY, ROOT, enter_empty_root, install_recipes

from pollenlab.cli.main import main as pollenlab

sys.path.append(str(RELEASE_DIRECTORY.parents[2]))

from helpers.output_schema import describe_output

SETTINGS = " ".join(f"--set {key}={value}" for key, value in KERNEL.items())
COMMANDS = {
    "recipes": "recipes",
    "dashboard": "dashboard",
    "inspect": "inspect inputs/reference-collection",
    "runs": "runs",
    "runs all": "runs --all",
    "jobs": "jobs",
    "jobs one": "jobs 1",
    "history": "history",
    "honey-set": "honey-set",
    "honey-set detach": "honey-set --detach",
    "predict": "predict inputs/grains --out out/labels.csv",
    "evaluate": "evaluate inputs/grains",
    "segment": "segment inputs/fields-1 --out out --boxes inputs/boxes.csv",
    "samples": "samples",
    "sample": "sample Apiary-reviewed",
    "sample manual": "sample Apiary-counted",
    "review": "review Apiary-unreviewed --out out",
    "review answers": "review Apiary-unreviewed --set 1=debris",
    "report draft": "report Apiary-changed --out out",
    "report stored": "report Apiary-reviewed --number 1 --out out",
    "honey counts": "honey --counts inputs/count.csv --sample Count-2 --out out",
    "report signed": "report Count-2 --sign Analyst --out out",
    "honey season": "honey --counts inputs/season-counts.csv",
    "honey fields": "honey inputs/fields-1 --sample Fields-2 --counts inputs/spot-count.csv",
    "honey crops": "honey inputs/grains --crops --sample Crops-1",
    "rules": "rules",
    "taxon": "taxon Newtaxon --nectar yes",
    "promote": "promote 8 --reason Testing",
    "rollback": "rollback",
    "train": f"train inputs/reference-collection {SETTINGS} --set seed=1",
    "search": "search inputs/reference-collection --trials 2 --keep 1 --range gamma=0.05..1:log "
    + SETTINGS,
    "ensemble": "ensemble 3 4 --voting soft",
    "adapt": "adapt inputs/new-preparation",
    "export": "export --out exported",
    "import": "import exports/adapted",
    "clean": "clean --keep 1",
}
INPUT_FILES = {
    "segment": {"inputs/boxes.csv": "file,label,x,y,w,h\nfields-1/field.jpg,oval,10,10,60,60\n"}
}
OUTPUT_DIRECTORIES = {"taxon": "mlruns/rules"}
# The tests of these commands call `assert_output_compatible`, so they are not replayed.
SLOW_COMMANDS = {
    "doctor": "doctor",
    "reproduce cretan": "reproduce cretan inputs/reference-collection --reduced --yes --out out "
    "--honey inputs/honey-set --set weights=none --project cretan",
    "reproduce 3d": "reproduce 3d inputs/study-stacks --reduced --folds 2 --out out --set size=48 "
    "--set epochs=1 --set repeats=1 --project wang",
    "demo": "demo --no-dashboard --workspace demo",
}
SLOW_COMMAND_TESTS = {
    "doctor": "trainers/test_fit.py",
    "reproduce cretan": "e2e/test_reproduce.py",
    "reproduce 3d": "trainers/test_slkp_olbp.py",
    "demo": "e2e/test_story.py",
}


def record_command(name, command):
    arguments = shlex.split(command)
    shutil.rmtree("out", ignore_errors=True)
    snapshot = {"name": name, "arguments": arguments}
    for path, text in INPUT_FILES.get(name, {}).items():
        snapshot["input_files"] = INPUT_FILES[name]
        Path(path).write_text(text, encoding="utf-8")
    result = CliRunner().invoke(pollenlab, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, (name, result.stderr)
    if name in SLOW_COMMANDS:
        snapshot["checked_in"] = SLOW_COMMAND_TESTS[name]
    if name in OUTPUT_DIRECTORIES:
        snapshot["output_directory"] = OUTPUT_DIRECTORIES[name]
    output_directory = snapshot.get("output_directory", "out")
    return snapshot | describe_output(json.loads(result.stdout), output_directory)


def main():
    from pollenlab.demo import confocal

    enter_empty_root()
    install_recipes("CRETAN_RECIPES")
    with tarfile.open(RELEASE_DIRECTORY / "fixture.tar.xz") as archive:
        archive.extractall(ROOT, filter="data")
    taxa = dict(list(confocal.TAXA.items())[2:])
    confocal.write_stacks(ROOT / "inputs/study-stacks", 1, slides=4, taxa=taxa)
    with mock.patch("pollenlab_dashboard.launch.launcher", return_value=None):
        snapshots = [record_command(*item) for item in (COMMANDS | SLOW_COMMANDS).items()]
    content = json.dumps(snapshots, indent=1) + "\n"
    (RELEASE_DIRECTORY / "outputs.json").write_text(content, encoding="utf-8")
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
