"""The manual's examples, run on small simulated inputs and with small networks."""

import csv
import os
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import click
import pytest
import xlsxwriter

from helpers.cli import cli, run_python
from helpers.factories import SMALL_FLAGS, SMALL_SETTINGS, SMALL_STACK_SETTINGS
from helpers.reference_slides import write_reference_slides
from helpers.servers import find_free_port, run_server, wait_until
from pollenlab.cli.main import main
from pollenlab.demo.confocal import SIMULATED_TAXA, write_stacks
from pollenlab.demo.synthetic_fields import write_sample_fields
from pollenlab.demo.synthetic_grains import SAMPLE_COUNTS
from pollenlab.tracking.runs import ADAPTED_RECIPE

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: page
    for page in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*/*.md"))]
}
# These take minutes or never end, and have tests of their own. Here they are only parsed.
SLOW_COMMAND = re.compile(
    r"^(demo|dashboard|doctor|reproduce|detector train)"
    r"|finetune|cretan|slkp-olbp|(backbone|encoder)="
)
EXECUTED_PAGES = {
    *("first-model.md", "first-honey-report.md"),
    *("README.md", "train.md", "search.md", "build-ensembles.md", "promote-and-roll-back.md"),
    *("segment-fields.md", "train-on-stacks.md", "free-space.md", "test-honey.md", "adapt.md"),
    *("review-and-sign.md", "export-and-serve.md", "count-sheets.md", "customize-rules.md"),
    *("train-a-detector.md", "build-a-library.md", "quantify-and-compare.md"),
    "correct-a-mistake.md",
}


def read_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def read_commands(page, program="pollenlab"):
    """Return the arguments of each call of `program` in the `sh` blocks of `page`."""
    script = "".join(read_blocks(page, "sh")).replace("\\\n", " ")
    lines = (line.removeprefix("python3 run.py ") for line in script.splitlines())
    commands = (shlex.split(line, comments=True) for line in lines)
    return [words[1:] for words in commands if words[:1] == [program]]


def read_fast_commands(page):
    return [words for words in read_commands(page) if not SLOW_COMMAND.search(" ".join(words))]


def run_commands(commands, cwd):
    """Run each command with small settings, and return what each one printed."""
    outputs = []
    for words in commands:
        flags = []
        if words[0] in ("train", "search", "library"):
            settings = SMALL_STACK_SETTINGS if "my-stacks/" in words else SMALL_SETTINGS
            flags += [f"--set={key}={value}" for key, value in settings.items()]
        if words[0] == "search":
            flags.append("--trials=2")
        outputs.append(cli(*words, *flags, cwd=cwd).stdout)
    return outputs


def read_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def read_labels(path):
    return {Path(row["file"]).stem: row["label"] for row in read_rows(path)}


@pytest.fixture(scope="module")
def inputs(reference, sample, tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs")
    shutil.copytree(reference, root / "my-grains")
    shutil.copytree(sample, root / "crops-17")
    (root / "new-grains").mkdir()
    for taxon in SAMPLE_COUNTS:
        shutil.copy(min((reference / taxon).iterdir()), root / "new-grains" / f"{taxon}.png")
    shutil.copy(root / "new-grains" / "simulated spiny.png", root / "grain.png")
    write_sample_fields(root / "slide-17")
    first, *_, last = sorted(root.glob("slide-17/*"))
    for name, field in (("may", first), ("june", last)):
        (root / "season" / name).mkdir(parents=True)
        shutil.copy(field, root / "season" / name)
    write_stacks(root / "my-stacks", per_slide=1)
    (root / "new-stacks").mkdir()
    for directory in (root, root / "new-stacks"):
        shutil.copy(
            min((root / "my-stacks" / min(SIMULATED_TAXA)).iterdir()), directory / "grain.tif"
        )
    (root / "settings.yaml").write_text("ridge: 0.01\n")
    with xlsxwriter.Workbook(root / "count-17.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([("taxon", "count"), ("Thymbra", 150), ("Erica", 350)]):
            sheet.write_row(index, 0, row)
    shutil.copy(root / "count-17.xlsx", root / "count.xlsx")
    return root


@pytest.fixture
def cwd(inputs, lab, tmp_path):
    """The files that the manual names, beside a workspace with a champion."""
    return shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)


def test_all_commands_parse():
    examples = [words for page in PAGES for words in read_commands(page)]
    assert len(examples) > 40
    for name, *words in examples:
        command = main.commands[name]
        if isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context(name, words)


def test_all_pages_with_fast_commands_are_executed():
    # The commands of the team's stack need a server, and are run in test_team.py.
    assert set(filter(read_fast_commands, PAGES)) - {"deploy-for-a-team.md"} == EXECUTED_PAGES


@pytest.mark.parametrize("name", PAGES)
def test_links_resolve(name):
    page = PAGES[name]
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_generated_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs" / "generate_reference.py"))
    for name, expected in generator["render_pages"]().items():
        assert PAGES[name].read_text("utf-8") == expected, "Run docs/generate_reference.py"


def test_promotion_commands(cwd, lab):
    initial_count = len(lab.history())
    cli("promote", 2, "--reason", "Initial champion", cwd=cwd)
    _, _, _, history, _ = run_commands(read_commands("promote-and-roll-back.md"), cwd)
    assert "Knows our stain" in history
    assert lab.champion() == lab.best()
    assert len(lab.history()) >= initial_count + 2


def test_detector_commands(detector_lab, inputs, tmp_path):
    (tmp_path / "slide-17").mkdir()
    shutil.copy(min(inputs.glob("slide-17/*")), tmp_path / "slide-17")
    *_, evaluation, _, _, history = run_commands(
        read_fast_commands("train-a-detector.md"), tmp_path
    )
    assert "100.0%" in evaluation
    assert "Knows our debris" in history
    assert detector_lab.detector_service.load_detector(tmp_path / "our-detector").name


def test_library_command(empty_lab, tmp_path):
    write_reference_slides(tmp_path / "reference-slides")
    [output] = run_commands(read_fast_commands("build-a-library.md"), tmp_path)
    assert "Slides were read from the start of the file names: S0, S1." in output
    assert empty_lab.runs()[0].version == 1


def test_tutorial_commands(cwd, lab):
    # These directories stand in for the ones that the demo generates.
    (cwd / "my-grains").rename(cwd / "grains")
    (cwd / "slide-17").rename(cwd / "hive-1")
    *_, prediction = run_commands(read_fast_commands("first-model.md"), cwd)
    assert prediction.count("simulated spiny") >= 2
    run_commands(read_fast_commands("first-honey-report.md"), cwd)
    assert (cwd / "reports" / "hive-1-report-1.html").exists()


def test_readme_commands(cwd, lab):
    run_commands(read_fast_commands("README.md"), cwd)
    assert read_labels(cwd / "predictions.csv") == {taxon: taxon for taxon in SAMPLE_COUNTS}
    assert len(lab.sample("slide-17").grains()) >= sum(SAMPLE_COUNTS.values())
    assert list(cwd.glob("reports/*.html"))


def test_training_commands(cwd, lab):
    examples = [words for words in read_fast_commands("train.md") if words[0] != "jobs"]
    *_, recipe_listing = run_commands(examples, cwd)
    settings = {run.version: run.settings for run in lab.runs()}
    assert settings[3]["seed"] == "1"
    assert settings[3]["colour"] == "False"
    assert settings[4]["ridge"] == "0.01"
    assert "colour_stages" in recipe_listing


def test_search_commands(cwd, lab):
    run_commands(read_fast_commands("search.md"), cwd)
    run_commands(read_fast_commands("build-ensembles.md"), cwd)
    [study] = lab.studies()
    assert len(lab.search_service.get_study(study).trials) == 2
    names = [run.name for run in lab.runs(fold=False)]
    assert len([name for name in names if name.endswith("_hard")]) == 11
    assert {"ens_all_soft", "ens_all_weighted", "ens_greedy_soft"} <= set(names)


def test_fields_commands(cwd, lab):
    run_commands(read_fast_commands("segment-fields.md"), cwd)
    assert len(read_rows(cwd / "slide-17-grains" / "grains.csv")) == sum(SAMPLE_COUNTS.values())
    assert lab.sample("slide-17-grains").assess().grains == sum(SAMPLE_COUNTS.values())


def test_stacks_commands(cwd, lab):
    inspection, _, prediction = run_commands(read_fast_commands("train-on-stacks.md"), cwd)
    assert [taxon for taxon in SIMULATED_TAXA if taxon not in inspection] == []
    assert {run.version: run.recipe for run in lab.runs()}[3] == "stack"
    assert min(SIMULATED_TAXA) in prediction


def test_workspace_commands(cwd, lab):
    dry_run, *removals = read_fast_commands("free-space.md")
    run_commands([dry_run], cwd)
    assert sorted(run.version for run in lab.runs()) == [1, 2]
    run_commands(removals, cwd)
    assert [run.version for run in lab.runs()] == [2]


def test_honey_commands(cwd, lab):
    pages = ("test-honey.md", "review-and-sign.md", "adapt.md")
    examples = [words for page in pages for words in read_fast_commands(page)]
    index = next(index for index, words in enumerate(examples) if "--answers" in words)
    run_commands(examples[:index], cwd)
    sheet = cwd / "audit" / "review.csv"
    header, *rows = sheet.read_text("utf-8-sig").splitlines()
    sheet.write_text("\n".join([header, *(row + "ok" for row in rows)]))
    run_commands(examples[index:], cwd)
    assert sum(bool(grain.answer) for grain in lab.sample("slide-17").grains()) == 50
    assert len(lab.sample("slide-17").reports()) == 1
    assert ADAPTED_RECIPE in [run.recipe for run in lab.runs()]
    run_commands(read_fast_commands("correct-a-mistake.md"), cwd)
    assert not any(grain.answer for grain in lab.sample("Hive 9").grains())


def test_season_commands(cwd, lab):
    lab.honey_counts(cwd / "count-17.xlsx")
    outputs = run_commands(read_fast_commands("quantify-and-compare.md"), cwd)
    assert "Maurizio class: II" in outputs[0]


def test_count_sheet_commands(cwd, lab):
    preview, *others = read_fast_commands("count-sheets.md")
    assert "Erica" in run_commands([preview], cwd)[0]
    assert lab.samples() == []
    run_commands(others, cwd)
    assert lab.sample("count").assess().grains == 500


def test_rules_commands(cwd, lab):
    outputs = run_commands(read_fast_commands("customize-rules.md"), cwd)
    assert "polish-robinia" in outputs[2]
    assert lab.sample("count-17").assess().rule_sets == ["standard"]
    assert [row.name for row in lab.taxonomy_service.list_custom_taxa()] == ["Ziziphus", "Cissus"]


def test_serving_examples(cwd):
    export, import_ = read_commands("export-and-serve.md")
    cli(*export, cwd=cwd)
    cli(*read_commands("export-and-serve.md", "python")[0], program=[sys.executable], cwd=cwd)
    assert read_labels(cwd / "labels.csv") == {taxon: taxon for taxon in SAMPLE_COUNTS}
    cli(*import_, cwd=cwd)
    [serve], port = read_commands("export-and-serve.md", "mlflow"), find_free_port()
    http_example, pyfunc_example = read_blocks("export-and-serve.md", "python")
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    command = [sys.executable, "-m", "mlflow", *serve, "--port", port]
    with run_server(command, port, cwd=cwd, env=os.environ | path):
        assert "simulated spiny" in run_python(http_example.replace("5001", str(port)), cwd)
    assert "simulated spiny" in run_python(pyfunc_example, cwd)


def test_python_api_example(cwd, lab):
    [example] = read_blocks("python-api.md", "python")
    output = run_python(example.replace('{"seed": 1}', str(SMALL_SETTINGS)), cwd)
    assert "simulated spiny.png simulated spiny" in output
    assert len(lab.sample("crops-17").reports()) == 1


def test_descriptor_example(cwd):
    [example] = read_blocks("slkp-olbp.md", "python")
    assert run_python(f"{example}print(maps.key_points.shape[1])", cwd) == "3\n"


def test_job_examples(cwd, lab):
    example = read_blocks("train.md", "python")[0]
    run_python(f"import pollenlab\nlab = pollenlab.Lab()\n{example}", cwd)
    wait_until(lambda: lab.job(1).state == "cancelled")
    examples = [words for words in read_commands("train.md") if words[0] == "jobs"]
    for output in run_commands(examples, cwd):
        assert "cancelled" in output


def test_recipe_plugin_example(cwd, lab, monkeypatch):
    [code], [entry_point] = (
        read_blocks("add-a-recipe.md", "python"),
        read_blocks("add-a-recipe.md", "toml"),
    )
    distribution = cwd / "plugin" / "my_recipes-1.dist-info"
    distribution.mkdir(parents=True)
    distribution.with_name("my_recipes.py").write_text(code)
    (distribution / "METADATA").write_text("Name: my-recipes\nVersion: 1\n")
    (distribution / "entry_points.txt").write_text(
        entry_point.replace("project.entry-points.", "").replace('"', "")
    )
    with monkeypatch.context() as patch:
        patch.syspath_prepend(distribution.parent)
        cli("train", "my-grains", "--recipe", "grey", *SMALL_FLAGS, cwd=cwd)
    assert [run.settings["colour"] for run in lab.runs() if run.recipe == "grey"] == ["False"]
