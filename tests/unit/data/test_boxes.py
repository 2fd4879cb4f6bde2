"""Loading datasets of box annotations: crops, slides, fields and errors."""

import json

import numpy as np
import pytest

from helpers.factories import create_image, write_images
from pollenlab import PollenlabError
from pollenlab.data.annotations import read_annotations
from pollenlab.data.duplicates import hash_pixels
from pollenlab.data.inspection import inspect_dataset
from pollenlab.data.loader import load_dataset
from pollenlab.data.split import SplitAssignments, split_dataset
from pollenlab.io.image import read_image

SIZE = (400, 200)
BOXES = [("Thymbra", 40, 20, 60, 50), ("Erica", 200, 100, 80, 40)]
FIELDS = ["Lam.T.capX400wF(1029)(0)A.JPG", "b.png", "c.png"]
HEADER = "Class,x,y,w,h,file,resolution_x,resolution_y\n"


def write_fields(directory):
    directory.mkdir(parents=True, exist_ok=True)
    for seed, name in enumerate(FIELDS):
        create_image(seed, SIZE).save(directory / name, "PNG")


def write_cpd1(root, header=HEADER, scale=1, separator=","):
    write_fields(root / "Fields")
    rows = [
        (f"{n}.{label}", *(scale * v for v in box), name, *(scale * extent for extent in SIZE))
        for name in FIELDS
        for n, (label, *box) in enumerate(BOXES, start=1)
    ]
    text = header + "".join(",".join(map(str, row)) + "\r\n" for row in rows)
    (root / "boxes.csv").write_text(text.replace(",", separator))
    return root / "boxes.csv"


def write_coco(root):
    write_fields(root / "images")
    (root / "annotations").mkdir()
    annotations = [
        {"image_id": image, "category_id": class_index + 5, "bbox": box}
        for image in range(3)
        for class_index, (_, *box) in enumerate(BOXES)
    ]
    document = {
        "images": [
            {"id": n, "file_name": f"C:\\scans\\{name}", "width": 400, "height": 200}
            for n, name in enumerate(FIELDS)
        ],
        "categories": [{"id": n + 5, "name": label} for n, (label, *_) in enumerate(BOXES)],
        "annotations": annotations,
    }
    (file := root / "annotations" / "instances.json").write_text(json.dumps(document))
    return file


def write_yolo(root, images="images/train", labels="labels/train", outline=False):
    write_fields(root / images)
    (root / labels).mkdir(parents=True, exist_ok=True)
    lines = []
    for class_index, (_, x, y, w, h) in enumerate(BOXES):
        points = [(x, y), (x + w, y), (x, y + h)] if outline else [(x + w / 2, y + h / 2), (w, h)]
        lines.append(" ".join(map(str, [class_index, *np.divide(points, SIZE).ravel()])))
    for name in FIELDS:
        (root / labels / name).with_suffix(".txt").write_text("\n".join(lines) + "\n")
    if images == labels:
        (root / "classes.txt").write_text("Thymbra\nErica\n")
        return root
    (root / "data.yaml").write_text("names:\n  0: Thymbra\n  1: Erica\n")
    return root / "data.yaml"


FORMATS = {
    "CPD-1": write_cpd1,
    "no header": lambda root: write_cpd1(root, header=""),
    "no header, semicolons": lambda root: write_cpd1(root, header="", separator=";"),
    "drawn at twice the size": lambda root: write_cpd1(root, scale=2),
    "COCO": write_coco,
    "YOLO": write_yolo,
    "YOLO outlines": lambda root: write_yolo(root, "train/images", "train/labels", outline=True),
    "YOLO in one directory": lambda root: write_yolo(root, ".", "."),
}


@pytest.mark.parametrize("format_name", FORMATS)
def test_formats_give_the_same_grains_by_file_and_by_directory(tmp_path, format_name):
    file = FORMATS[format_name](tmp_path)
    corners = [
        annotation.box.get_corners(SIZE) for annotation in read_annotations(file).annotations
    ]
    assert np.allclose(corners, [(40, 20, 100, 70), (200, 100, 280, 140)] * 3)
    for data in (file, tmp_path):
        dataset = load_dataset(data)
        assert dataset.count_classes() == {"Erica": 3, "Thymbra": 3}
        assert len(set(dataset.group_indices)) == 3
        assert dataset.skipped == ()
        first = next(g for g in dataset.grains if (g.path.name, g.label) == ("b.png", "Thymbra"))
        assert (
            first.read_image().tobytes() == create_image(1, SIZE).crop((35, 15, 105, 75)).tobytes()
        )


def test_field_is_decoded_once(tmp_path, monkeypatch):
    decoded_paths = []

    def read_and_record(path, **options):
        decoded_paths.append(path)
        return read_image(path, **options)

    monkeypatch.setattr("pollenlab.data.loader.read_image", read_and_record)
    dataset = load_dataset(write_cpd1(tmp_path))
    for field in decoded_paths:
        field.unlink()
    assert len(decoded_paths) == 3
    assert len([grain.read_image() for grain in dataset.deduplicate_grains().grains]) == 6


def test_explicit_subset_and_slide_are_preserved(tmp_path):
    assert {grain.subset for grain in load_dataset(write_yolo(tmp_path / "yolo")).grains} == {
        "train"
    }
    write_fields(tmp_path)
    rows = [f"{name},Erica,9,9,50,50,S1" for name in FIELDS]
    (table := tmp_path / "labels.csv").write_text("\n".join(["file,label,x,y,w,h,slide", *rows]))
    assert {grain.slide for grain in load_dataset(table).grains} == {"S1"}


def test_boxes_without_slide_column_are_grouped_by_field(tmp_path):
    dataset = load_dataset(write_cpd1(tmp_path)).deduplicate_grains()
    split = split_dataset(dataset, SplitAssignments())
    assert not dataset.has_slides
    assert inspect_dataset(dataset, split, None).slides == {}
    assert "No slides are given" in split.notes[0]
    field_subsets = {
        (grain.path, subset) for grain, subset in zip(dataset.grains, split.subsets, strict=True)
    }
    assert len(field_subsets) == len(FIELDS)


def test_boxes_with_slide_column_report_their_slides(tmp_path):
    write_fields(tmp_path)
    rows = [f"{name},Erica,9,9,50,50,S{number // 2}" for number, name in enumerate(FIELDS)]
    (table := tmp_path / "boxes.csv").write_text("\n".join(["file,label,x,y,w,h,slide", *rows]))
    dataset = load_dataset(table)
    assert dataset.has_slides
    assert inspect_dataset(dataset, None, None).slides == {"S0": 2, "S1": 1}
    assert dataset.group_indices.tolist() == [0, 0, 1]


def test_redrawn_boxes_keep_the_stored_subset_of_their_field(tmp_path):
    dataset = load_dataset(write_cpd1(tmp_path)).deduplicate_grains()
    keys = [f"field {hash_pixels(create_image(seed, SIZE))[:12]}" for seed in range(3)]
    stored = dict(zip(keys, ("test", "train", "val"), strict=True))
    split = split_dataset(dataset, SplitAssignments(subsets_by_group_key=stored))
    assert split.subsets.tolist() == [stored[grain.field_id] for grain in dataset.grains]


def test_cpd1_crops_take_precedence_over_box_file(tmp_path):
    write_cpd1(tmp_path)
    write_images(tmp_path / "Cropped Pollen Grains", ["1.Olea/a.png", "2.Vitis/a.png"])
    assert load_dataset(tmp_path).classes == ("Olea", "Vitis")


def test_labeled_segmentation_table_refers_to_crops(tmp_path):
    write_images(tmp_path, ["f_1.png", "g_1.png"])
    rows = ["file,field,x,y,w,h,label", "f_1.png,f.jpg,900,9,40,40,a", "g_1.png,g.jpg,9,9,9,9,b"]
    (table := tmp_path / "grains.csv").write_text("\n".join(rows))
    assert [(g.size, g.field_id) for g in load_dataset(table).grains] == [
        ((48, 40), "f.jpg"),
        ((48, 40), "g.jpg"),
    ]


def test_invalid_boxes_are_skipped_with_reasons(tmp_path):
    table = write_cpd1(tmp_path)
    rows = ["a,398,0,50,50,b.png,400,200", "a,9,9,50,50,b.png,200,400", "a,9,9,50,50,missing.png,,"]
    table.write_text(table.read_text() + "\n".join(rows))
    reasons = [file.reason for file in load_dataset(table).skipped]
    for reason, expected in zip(
        reasons, ("398, 0", "another aspect ratio", "no such file"), strict=True
    ):
        assert expected in reason


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.csv", HEADER + "a,one,1,9,9,b.png,400,200", "row 2: x is 'one'"),
        ("b.csv", HEADER + "a,1,1,0,9,b.png,400,200", "row 2 has a width or height"),
        ("b.csv", HEADER + 'a,"1,570",1,9,9,b.png,,', "thousands"),
        ("b.csv", HEADER + ",1,1,9,9,b.png,400,200", "row 2 has no class"),
        ("b.json", '{"annotations": [{"image_id": 3}], "images": []}', "not valid COCO"),
        ("b.json", '{"other": 1}', "contains no boxes"),
        ("b.txt", "0 40 20 60 50", "line 1 is not YOLO"),
        ("b.txt", "\n7 .5 .5 .1 .1", "line 2 has the class 7"),
    ],
)
def test_invalid_box_file_raises_with_its_location(tmp_path, name, text, message):
    write_fields(tmp_path)
    (tmp_path / "classes.txt").write_text("Erica")
    (tmp_path / name).write_text(text)
    with pytest.raises(PollenlabError, match=message):
        load_dataset(tmp_path if name == "b.txt" else tmp_path / name)
