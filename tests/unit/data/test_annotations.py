"""Column schemas, sidecar formats and EXIF orientations of box annotations."""

import json

import numpy as np
import pytest
from PIL import Image, ImageOps

from helpers.factories import create_image, write_images
from pollenlab import PollenlabError
from pollenlab.data.annotations import read_annotations
from pollenlab.data.loader import load_dataset
from pollenlab.data.manifest import read_manifest

SIZE = (320, 240)
CORNERS = [(20, 10, 80, 60), (120, 30, 160, 90), (230, 20, 290, 80)]
LABELS = ["Erica", "Olea", "Thymbra"]
BOXES = list(zip(LABELS, CORNERS, strict=True))


def make_field():
    field = Image.new("RGB", SIZE, (220, 220, 220))
    for seed, (left, top, right, bottom) in enumerate(CORNERS):
        field.paste(create_image(seed, (right - left, bottom - top)), (left, top))
    return field


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    else:
        content.save(path)
    return path


def format_voc(name="field.png", size=SIZE):
    objects = "".join(
        f"<object><name>{label}</name><bndbox><xmin>{left}</xmin><ymin>{top}</ymin>"
        f"<xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox></object>"
        for label, (left, top, right, bottom) in BOXES
    )
    frame = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation><filename>{name}</filename>{frame}{objects}</annotation>"


def format_labelme(shapes=None):
    rectangles = [
        {"label": label, "shape_type": "rectangle", "points": [box[2:], box[:2]]}
        for label, box in BOXES
    ]
    return json.dumps({"imagePath": "..\\scans\\field.png", "shapes": shapes or rectangles})


def format_yolo(make_suffix=lambda x, y: ""):
    lines = []
    for index, (left, top, right, bottom) in enumerate(CORNERS):
        x, y = (left + right) / 2 / SIZE[0], (top + bottom) / 2 / SIZE[1]
        w, h = (right - left) / SIZE[0], (bottom - top) / SIZE[1]
        lines.append(f"{index} {x} {y} {w} {h}{make_suffix(x, y)}")
    return "\n".join(lines)


def write_yolo(root, text, config=""):
    write_file(root / "data.yaml", f"names: {LABELS}\n{config}")
    write_file(root / "field.txt", text)
    return root


def list_boxes(data):
    entries = read_manifest(data).entries
    return [(entry.label, tuple(np.round(entry.box.get_corners(SIZE)))) for entry in entries]


@pytest.mark.parametrize(
    ("header", "make_cells"),
    [
        ("xmin,ymin,xmax,ymax", lambda x, y, w, h: (x, y, x + w, y + h)),
        ("X Min,X Max,Y Min,Y Max", lambda x, y, w, h: (x, x + w, y, y + h)),
        ("x1,y1,x2,y2", lambda x, y, w, h: (x + w, y + h, x, y)),
        ("x0,y0,x1,y1", lambda x, y, w, h: (x, y, x + w, y + h)),
        ("left,top,right,bottom,width,height", lambda x, y, w, h: (x, y, x + w, y + h, w, h)),
        (
            "width,height,xmin,ymin,xmax,ymax",
            lambda x, y, w, h: (640, 480, 2 * x, 2 * y, 2 * (x + w), 2 * (y + h)),
        ),
        (
            "xmin,ymin,xmax,ymax",
            lambda x, y, w, h: (x / 320, y / 240, (x + w) / 320, (y + h) / 240),
        ),
        ("x_center,y_center,width,height", lambda x, y, w, h: (x + w / 2, y + h / 2, w, h)),
        ("X,Y,BX,BY,Width,Height", lambda x, y, w, h: (x + w / 2, y + h / 2, x, y, w, h)),
        ("bbox_x,bbox_y,bbox_width,bbox_height", lambda x, y, w, h: (x, y, w, h)),
    ],
)
def test_every_column_schema_gives_the_same_boxes(tmp_path, header, make_cells):
    write_file(tmp_path / "field.png", make_field())
    rows = [
        ",".join(map(str, ["field.png", label, *make_cells(x, y, right - x, bottom - y)]))
        for label, (x, y, right, bottom) in BOXES
    ]
    table = write_file(tmp_path / "boxes.csv", "\n".join([f"filename,class,{header}", *rows]))
    assert list_boxes(table) == BOXES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label,x,y,w,h\na.png,Erica,0.5,0.5,0.1,0.1", "a corner or the centre"),
        ("file,label,xmin,ymin,xmax\na.png,Erica,1,1,30", "no ymax"),
    ],
)
def test_ambiguous_box_table_is_refused(tmp_path, text, message):
    with pytest.raises(PollenlabError, match=message):
        read_manifest(write_file(tmp_path / "boxes.csv", text))


def test_labels_table_with_crop_positions_is_not_a_box_table(tmp_path):
    write_images(tmp_path, ["a.png", "b.png"])
    rows = "file,label,xmin,ymin,xmax,ymax\na.png,Erica,30,20,78,60\nb.png,Olea,500,9,548,49"
    dataset = load_dataset(write_file(tmp_path / "labels.csv", rows))
    assert [grain.size for grain in dataset.grains] == [(48, 40), (48, 40)]


@pytest.mark.parametrize(
    ("image_path", "annotation_path", "text"),
    [
        ("field.png", "field.xml", format_voc()),
        ("JPEGImages/field.png", "Annotations/field.xml", format_voc("field")),
        ("renamed.png", "renamed.xml", format_voc("DSC_1.JPG", size=(0, 0))),
        ("field.png", "field.json", format_labelme()),
        ("images/field.png", "labels/field.json", format_labelme()),
    ],
    ids=["voc", "voc devkit", "voc renamed", "labelme", "labelme in labels directory"],
)
def test_sidecar_is_read_by_directory_and_by_file(tmp_path, image_path, annotation_path, text):
    image = write_file(tmp_path / image_path, make_field())
    annotation = write_file(tmp_path / annotation_path, text)
    for data in (tmp_path, annotation):
        assert list_boxes(data) == BOXES
        assert {entry.path for entry in read_manifest(data).entries} == {image}


@pytest.mark.parametrize(
    ("suffix", "text"),
    [("xml", format_voc()), ("json", format_labelme()), ("txt", format_yolo())],
    ids=["voc", "labelme", "yolo"],
)
def test_directories_of_annotated_fields_are_not_classes(tmp_path, suffix, text):
    write_file(tmp_path / "classes.txt", "\n".join(LABELS))
    for directory in ("slideA", "slideB"):
        write_file(tmp_path / directory / "field.png", make_field())
        write_file(tmp_path / directory / f"field.{suffix}", text)
    assert list_boxes(tmp_path) == BOXES * 2
    directories = [entry.path.parent.name for entry in read_manifest(tmp_path).entries]
    assert directories == ["slideA"] * 3 + ["slideB"] * 3


def test_box_table_beside_directories_of_fields_is_used(tmp_path):
    rows = ["file,label,xmin,ymin,xmax,ymax"]
    for directory in ("slideA", "slideB"):
        write_file(tmp_path / directory / "field.png", make_field())
        rows += [f"{directory}/field.png,{label},{str(box)[1:-1]}" for label, box in BOXES]
    write_file(tmp_path / "boxes.csv", "\n".join(rows))
    assert list_boxes(tmp_path) == BOXES * 2


def test_boxes_of_missing_field_do_not_match_same_name_in_another_directory(tmp_path):
    write_file(tmp_path / "slideA/field.png", make_field())
    write_file(tmp_path / "slideB/other.png", make_field())
    write_file(tmp_path / "slideA/field.xml", format_voc())
    write_file(tmp_path / "slideB/field.xml", format_voc())
    dataset = load_dataset(tmp_path)
    assert len(dataset.grains) == 3
    assert [file.file for file in dataset.skipped] == [
        str(tmp_path / "slideB" / name) for name in ("field.png", "other.png")
    ]


def test_metadata_and_notes_beside_crops_are_not_annotations(tmp_path):
    write_images(tmp_path, ["Erica/a.png", "Olea/a.png"])
    write_file(tmp_path / "classes.txt", "Erica\nOlea")
    for name in ("a.xml", "a.json", "a.txt"):
        (tmp_path / "Erica" / name).write_bytes("<σημείωση> θυμάρι".encode("cp1253"))
    assert [entry.label for entry in read_manifest(tmp_path).entries] == ["Erica", "Olea"]


@pytest.mark.parametrize("parent", [".", "download", "train"])
def test_one_annotated_crop_does_not_override_class_directories(tmp_path, parent):
    write_images(tmp_path / parent, ["Erica/field.png", "Erica/b.png", "Olea/a.png"])
    shapes = [{"label": "Erica", "points": [[2, 2], [40, 38]]}]
    write_file(tmp_path / parent / "Erica/field.json", format_labelme(shapes))
    assert [entry.box for entry in read_manifest(tmp_path).entries] == [None] * 3


def test_labelme_shapes_become_boxes_and_point_is_skipped(tmp_path):
    shapes = [
        {"label": "a", "shape_type": "circle", "points": [[50, 60], [53, 64]]},
        {"label": "b", "shape_type": "polygon", "points": [[10, 20], [40, 5], [30, 50]]},
        {"label": "c", "group_id": 1, "points": [[100, 100], [120, 120]]},
        {"label": "c", "group_id": 1, "points": [[130, 90], [150, 110]]},
        {"label": "d", "shape_type": "point", "points": [[5, 5]]},
    ]
    file = write_file(tmp_path / "field.json", format_labelme(shapes))
    expected = [("a", (45, 55, 55, 65)), ("b", (10, 5, 40, 50)), ("c", (100, 90, 150, 120))]
    assert list_boxes(file) == expected
    assert "shape 5 is of type point" in read_manifest(file).skipped[0].reason


def test_coco_crowd_regions_are_counted_by_class(tmp_path):
    records = [
        {"image_id": 1, "category_id": index, "bbox": [9, 9, 30, 30], "iscrowd": index}
        for index in (0, 1, 1)
    ]
    document = {
        "images": [{"id": 1, "file_name": "field.png"}],
        "categories": [{"id": 0, "name": "Erica"}, {"id": 1, "name": "Olea"}],
        "annotations": records,
    }
    listing = read_manifest(write_file(tmp_path / "coco.json", json.dumps(document)))
    assert [entry.label for entry in listing.entries] == ["Erica"]
    assert listing.notes[0].startswith("2 crowd regions (Olea: 2)")
    assert "2 crowd regions" in listing.skipped[0].reason


def test_yolo_reports_unmatched_label_files_and_images(tmp_path):
    write_images(write_yolo(tmp_path, format_yolo()), ["field.png", "empty.png", "other.png"])
    write_file(tmp_path / "empty.txt", "")
    write_file(tmp_path / "4f2a-other.txt", format_yolo())
    write_file(tmp_path / "README.txt", "Exported in 2026")
    skipped = [file.file for file in read_manifest(tmp_path).skipped]
    assert skipped == [str(tmp_path / "4f2a-other.txt"), str(tmp_path / "other.png")]


@pytest.mark.parametrize(
    ("config", "make_suffix"),
    [
        ("kpt_shape: [2, 2]", lambda x, y: " 0.5 0.9 0.9 0.9"),
        ("kpt_shape: [2, 3]", lambda x, y: f" {x} {y} 2 0 0 0"),
        ("", lambda x, y: f" {x} {y} 2"),
    ],
)
def test_yolo_keypoints_leave_the_box_unchanged(tmp_path, config, make_suffix):
    write_images(write_yolo(tmp_path, format_yolo(make_suffix), config), ["field.png"])
    assert list_boxes(tmp_path) == BOXES


def test_undeclared_yolo_keypoints_are_refused(tmp_path):
    text = format_yolo(lambda x, y: f" {x + 0.01} {y} {x} {y + 0.01}")
    with pytest.raises(PollenlabError, match="kpt_shape"):
        read_manifest(write_images(write_yolo(tmp_path, text), ["field.png"]))


def save_with_orientation(stored, path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    stored.save(path, exif=exif)


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("drawn_on", ["stored", "upright"])
def test_boxes_enclose_their_grains_under_every_exif_orientation(tmp_path, orientation, drawn_on):
    stored = make_field()
    if drawn_on == "upright":
        stored.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
        stored = ImageOps.exif_transpose(stored)
    save_with_orientation(stored, write_yolo(tmp_path, format_yolo()) / "field.png", orientation)
    with Image.open(tmp_path / "field.png") as image:
        upright = ImageOps.exif_transpose(image)
    for index, annotation in enumerate(read_annotations(tmp_path).annotations):
        crop = upright.crop(np.round(annotation.box.get_corners(upright.size)).astype(int).tolist())
        assert sorted(crop.tobytes()) == sorted(make_field().crop(CORNERS[index]).tobytes())


def test_annotated_field_size_decides_90_degree_rotation(tmp_path):
    save_with_orientation(Image.new("RGB", SIZE), tmp_path / "field.jpg", 6)
    [first, *_] = read_annotations(write_file(tmp_path / "field.xml", format_voc())).annotations
    assert first.box.get_corners(SIZE[::-1]) == (180, 20, 230, 80)


def test_undecidable_exif_orientation_is_refused(tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, SIZE[::-1], np.uint8))
    save_with_orientation(noise, write_yolo(tmp_path, format_yolo()) / "field.jpg", 3)
    with pytest.raises(PollenlabError, match="EXIF orientation 3"):
        read_manifest(tmp_path)


def test_box_size_in_micrometres_is_not_the_field_size(tmp_path):
    Image.new("RGB", (640, 480)).save(tmp_path / "1.png")
    table = "file,label,xmin,ymin,xmax,ymax,width,height\n1.png,Erica,10,5,90,65,20,15\n"
    (tmp_path / "boxes.csv").write_text(table)
    [annotation] = read_annotations(tmp_path).annotations
    assert annotation.box.get_corners((640, 480)) == (10, 5, 90, 65)


def test_coco_subset_selects_among_fields_of_one_name(tmp_path):
    document = {
        "images": [{"id": 1, "file_name": "frame_0.png"}],
        "annotations": [{"image_id": 1, "bbox": [10, 10, 20, 20]}],
    }
    (tmp_path / "annotations").mkdir()
    fields = [tmp_path / "images" / subset / "frame_0.png" for subset in ("train", "val")]
    for field in fields:
        field.parent.mkdir(parents=True)
        Image.new("RGB", (64, 48)).save(field)
        file = tmp_path / "annotations" / f"instances_{field.parent.name}.json"
        file.write_text(json.dumps(document))
    assert [annotation.field for annotation in read_annotations(tmp_path).annotations] == fields
