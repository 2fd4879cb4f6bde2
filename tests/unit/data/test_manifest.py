"""Directory layouts, file names and labels tables of datasets."""

import unicodedata

import openpyxl
import pytest

from helpers.factories import create_image, write_images
from pollenlab import Lab, PollenlabError
from pollenlab.data.manifest import read_manifest


def list_labels(data):
    return sorted(entry.label for entry in read_manifest(data).entries)


@pytest.mark.parametrize(
    "names",
    [
        ["Erica/a.jpg", "Erica/b.PNG", "Thymbra/a.tif"],
        ["download/set/Erica/a.jpg", "download/set/Erica/b.jpg", "download/set/Thymbra/a.bmp"],
        ["Erica/day 1/a.jpg", "Erica/day 2/a.jpg", "Thymbra/a.jpg"],
        ["train/Erica/a.jpg", "Test/Erica/b.jpg", "validation/Thymbra/a.jpg"],
        ["Erica_1.jpg", "Erica (12).jpg", "Thymbra_ (3).jpeg"],
        ["2.Erica/a.png", "2.Erica/b.png", "1.Thymbra/1.Thymbra/a.png"],
        [
            "CPD/Cropped Pollen Grains/Cropped Pollen Grains/2.Erica/a.png",
            "CPD/Cropped Pollen Grains/Cropped Pollen Grains/2.Erica/b.png",
            "CPD/Cropped Pollen Grains/Cropped Pollen Grains/1.Thymbra/a.png",
            "CPD/Original images/1.Thymbra/field.JPG",
        ],
    ],
)
def test_directory_layouts_give_the_same_labels(tmp_path, names):
    write_images(tmp_path, names)
    for directory in [tmp_path, *(path for path in tmp_path.rglob("*") if path.is_dir())]:
        for system_file in (".DS_Store", "._a.jpg", "Thumbs.db"):
            (directory / system_file).write_bytes(b"junk")
    assert list_labels(tmp_path) == ["Erica", "Erica", "Thymbra"]
    assert not read_manifest(tmp_path).skipped


def test_labels_are_unicode_normalized(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Θυμάρι")
    write_images(tmp_path, [f"train/{decomposed}/α.png", "test/Θυμάρι/β.png", "train/栗/一.png"])
    assert list_labels(tmp_path) == ["Θυμάρι", "Θυμάρι", "栗"]


def test_spellings_of_one_class_are_merged_and_reported(tmp_path):
    write_images(tmp_path, ["Zea mays_1.png", "Zea mays_2.png", "zea_mays_3.png"])
    assert list_labels(tmp_path) == ["Zea mays"] * 3
    assert read_manifest(tmp_path).notes == ["'zea_mays' is read as 'Zea mays'."]


def test_final_full_stop_and_full_width_letters_do_not_split_a_class(tmp_path):
    rows = [f"{n}.png,{name}" for n, name in enumerate(["Olea", "Olea", "Olea.", "Ｏｌｅａ"])]
    (tmp_path / "set.csv").write_text("\n".join(["file,label", *rows]), encoding="utf-8")
    assert list_labels(tmp_path / "set.csv") == ["Olea"] * 4


@pytest.mark.parametrize(
    "stem",
    [
        *("IMG_0001", "img-12", "DSC_0412", "_DSC_12", "DSCN_3", "Image 7", "Image (2)", "Snap-12"),
        *("IMG_20260114_093000", "20260114_093000", "PXL_20260114_1", "Bild_4", "Untitled-3"),
        *("Image001_1", "IMG0001 (2)", "WhatsApp Image 2026-01-14 at 09.30.00 (1)"),
    ],
)
def test_camera_file_name_is_not_a_taxon(tmp_path, stem):
    with pytest.raises(PollenlabError, match="have no labels"):
        read_manifest(write_images(tmp_path, [f"{stem}.png"]))
    manifest = read_manifest(write_images(tmp_path, ["Erica_1.png"]))
    assert [entry.label for entry in manifest.entries] == ["Erica"]
    assert [file.file for file in manifest.skipped] == [str(tmp_path / f"{stem}.png")]


@pytest.mark.parametrize("name", ["Imperata", "Snapdragon", "Field bean", "7", "A2", "Thymbra"])
def test_taxon_or_class_code_in_a_file_name_is_kept(tmp_path, name):
    assert list_labels(write_images(tmp_path, [f"{name}_12.png"])) == [name]


def test_class_directory_of_two_cameras_is_not_a_flat_dataset(tmp_path):
    assert (
        list_labels(write_images(tmp_path, ["Erica/IMG_1.png", "Erica/DSC_1.png"])) == ["Erica"] * 2
    )


CANONICAL_TABLE = "file,label,slide,um_per_px\nimg/a.png,Érica,1,0.25\nimg/b.png,NA,2,\n"


@pytest.mark.parametrize(
    "content",
    [
        CANONICAL_TABLE.encode(),
        CANONICAL_TABLE.encode("utf-8-sig"),
        CANONICAL_TABLE.encode("utf-16"),
        CANONICAL_TABLE.encode("cp1252"),
        CANONICAL_TABLE.replace("\n", "\r\n").encode(),
        CANONICAL_TABLE.replace("\n", "\r").encode(),
        CANONICAL_TABLE.replace(",", ";").replace("0.25", "0,25").encode(),
        CANONICAL_TABLE.replace(",", "\t").encode(),
        CANONICAL_TABLE.replace(",", " , ").encode(),
        CANONICAL_TABLE.replace("img/a.png", "IMG\\A.PNG").encode(),
        CANONICAL_TABLE.replace(
            "file,label,slide,um_per_px", "File Name,TAXON,Slide,µm per px"
        ).encode(),
        ("Reference set, 2026\n\n" + CANONICAL_TABLE.replace("\n", "\n,,,\n\n")).encode(),
    ],
)
def test_table_dialects_give_the_same_entries(tmp_path, content):
    write_images(tmp_path, ["img/a.png", "img/b.png"])
    (tmp_path / "Labels.csv").write_bytes(content)
    for data in (tmp_path, tmp_path / "Labels.csv"):
        rows = [(e.path, e.label, e.slide, e.um_per_px) for e in read_manifest(data).entries]
        assert rows == [
            (tmp_path / "img/a.png", "Érica", "1", 0.25),
            (tmp_path / "img/b.png", "NA", "2", None),
        ]


def test_cover_sheet_is_ignored(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in (["Title"], [], [None, "Label", "File", "Slide"], [None, "Erica", "a.png", 7]):
        sheet.append(row)
    workbook.save(tmp_path / "set.xlsx")
    [entry] = read_manifest(tmp_path / "set.xlsx").entries
    assert entry.path.name == "a.png"
    assert entry.label == "Erica"
    assert entry.slide == "7"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a.png,Erica\n", "no header row with the columns file and label"),
        ("file,label\n", "no rows"),
        ("file,label\na.png,\n", "row 2 has no label"),
        ("file,label,label\na.png,x,y\n", "2 columns named label"),
        ("file,label,um_per_px\na.png,x,0,25\n", "row 2 has more cells"),
        ("file,label,um_per_px\na.png,x,-1\n", "row 2: um_per_px is '-1'"),
    ],
)
def test_invalid_table_raises_with_its_cause(tmp_path, content, message):
    (tmp_path / "set.csv").write_text(content)
    with pytest.raises(PollenlabError, match=message):
        read_manifest(tmp_path / "set.csv")


def test_inspect_reports_skipped_files_and_duplicates(tmp_path):
    data = write_images(tmp_path / "data", [f"{c}/{n}.png" for c in "ab" for n in range(4)])
    (data / "a/broken.jpg").write_bytes(b"not an image")
    create_image(50).save(data / "a/other.webp")
    create_image(51).save(data / "unlabeled.png")
    create_image(0).save(data / "a/copy.bmp")
    create_image(1, (96, 80)).rotate(90, expand=True).save(data / "a/rotated.jpg", quality=95)
    inspection = Lab(tmp_path / "mlruns").inspect(data)
    assert inspection.n == 10
    assert inspection.classes == {"a": 6, "b": 4}
    assert {s.file for s in inspection.unreadable} == {
        str(data / name) for name in ("a/broken.jpg", "a/other.webp", "unlabeled.png")
    }
    assert inspection.duplicates == [
        [str(data / "a/0.png"), str(data / "a/copy.bmp")],
        [str(data / "a/1.png"), str(data / "a/rotated.jpg")],
    ]
    assert not (tmp_path / "mlruns").exists()


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "contains no images"),
        (["a/1.png", "a/2.png", "a/3.png"], "a single class, a"),
        (["a/1.png", "a/2.png", "a/3.png", "b/1.png"], r"Too few images.*b \(1\)"),
        (["one.png", "two.png"], "have no labels"),
        (["train/a/1.png", "b/1.png"], "mixes train, val or test directories"),
    ],
)
def test_untrainable_dataset_raises_before_creating_a_workspace(tmp_path, names, message):
    (tmp_path / "data").mkdir()
    with pytest.raises(PollenlabError, match=message):
        Lab(tmp_path / "mlruns").train(write_images(tmp_path / "data", names))
    assert not (tmp_path / "mlruns").exists()


def test_version_depends_on_content_and_not_on_file_names(tmp_path):
    def compute_version(directory, names):
        return Lab(tmp_path / "mlruns").inspect(write_images(tmp_path / directory, names)).version

    first = compute_version("one", ["a/1.png", "a/2.png", "b/1.png"])
    assert compute_version("two", ["a_9.bmp", "a_3.tif", "b_5.png"]) == first
    assert compute_version("three", ["a/1.png", "b/2.png", "b/1.png"]) != first


def test_merged_slide_cell_applies_to_each_row(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["file", "label", "slide"], ["a", "x", "s1"], ["b", "x"], ["c", "x", "NA"]):
        workbook.active.append(row)
    workbook.active.merge_cells("C2:C3")
    workbook.save(tmp_path / "set.xlsx")
    assert [entry.slide for entry in read_manifest(tmp_path / "set.xlsx").entries] == [
        "s1",
        "s1",
        None,
    ]


def test_subset_directory_with_one_class_is_not_a_wrapper(tmp_path):
    write_images(tmp_path, ["train/A/s1/1.png", "train/B/2.png", "test/A/s3/3.png"])
    assert list_labels(tmp_path) == ["A", "A", "B"]


def test_nested_flat_directory_is_detected(tmp_path):
    assert list_labels(write_images(tmp_path, ["inner/A_1.png", "inner/B_1.png"])) == ["A", "B"]


def test_prediction_table_is_refused_as_labels(tmp_path):
    write_images(tmp_path, ["A/1.png"])
    (tmp_path / "labels.csv").write_text("file,label,confidence,unknown\nA/1.png,B,0.9,false\n")
    with pytest.raises(PollenlabError, match="a model's predictions"):
        read_manifest(tmp_path)


def test_single_class_error_lists_skipped_files(tmp_path):
    write_images(tmp_path, ["A/1.png", "A/2.png", "A/3.png", "B/1.webp"])
    with pytest.raises(PollenlabError, match=r"single class.*1\.webp"):
        Lab(tmp_path / ".mlruns").train(tmp_path)
