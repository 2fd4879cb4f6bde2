"""Classify, store, review and report on samples with a trained model.

The tests share one workspace, and each uses sample names of its own.
"""

import csv
import io
import shutil
from collections import Counter

import openpyxl
import pytest
from PIL import Image

from helpers.cli import cli, run_cli_json
from helpers.fields import draw_discs, simulate_camera
from helpers.records import EMPTY_BOX, add_sample, open_repository
from pollenlab import PollenlabError
from pollenlab.demo.synthetic_fields import write_sample_fields
from pollenlab.demo.synthetic_grains import SAMPLE_COUNTS
from pollenlab.honey.samples import inference_runs


@pytest.fixture
def lab(module_lab):
    return module_lab


@pytest.fixture
def crop_paths(sample):
    return sorted(sample.iterdir())


def test_honey_command_counts_the_predictions(lab, sample):
    result = run_cli_json("honey", sample, "--crops", "--workspace", lab.workspace)
    grains = lab.sample(result["sample"]).grains()
    predicted_labels = {call.file: call.label for call in lab.predict(sample).calls}
    assert {grain.file: grain.top for grain in grains} == predicted_labels
    counts = {row["taxon"]: row["count"] for row in result["taxa"]}
    assert counts == Counter(grain.call for grain in grains if grain.call != "unknown")
    assert result["grains"] == 100
    assert result["unknown"] == 100 - sum(counts.values())
    assert list(result["taxa"][0])[:5] == ["taxon", "count", "share", "low", "high"]
    assert {v["verdict"] for v in result["verdicts"]} == {"not-assessed", "inconclusive"}


def test_added_duplicates_are_counted_once(lab, crop_paths, tmp_path):
    lab.honey(crop_paths[:5], sample="Hive 7")
    Image.open(crop_paths[0]).save(tmp_path / "resaved.jpg", quality=92)
    result = lab.honey([*crop_paths[3:8], tmp_path / "resaved.jpg"], sample="hive_7")
    assert result.sample == "Hive 7"
    assert result.grains == 8
    assert len(result.duplicates) == 3


def test_directories_of_one_name_give_separate_samples(lab, crop_paths, tmp_path):
    for year, paths in (("2026", crop_paths[:5]), ("2027", crop_paths[3:10])):
        (tmp_path / year / "crops").mkdir(parents=True)
        for path in paths:
            shutil.copy(path, tmp_path / year / "crops")
    results = [lab.honey(tmp_path / year / "crops") for year in ("2026", "2027", "2026")]
    assert [(r.sample, r.grains) for r in results] == [("crops", 5), ("crops (2)", 7), ("crops", 5)]
    (tmp_path / "empty").mkdir()
    directories = [tmp_path / name for name in ("2026", "empty", "2027")]
    options = ("--crops", "--each", "--workspace", lab.workspace)
    output = run_cli_json("honey", *directories, *options, exit_code=2)
    assert [result["grains"] for result in output["samples"]] == [5, 7]
    assert len(output["failures"]) == 1


def test_review_changes_the_spectrum_and_survives_reclassification(lab, crop_paths):
    stored_sample = lab.sample(lab.honey(crop_paths[:8], sample="reviewed").sample)
    first, second = stored_sample.queue()[:2]
    result = stored_sample.review({first.number: "thyme", second.number: "Debris"})
    assert result.grains == 7
    assert result.not_pollen == 1
    assert {row.taxon: row.count for row in result.taxa}["thyme"] == 1
    with pytest.raises(PollenlabError, match="no grain 99"):
        stored_sample.review({first.number: "Erica", 99: "Erica"})
    assert stored_sample.reclassify_grains(lab.model(1)).version == 1
    assert stored_sample.grains()[first.number - 1].answer == "thyme"
    corrections = [(c.call, c.version) for c in stored_sample.corrections()]
    assert corrections == [(first.call, 2), (second.call, 2)]


@pytest.mark.parametrize("added_count", [0, 1])
def test_reclassification_includes_grains_added_meanwhile(
    lab, crop_paths, monkeypatch, added_count
):
    """The concurrent write would time out if inference ran inside a write transaction."""

    def write_then_predict(*args):
        monkeypatch.undo()
        lab.honey(crop_paths[2:4], sample=name)
        return inference_runs.predict_grains(*args)

    name = lab.honey(crop_paths[:2], sample=f"concurrent {added_count}").sample
    monkeypatch.setattr(inference_runs, "predict_grains", write_then_predict)
    if added_count:
        result = lab.honey(crop_paths[4], 1, sample=name)
    else:
        result = lab.sample(name).reclassify_grains(lab.model(1))
    assert result.version == 1
    assert result.grains == 4 + added_count


def test_audit_is_random_and_includes_added_images(lab, crop_paths):
    stored_sample = lab.sample(lab.honey(crop_paths[:60], sample="audited").sample)
    numbers = [grain.number for grain in stored_sample.audit()]
    assert sorted(numbers) != list(range(1, 51))
    assert stored_sample.review(dict.fromkeys(numbers[1:], "ok")).audit.grains == 0
    assert stored_sample.review({numbers[0]: "ok"}).audit.due == 0
    assert lab.honey(crop_paths[60:], sample="audited").audit.due > 5
    assert all(grain.number > 60 for grain in stored_sample.audit())


def test_repeated_upload_of_a_new_sample_is_idempotent(lab, crop_paths):
    uploads = [(f"{index}.png", path.read_bytes()) for index, path in enumerate(crop_paths[:3] * 2)]
    first, second = (lab.honey(uploads, sample="upload", new=True) for _ in range(2))
    assert second == first
    for other_paths in (crop_paths[:2], crop_paths[:4]):
        with pytest.raises(PollenlabError, match="There is a sample 'upload'"):
            lab.honey(other_paths, sample="upload", new=True)


def test_withdraw_option_removes_a_mark(tmp_path):
    add_sample(open_repository(tmp_path), "a").add_grain(1, EMPTY_BOX, "Citrus")
    result = run_cli_json("review", "a", "--withdraw", 5, "--workspace", tmp_path)
    assert result["grains"] == 4


def test_review_sheet_and_signing_on_the_command_line(tmp_path):
    add_sample(open_repository(tmp_path / "mlruns"), "a")
    cli("review", "a", "--limit", 3, "--out", "sheet", cwd=tmp_path)
    csv_path = tmp_path / "sheet" / "review.csv"
    csv_path.write_text(csv_path.read_text().replace(",\n", ",Erica\n", 2))
    assert run_cli_json("review", "a", "--answers", csv_path, cwd=tmp_path)["reviewed"] == 2
    output = run_cli_json("report", "a", "--sign", "Analyst", "--out", "out", cwd=tmp_path)
    file_names = [path.rpartition("/")[2] for path in output["files"]]
    assert file_names == [f"a-report-1.{suffix}" for suffix in ("html", "csv", "xlsx", "pdf")]


def test_report_is_self_contained_and_escapes_user_text(lab, crop_paths, page, tmp_path):
    name, taxon = "../<b>x</b>", "=1+1 <i>y</i>"
    lab.honey(crop_paths[:24], sample=name, details={"note": "{=A1} <script>z</script>"})
    lab.sample(name).review({1: taxon})
    html_path, csv_path, xlsx_path, _ = lab.sample(name).draft().write(tmp_path / "out")
    assert html_path.parent == tmp_path / "out"
    page.goto(html_path.as_uri())
    assert page.locator("h1").inner_text().endswith(name)
    assert page.locator("i, script").count() == 0
    assert page.get_by_text(taxon).count() >= 2
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") >= 12
    assert page.pdf().startswith(b"%PDF")
    assert f"'{taxon}" in [row[0] for row in csv.reader(io.StringIO(csv_path.read_text()))]
    cells = [cell for sheet in openpyxl.load_workbook(xlsx_path) for row in sheet for cell in row]
    assert taxon in [cell.value for cell in cells]
    assert "f" not in {cell.data_type for cell in cells}


def test_manual_count_is_compared_with_the_model_count(lab, sample, tmp_path):
    counts = SAMPLE_COUNTS | {"Pinus": 60, "Total": 160}
    (csv_path := tmp_path / "a.csv").write_text(
        "taxon,count\n" + "".join(f"{name.upper()},{count}\n" for name, count in counts.items())
    )
    [result] = lab.honey_counts(csv_path, sample=lab.honey(sample, sample="compared").sample)
    comparisons = {comparison.taxon: comparison for comparison in result.comparison}
    assert not comparisons["PINUS"].agree
    assert comparisons["SIMULATED PORED"].agree
    assert comparisons["SIMULATED PORED"].model > 0.1


def test_fields_give_their_spectrum_and_the_wrong_image_kind_is_refused(lab, sample, tmp_path):
    write_sample_fields(field_directory := tmp_path / "fields")
    shutil.copy(min(field_directory.iterdir()), field_directory / "copy.png")
    result = lab.honey(field_directory, fields=True)
    assert result.grains == 100
    assert result.not_pollen > 0
    rows = {row.taxon: row for row in result.taxa}
    # Of six 95% intervals from a two-block network under a new stain, one may miss.
    missed_taxa = [
        taxon
        for taxon, count in SAMPLE_COUNTS.items()
        if not rows[taxon].low <= count / 100 <= rows[taxon].high
    ]
    assert len(missed_taxa) <= 1
    assert sum(row.count for row in result.taxa if row.taxon not in SAMPLE_COUNTS) <= 8
    stored_sample = lab.sample("fields")
    debris = next(grain for grain in stored_sample.grains() if grain.call == "debris")
    assert stored_sample.review({debris.number: "Erica"}).grains == 101
    expected_samples = lab.samples()
    for images, as_fields in ((field_directory, False), (sample, True)):
        with pytest.raises(PollenlabError, match="crops of single grains") as error:
            lab.honey(images, fields=as_fields, sample="refused")
        assert error.value.parameter == "fields"
    assert lab.samples() == expected_samples


@pytest.mark.parametrize("name", ["retaken", None])
def test_retaken_field_adds_no_grain_to_stored_sample(lab, tmp_path, name):
    (directory := tmp_path / "growing").mkdir()
    discs = [(90, 80, 40), (250, 110, 45), (390, 70, 35), (150, 250, 45), (360, 260, 40)]
    image = draw_discs(discs, (480, 340))
    simulate_camera(image, blur=4).save(directory / "b.png")
    first = lab.honey(directory, fields=True, sample=name)
    assert f"{first.grains} of {first.grains} grains are out of focus" in first.focus_warning
    simulate_camera(image.crop((22, 11, 480, 340))).save(directory / "a.png")
    second = lab.honey(directory / "a.png" if name else directory, fields=True, sample=name)
    assert second.sample == first.sample
    assert second.grains == len(discs)
    assert second.overlaps == {str(directory / "a.png"): [str(directory / "b.png")]}
    html = lab.sample(first.sample).draft().files["html"].decode()
    assert "Many grains are out of focus" in html
    assert f"not counted</td><td>{second.repeated}<" in html
