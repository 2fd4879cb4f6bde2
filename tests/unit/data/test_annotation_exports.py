"""Rotations, percentages, duplicates and splits in the exports of annotation tools."""

import json
import math

import pytest
from PIL import Image

from pollenlab import PollenlabError
from pollenlab.data.manifest import read_manifest

SIZE = (400, 200)
CORNERS = (100, 80, 180, 120)
ROTATED_CORNERS = (120, 60, 160, 140)
BNDBOX = "<bndbox><xmin>100</xmin><ymin>80</ymin><xmax>180</xmax><ymax>120</ymax></bndbox>"
CVAT_BOX = 'box label="Erica" xtl="100" ytl="80" xbr="180" ybr="120"'
LABEL_STUDIO_HEADER = (
    "image,rectanglelabels,x,y,width,height,rotation,original_width,original_height"
)


def write_files(root, texts, fields=("a.png",)):
    for name in (*texts, *fields):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (root / name).write_text(text, encoding="utf-8")
    for name in fields:
        Image.new("RGB", SIZE).save(root / name)
    return root


def list_corners(data):
    return [tuple(map(round, entry.box.get_corners(SIZE))) for entry in read_manifest(data).entries]


def format_coco(field="a.png", rotation=0):
    box = {"image_id": 1, "category_id": 1, "bbox": [100, 80, 80, 40]}
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": field}],
            "categories": [{"id": 1, "name": "Erica"}],
            "annotations": [box | {"attributes": {"rotation": rotation}}],
        }
    )


def format_voc(geometry=BNDBOX):
    return f"<annotation><object><name>Erica</name>{geometry}</object></annotation>"


def format_cvat(*shapes, subsets=("default",)):
    elements = "".join(f"<{shape}/>" for shape in shapes)
    images = "".join(
        f'<image name="a.png" subset="{subset}" width="400" height="200">{elements}</image>'
        for subset in subsets
    )
    return f"<annotations><version>1.1</version>{images}</annotations>"


ROTATED_FILES = {
    "COCO": {"boxes.json": format_coco(rotation=90)},
    "VOC": {
        "a.xml": format_voc(
            f"{BNDBOX}<attributes><attribute><name>rotation</name><value>270.0</value>"
            "</attribute></attributes>"
        )
    },
    "roLabelImg": {
        "a.xml": format_voc(
            "<robndbox><cx>140</cx><cy>100</cy><w>80</w><h>40</h>"
            f"<angle>{math.pi / 2}</angle></robndbox>"
        )
    },
    "OBB": {"a.txt": "0 0.35 0.3 0.4 0.4 0.35 0.7 0.3 0.6", "classes.txt": "Erica"},
    "Label Studio": {"boxes.csv": f"{LABEL_STUDIO_HEADER}\na.png,Erica,40,30,20,20,90,400,200"},
    "CVAT box": {"annotations.xml": format_cvat(f'{CVAT_BOX} rotation="90"')},
    "CVAT ellipse": {
        "annotations.xml": format_cvat(
            'ellipse label="Erica" cx="140" cy="100" rx="40" ry="20" rotation="90"'
        )
    },
}


@pytest.mark.parametrize("export", ROTATED_FILES)
def test_rotated_shape_gives_its_enclosing_box(tmp_path, export):
    assert list_corners(write_files(tmp_path, ROTATED_FILES[export])) == [ROTATED_CORNERS]


def test_oblique_rotation_enlarges_the_box(tmp_path):
    write_files(tmp_path, {"boxes.json": format_coco(rotation=30)})
    assert list_corners(tmp_path) == [(95, 63, 185, 137)]


@pytest.mark.parametrize(
    "text",
    [
        f"{LABEL_STUDIO_HEADER}\na.png,Erica,25,40,20.001,20,0,400,200",
        "file,label,x (%),y (%),w (%),h (%)\na.png,Erica,25,40,20,20",
        "file,label,xmin,ymin,xmax,ymax,box_unit\na.png,Erica,25,40,45,60,percent",
        "file,label,xmin,ymin,w,h\na.png,Erica,0.25,0.4,0.2,0.2",
        "file,label,x,y,w,h,original_width,original_height\na.png,Erica,100,80,80,40,,",
    ],
)
def test_table_units_give_the_same_box(tmp_path, text):
    assert list_corners(write_files(tmp_path, {"boxes.csv": text})) == [CORNERS]


def test_box_unit_declares_small_values_as_pixels(tmp_path):
    write_files(tmp_path, {"boxes.csv": "file,label,x,y,w,h,box_unit\na.png,Erica,5,4,20.2,20,px"})
    assert list_corners(tmp_path) == [(5, 4, 25, 24)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("boxes.csv", "file,label,x,y,w,h\na.png,Erica,25.5,40,20.25,20", "may be percentages"),
        ("boxes.csv", "file,label,x,y,w,h" + "\na.png,Erica,25,40,20,20" * 4, "may be percentages"),
        ("boxes.csv", "file,label,x,y,w,h,rotation\na.png,Erica,100,80,80,40,30", "rotation is"),
        ("annotations.xml", '<annotations><track id="0"/></annotations>', "CVAT video tracks"),
        ("annotations.xml", format_cvat('points label="Erica" points="1,2"'), "type points"),
    ],
)
def test_ambiguous_export_is_refused(tmp_path, name, text, message):
    with pytest.raises(PollenlabError, match=message):
        read_manifest(write_files(tmp_path, {name: text}))


@pytest.mark.parametrize("data", [".", "annotations.xml"])
def test_cvat_shapes_become_boxes(tmp_path, data):
    text = format_cvat(
        CVAT_BOX,
        'tag label="sharp"',
        'polygon label="Olea" points="10,20;50,20;30,70"',
        'mask label="Olea" left="200" top="10" width="30" height="40" group_id="1"',
        'mask label="Olea" left="230" top="10" width="30" height="40" group_id="1"',
    )
    write_files(tmp_path, {"annotations.xml": text}, ["slide-1/a.png", "slide-2/b.png"])
    assert list_corners(tmp_path / data) == [CORNERS, (10, 20, 50, 70), (200, 10, 260, 50)]


def test_grain_in_two_files_counts_once_and_keeps_its_slide(tmp_path):
    table = "file,label,x,y,w,h,slide\na.png,erica,102,81,80,40,S1\na.png,Olea,300,80,50,40,S1"
    listing = read_manifest(write_files(tmp_path, {"a.json": format_coco(), "b.csv": table}))
    assert [(e.label, e.slide) for e in listing.entries] == [("Erica", "S1"), ("Olea", "S1")]
    assert "1 duplicate boxes" in listing.notes[0]


def test_copied_sidecar_counts_once(tmp_path):
    write_files(tmp_path, {"Annotations/a.xml": format_voc(), "backup/a.xml": format_voc()})
    assert list_corners(tmp_path) == [CORNERS]


def test_conflicting_labels_of_one_grain_are_refused(tmp_path):
    table = "file,label,x,y,w,h\na.png,Olea,100,80,80,40"
    with pytest.raises(PollenlabError, match=r"'Erica' in .*a.json.*'Olea' in .*b.csv"):
        read_manifest(write_files(tmp_path, {"a.json": format_coco(), "b.csv": table}))


SPLIT_FILES = {
    "VOC": (
        {
            "Annotations/a.xml": format_voc(),
            "Annotations/b.xml": format_voc(),
            "ImageSets/Main/trainval.txt": "a\nb\n",
            "ImageSets/Main/val.txt": "b\r\n",
        },
        ["JPEGImages/a.png", "JPEGImages/b.png"],
    ),
    "COCO directories": (
        {f"annotations/instances_{name}2017.json": format_coco() for name in ("train", "val")},
        ["train2017/a.png", "val2017/a.png"],
    ),
    "COCO files": (
        {"instances_train.json": format_coco(), "instances_val.json": format_coco("b.png")},
        ["a.png", "b.png"],
    ),
    "CVAT": (
        {"annotations.xml": format_cvat(CVAT_BOX, subsets=("Train", "Validation"))},
        ["images/Train/a.png", "images/Validation/a.png"],
    ),
}


@pytest.mark.parametrize("export", SPLIT_FILES)
def test_explicit_split_is_preserved(tmp_path, export):
    texts, fields = SPLIT_FILES[export]
    entries = read_manifest(write_files(tmp_path, texts, fields)).entries
    assert [entry.subset for entry in entries] == ["train", "val"]
    assert [entry.path for entry in entries] == [tmp_path / field for field in fields]


def test_single_subset_is_not_an_explicit_split(tmp_path):
    write_files(tmp_path, {"instances_val2017.json": format_coco()}, ["val2017/a.png"])
    assert [entry.subset for entry in read_manifest(tmp_path).entries] == [None]
