"""`honey --counts` and `honey --each`, through the command line and `Lab`."""

import shutil

import pytest

from helpers.cli import cli, run_cli_json
from pollenlab import Lab, PollenlabError

HIVES = "Hive,taxon,count\nA,thyme,20\nA,Erica,380\nB,thyme,200\nB,Erica,200\n"
TRAVERSES = "taxon,count,,\nThymbra,90,10,10\nErica,260,250,250\n"


def get_thyme_verdict(result):
    return next(v["verdict"] for v in result["verdicts"] if v["rule"] == "greek-thyme")


def test_single_count_needs_no_model(tmp_path):
    (tmp_path / "one.csv").write_text("taxon,count\nthyme,150\nErica,350\n")
    result = run_cli_json("honey", "--counts", "one.csv", cwd=tmp_path)
    assert (result["sample"], result["grains"], result["unknown"]) == ("one", 500, 0)
    assert result["taxa"][1]["share"] == 0.3
    assert get_thyme_verdict(result) == "pass"
    assert result["sheet"]["tables"][0]["columns"] == [
        {"column": "A", "heading": "taxon", "role": "taxon"},
        {"column": "B", "heading": "count", "role": "count"},
    ]


def test_each_sample_of_a_sheet_gets_its_own_verdict(tmp_path):
    (tmp_path / "hives.csv").write_text(HIVES)
    results = run_cli_json("honey", "--counts", "hives.csv", cwd=tmp_path)["samples"]
    assert {r["sample"]: get_thyme_verdict(r) for r in results} == {"A": "fail", "B": "pass"}
    assert [row.name for row in Lab(tmp_path / "mlruns").samples()] == ["B", "A"]


def test_long_sheet_reports_progress(tmp_path):
    rows = "".join(f"H{number},150,350\n" for number in range(51))
    (tmp_path / "season.csv").write_text(f"Sample,Thymbra,Erica\n{rows}")
    result = cli("honey", "--counts", "season.csv", cwd=tmp_path)
    assert "Assessed 50 of 51 samples." in result.stderr


def test_preview_shows_the_layout_and_stores_nothing(tmp_path):
    (tmp_path / "hives.csv").write_text(HIVES)
    output = cli("honey", "--counts", "hives.csv", "--preview", cwd=tmp_path).stdout
    assert "A 'Hive': sample, B 'taxon': taxon, C 'count': count" in output
    assert Lab(tmp_path / "mlruns").samples() == []


def test_refusal_gives_the_options_that_resolve_it(tmp_path):
    (tmp_path / "count.csv").write_text(TRAVERSES)
    command, options = ["honey", "--counts", "count.csv"], "--column B:D=count --groups parts"
    message = cli(*command, exit_code=2, cwd=tmp_path).stderr
    assert "cell C2" in message
    assert f"add {options}." in message
    result = run_cli_json(*command, *options.split(), cwd=tmp_path)
    assert (result["grains"], get_thyme_verdict(result)) == (870, "fail")


def test_python_refusal_gives_the_arguments_that_resolve_it(tmp_path):
    lab, table = Lab(tmp_path), ("count.csv", TRAVERSES.encode())
    with pytest.raises(PollenlabError, match=r"columns=\{'B:D': 'count'\}, groups='parts'"):
        lab.honey_counts(table)
    [result] = lab.honey_counts(
        lab.read_count_sheet(table, columns={"B:D": "count"}, groups="parts")
    )
    assert result.grains == 870


def test_sheet_is_stored_atomically(tmp_path):
    lab = Lab(tmp_path)
    with pytest.raises(PollenlabError, match="1 to 200 characters"):
        lab.honey_counts(("hives.csv", HIVES.replace("B,", f"{'B' * 201},").encode()))
    assert lab.samples() == []


def test_second_count_of_a_sample_needs_replace(tmp_path):
    lab = Lab(tmp_path)
    lab.honey_counts(("a.csv", b"taxon,count\nErica,5"), sample="Z")
    with pytest.raises(PollenlabError, match="manual count") as error:
        lab.honey_counts(("a.csv", b"taxon,count\nErica,6"), sample="Z")
    assert error.value.parameter == "replace"


def test_each_keeps_samples_apart_despite_a_stray_image(lab, sample, tmp_path):
    images, season = sorted(sample.iterdir()), tmp_path / "season"
    for directory, files in (("a", images[:3]), ("b", images[3:5]), (".", images[5:6])):
        (season / directory).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copy(file, season / directory)
    result = run_cli_json("honey", season, "--each", "--crops", "--workspace", lab.workspace)
    assert {entry["sample"]: entry["grains"] for entry in result["samples"]} == {"a": 3, "b": 2}
    assert result["stray_images"] == [str(season / images[5].name)]
