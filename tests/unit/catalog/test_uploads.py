"""Uploading datasets, rejecting invalid archives, and correcting labels."""

import csv
import stat
import zipfile

import pytest
from PIL import Image

from helpers.encoders import (
    encode_image,
    encode_zip,
)
from helpers.factories import create_image
from pollenlab import Lab, PollenlabError
from pollenlab.catalog.summary import compute_file_fingerprint
from pollenlab.catalog.uploads import expand_zip_uploads, find_unused_path
from pollenlab.data.loader import load_dataset

TABLE = (
    "file;Collector;label;slide;Notes\n"
    "1.png;Ελένη;Erica;s1;\n"
    '2.png;Jan;Erica;s1;"torn; =check"\n'
    "3.png;;Thymus;s2;007\n"
)


def encode_png(seed):
    return encode_image(create_image(seed))


def create_zip(members, compression=zipfile.ZIP_DEFLATED):
    return "grains.zip", encode_zip(members, compression)


def create_files(*seeds):
    return [(f"{seed}.png", encode_png(seed)) for seed in seeds]


def get_labels(record):
    return {grain.path.name: grain.label for grain in load_dataset(record.path).grains}


def get_training_counts(record):
    return load_dataset(record.path).deduplicate_grains().count_classes()


def read_columns(record, *headings):
    with (record.path / "labels.csv").open(encoding="utf-8-sig", newline="") as stream:
        return [tuple(row[heading] for heading in headings) for row in csv.DictReader(stream)]


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "mlruns")


@pytest.fixture
def record_with_duplicate(lab):
    files = [*create_files(1, 2), ("copy.png", encode_png(1))]
    return lab.upload_dataset("set", files, "Erica")


def test_relabeling_keeps_duplicated_grain_in_training(lab, record_with_duplicate):
    lab.dataset_service.relabel_grain(
        "set", next(record_with_duplicate.path.rglob("1.png")), "Thymus"
    )
    assert get_training_counts(record_with_duplicate) == {"Erica": 1, "Thymus": 1}


def test_exclusion_removes_duplicated_grain_from_training(lab, record_with_duplicate):
    lab.dataset_service.relabel_grain(
        "set", next(record_with_duplicate.path.rglob("copy.png")), None
    )
    assert get_labels(record_with_duplicate) == {"2.png": "Erica"}


def test_relabeling_resolves_conflict_between_exact_duplicates(lab, record_with_duplicate):
    lab.upload_dataset("set", [("other.png", encode_png(1))], "Cistus", append=True)
    lab.dataset_service.relabel_grain(
        "set", next(record_with_duplicate.path.rglob("1.png")), "Erica"
    )
    assert get_training_counts(record_with_duplicate) == {"Erica": 2}


def test_exclusion_includes_rotated_duplicate(lab):
    rotated = encode_image(create_image(1).transpose(Image.Transpose.ROTATE_90))
    record = lab.upload_dataset("set", [*create_files(1, 2), ("rotated.png", rotated)], "Erica")
    lab.dataset_service.relabel_grain("set", next(record.path.rglob("1.png")), None)
    assert get_labels(record) == {"2.png": "Erica"}


def test_exclusion_is_idempotent(lab, record_with_duplicate):
    for _ in range(2):
        lab.dataset_service.relabel_grain(
            "set", next(record_with_duplicate.path.rglob("2.png")), None
        )
    assert get_labels(record_with_duplicate) == {"1.png": "Erica", "copy.png": "Erica"}


def test_last_grain_cannot_be_excluded(lab):
    record = lab.upload_dataset("set", create_files(1), "Erica")
    with pytest.raises(PollenlabError, match="last grain"):
        lab.dataset_service.relabel_grain("set", next(record.path.rglob("1.png")), None)


@pytest.mark.parametrize("prefix", ["", "wrapper/"])
def test_corrections_and_additions_keep_other_columns(lab, prefix):
    members = [*create_files(1, 2, 3), ("labels.csv", TABLE)]
    record = lab.upload_dataset(
        "set", [create_zip({prefix + name: content for name, content in members})]
    )
    lab.dataset_service.relabel_grain("set", f"{prefix}1.png", "Cistus")
    addition = [*create_files(4), ("labels.csv", b"file,label,Stain\n4.png,Erica,fuchsin\n")]
    lab.upload_dataset("set", addition, append=True)
    assert read_columns(record, "label", "slide", "Collector", "Notes", "Stain") == [
        ("Cistus", "s1", "Ελένη", "", ""),
        ("Erica", "s1", "Jan", "torn; =check", ""),
        ("Thymus", "s2", "", "007", ""),
        ("Erica", "", "", "", "fuchsin"),
    ]


def test_uploaded_table_is_kept_unchanged(lab):
    record = lab.upload_dataset("set", [*create_files(1, 2, 3), ("labels.csv", TABLE.encode())])
    for file in ("1.png", "2.png"):
        lab.dataset_service.relabel_grain("set", file, None)
    assert (record.path / "labels.original.csv").read_bytes() == TABLE.encode()


def test_upload_under_existing_name_is_refused(lab):
    record = lab.upload_dataset("set", create_files(1), "Erica")
    with pytest.raises(PollenlabError, match="'set' already"):
        lab.upload_dataset("SET", create_files(2), "Erica")
    assert get_labels(record) == {"1.png": "Erica"}


def test_append_to_missing_dataset_is_refused(lab):
    with pytest.raises(PollenlabError, match="no dataset 'set'"):
        lab.upload_dataset("set", create_files(1), "Erica", append=True)


def test_repeated_upload_is_stored_once(lab):
    for seed, append in ((1, False), (1, False), (2, True), (2, True)):
        record = lab.upload_dataset("set", create_files(seed), "Erica", append=append)
    assert read_columns(record, "label") == [("Erica",), ("Erica",)]


def test_repeated_upload_restores_grain_that_was_excluded(lab):
    record = lab.upload_dataset("set", create_files(1, 2), "Erica")
    lab.dataset_service.relabel_grain("set", next(record.path.rglob("1.png")), None)
    lab.upload_dataset("set", create_files(1, 2), "Erica", append=True)
    assert get_training_counts(record) == {"Erica": 2}


def test_stale_record_does_not_remove_new_dataset_of_same_name(lab):
    stale_record = lab.upload_dataset("set", create_files(1), "Erica")
    lab.dataset_service.remove_dataset(stale_record)
    new_record = lab.upload_dataset("set", create_files(2), "Erica")
    lab.dataset_service.remove_dataset(stale_record)
    assert lab.datasets() == [new_record]


def test_camera_file_names_do_not_become_a_taxon(lab):
    files = [(f"IMG_000{seed}.png", encode_png(seed)) for seed in (1, 2)]
    with pytest.raises(PollenlabError, match="label"):
        lab.upload_dataset("set", files)


@pytest.mark.parametrize("name", ["NUL", "aux.png", "Com1.tif"])
def test_windows_device_names_are_not_used(tmp_path, name):
    assert find_unused_path(tmp_path, name).name == f"_{name}"


def test_names_with_path_and_markup_characters_stay_text(lab, tmp_path):
    name, taxon = "../../<b>x</b>", '=1+1 ../**"Erica", sp.**'
    archive = create_zip({"set/a/1.png": encode_png(1), "set\\b\\1.png": encode_png(2)})
    lab.upload_dataset(name, [archive])
    file_names = "../../up.png", "C:\\up.png", "x" * 300 + ".png"
    files = [(file_name, encode_png(seed)) for seed, file_name in enumerate(file_names, start=3)]
    record = lab.upload_dataset(name, files, taxon, "slide 7", append=True)
    inspection = lab.dataset_service.load_summary(name).inspection
    assert inspection.classes == {"a": 1, "b": 1, taxon: 3}
    assert inspection.slides == {"slide 7": 3}
    assert all(file.is_relative_to(record.path) for file in tmp_path.rglob("*.png"))
    assert record.path.parent.name == "files"


def test_corrections_change_the_fingerprint_and_delete_no_file(lab):
    record = lab.upload_dataset("set", create_files(1, 2, 3), "Erica")
    fingerprint = compute_file_fingerprint(record)
    first, second, _ = lab.dataset_service.load_summary("set").select_grains("Erica")
    lab.dataset_service.relabel_grain("set", first.path, "Thymus")
    lab.dataset_service.relabel_grain("set", second.path, None)
    assert get_labels(record) == {"1.png": "Thymus", "3.png": "Erica"}
    assert second.path.exists()
    assert compute_file_fingerprint(record) != fingerprint


PNG = encode_png(1)


@pytest.mark.parametrize(
    ("upload", "message"),
    [
        (create_zip({"a/1.png": PNG, "../out.png": PNG}), "outside the archive"),
        (create_zip({"a\\..\\..\\out.png": PNG}), "outside the archive"),
        (create_zip({"/out.png": PNG}), "outside the archive"),
        (create_zip({"C:out.png": PNG}), "outside the archive"),
        (create_zip({"labels.csv": "file,label\n../../x.png,a\n"}), "files outside it"),
        (create_zip({"a": b"", "a/1.png": PNG}), "the same path"),
        (create_zip({"a/1.png": PNG}, zipfile.ZIP_BZIP2), "unsupported compression"),
        (create_zip({"a/1.png": bytes(200_000)}), "over the limit"),
        (create_zip({f"a/{n}.png": b"" for n in range(11)}), "over the limit"),
        (create_zip({"a/" * 16 + "1.png": PNG}), "limit of 16 levels"),
        (create_zip({"train/a/1.png": PNG, "test/a/2.png": PNG}), "cannot be edited"),
        (create_zip({"notes.txt": "no grains"}), "grains.zip contains no images"),
        (("grains.zip", encode_zip({"a/1.png": PNG})[:-40]), "damaged"),
        (("grain.png", PNG), "have no labels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_upload_changes_no_file(lab, tmp_path, monkeypatch, upload, message):
    monkeypatch.setattr("pollenlab.io.archive.MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr("pollenlab.io.archive.MAX_FILE_COUNT", 10)
    lab.upload_dataset("set", create_files(9), "Erica")
    paths_before = sorted(tmp_path.rglob("*"))
    with pytest.raises(PollenlabError, match=message):
        lab.upload_dataset("set", [upload], append=True)
    assert sorted(tmp_path.rglob("*")) == paths_before


def test_symbolic_link_in_zip_is_ignored(lab):
    link = zipfile.ZipInfo("a/2.png")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    record = lab.upload_dataset("set", [create_zip({"a/1.png": PNG, link: "../../x.png"})])
    assert [file.name for file in (record.path / "a").iterdir()] == ["1.png"]


def test_zip_is_expanded_to_its_members_in_natural_order():
    members = {"s/10.png": encode_png(2), "s/2.png": PNG, "s/3.heic": b"?", "s/notes.txt": "a note"}
    files = expand_zip_uploads([create_zip(members), ("a.png", encode_png(3))])
    assert [name for name, _ in files] == ["a.png", "s/2.png", "s/3.heic", "s/10.png"]
    assert dict(files)["s/2.png"] == PNG


def test_zip_without_images_is_refused_by_its_name():
    with pytest.raises(PollenlabError, match=r"^grains\.zip contains no images"):
        expand_zip_uploads([create_zip({"notes.txt": "a note"})])
