"""Read YOLO label files: boxes, outlines, or boxes with keypoints."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from pollenlab.data.annotations.types import (
    MAX_UNIT_COORDINATE,
    NUMBER_PATTERN,
    UNIT_FRAME,
    AnnotationBox,
    AnnotationSet,
    BoxAnnotation,
    make_bounding_box,
    make_box,
    peek_text,
    translate_parse_errors,
)
from pollenlab.errors import PollenlabError
from pollenlab.io import MAX_SETTINGS_BYTES, SkippedFile, is_image, iterate_files, read_text
from pollenlab.text import normalize_text, parse_class_name

YAML_SUFFIXES = (".yaml", ".yml")
UNNAMED_CLASS_PREFIX = "class "
NAME_FILES = (
    "data.yaml",
    "data.yml",
    "dataset.yaml",
    "classes.txt",
    "obj.names",
    "classes.names",
    "_darknet.labels",
)
_PEEK_BYTE_COUNT = 200


@dataclass(frozen=True)
class _YoloConfig:
    """The content of a dataset YAML or of a list of class names."""

    class_names: Mapping[int, str] | None = None
    has_keypoints: bool = False


@dataclass(frozen=True)
class _LabelLine:
    location: str
    class_index: int
    values: list[float]


def read_yolo(root: Path, config_file: Path | None = None) -> AnnotationSet:
    """Return the boxes of the label files under `root`, with the class names of `config_file`.

    A label file lies beside its field, or at the same path under `labels` as the field has under
    `images`. One without a field is reported. Without `config_file`, the nearest one is used.

    Raises:
        PollenlabError: A line is not YOLO, has a class without a name, or is ambiguous.
    """
    result, files = AnnotationSet(), list(iterate_files(root))
    text_files = {
        _get_path_key(file, root): file
        for file in files
        if file.suffix.lower() == ".txt" and file.name.lower() not in NAME_FILES
    }
    label_files = {
        field: file
        for field in filter(is_image, files if text_files else ())
        if (file := _find_label_file(_get_path_key(field, root), text_files))
    }
    unmatched = sorted(set(text_files.values()) - set(label_files.values()))
    result.skipped += [
        SkippedFile(str(file), "a YOLO label file without an image of its name")
        for file in filter(_starts_with_box, unmatched)
    ]
    config_files = {
        directory: config_file or _find_config_file(directory, root)
        for directory in {file.parent for file in label_files.values()}
    }
    # A text of notes or measurements may share an image's name.
    is_label_file = _starts_with_numbers if any(config_files.values()) else _starts_with_box
    if not any(map(is_label_file, label_files.values())):
        return result
    configs = {file: _read_config(file) for file in set(config_files.values())}
    lines = {field: _read_lines(file) for field, file in label_files.items()}
    if not any(config.has_keypoints for config in configs.values()):
        _check_outlines([line for field_lines in lines.values() for line in field_lines])
    for field, file in label_files.items():
        config = configs[config_files[file.parent]]
        result.covered_fields.append(field)
        result.annotations += [
            BoxAnnotation(field, _parse_box(line, config), _get_label(line, config), line.location)
            for line in lines[field]
        ]
    return result


def _get_path_key(file: Path, root: Path) -> tuple[str, ...]:
    return tuple(
        normalize_text(part).casefold() for part in file.relative_to(root).with_suffix("").parts
    )


def _find_label_file(
    field_key: tuple[str, ...], text_files: Mapping[tuple[str, ...], Path]
) -> Path | None:
    mirrored = tuple("labels" if part == "images" else part for part in field_key)
    keys = (mirrored, field_key, ("labels", *field_key))
    return next((text_files[key] for key in keys if key in text_files), None)


def _peek_numbers(file: Path) -> list[float]:
    """Return the class number and the four values that `file` starts with, or nothing."""
    tokens = peek_text(file, _PEEK_BYTE_COUNT).strip().partition("\n")[0].split()[:5]
    if (
        len(tokens) < 5
        or not tokens[0].isdecimal()
        or not all(map(NUMBER_PATTERN.fullmatch, tokens))
    ):
        return []
    return [float(token.replace(",", ".")) for token in tokens]


def _starts_with_numbers(file: Path) -> bool:
    return bool(_peek_numbers(file))


def _starts_with_box(file: Path) -> bool:
    numbers = _peek_numbers(file)
    return bool(numbers) and max(map(abs, numbers[1:])) <= MAX_UNIT_COORDINATE


def _find_config_file(label_directory: Path, root: Path) -> Path | None:
    """Return the YAML or, without one, the list of class names nearest to `label_directory`."""
    ancestors = [d for d in (label_directory, *label_directory.parents) if d.is_relative_to(root)]
    directories = (*ancestors, root.resolve().parent)
    standard = [d / name for d in directories for name in NAME_FILES if (d / name).is_file()]
    other_yamls = [
        file
        for suffix in YAML_SUFFIXES
        for file in sorted(root.glob(f"[!.]*{suffix}"))
        if re.search(r"^names\s*:", peek_text(file), re.MULTILINE)
    ]
    candidates = (*(f for f in standard if f.suffix in YAML_SUFFIXES), *standard, *other_yamls)
    return next(iter(candidates), None)


def _read_config(file: Path | None) -> _YoloConfig:
    if file is None:
        return _YoloConfig()
    text = read_text(file, MAX_SETTINGS_BYTES)
    is_yaml = file.suffix.lower() in YAML_SUFFIXES
    with translate_parse_errors(file, "YOLO configuration"):
        try:
            document: Any = yaml.load(text, yaml.BaseLoader) if is_yaml else {}
        except yaml.YAMLError as error:
            raise ValueError(str(error).partition("\n")[0]) from error
        names = document["names"] if is_yaml else text.splitlines()
        if isinstance(names, str):
            raise TypeError("names is not a list")
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        class_names = {int(number): parse_class_name(name) for number, name in pairs}
        return _YoloConfig(class_names, has_keypoints="kpt_shape" in document)


def _read_lines(file: Path) -> list[_LabelLine]:
    lines = []
    for number, text in enumerate(read_text(file).splitlines(), start=1):
        if not (tokens := text.split()):
            continue
        location = f"{file}, line {number}"
        if (
            len(tokens) < 5
            or not tokens[0].isdecimal()
            or not all(map(NUMBER_PATTERN.fullmatch, tokens))
        ):
            raise _make_format_error(location)
        values = [float(token.replace(",", ".")) for token in tokens[1:]]
        lines.append(_LabelLine(location, int(tokens[0][:9]), values))
    return lines


def _make_format_error(location: str) -> PollenlabError:
    return PollenlabError(
        f"{location} is not YOLO. Expected a class number, then the centre, width and height "
        "as fractions of the field."
    )


def _has_visibility_flags(values: Sequence[float]) -> bool:
    """Return whether the box is followed by (x, y, visibility) keypoints, with one visible."""
    flags = set(values[6::3])
    return len(values) % 3 == 1 and 2 in flags and flags <= {0, 1, 2}


def _is_outline(values: Sequence[float]) -> bool:
    """Return whether `values` are a polygon. Five values are a box and a confidence."""
    return len(values) > 5 and not _has_visibility_flags(values)


def _check_outlines(lines: Sequence[_LabelLine]) -> None:
    """Raise `PollenlabError` if `lines` appear to be boxes with undeclared keypoints.

    Read as a point, the width and height of such a box lie far from the other points.
    """
    outlines = [line for line in lines if _is_outline(line.values)]
    if len({len(line.values) for line in outlines}) != 1:
        return
    points = np.array([line.values[: len(line.values) // 2 * 2] for line in outlines])
    points = points.reshape(len(outlines), -1, 2).clip(-MAX_UNIT_COORDINATE, MAX_UNIT_COORDINATE)
    others = np.delete(points, 1, axis=1)
    distances = np.abs(points[:, 1] - points[:, 0]).max(axis=1)
    if np.mean(distances > 3 * np.ptp(others, axis=1).max(axis=1)) > 0.5:
        raise PollenlabError(
            f"{outlines[0].location} may be an outline, or a box with keypoints. "
            "For keypoints, add a data.yaml with kpt_shape."
        )


def _parse_box(line: _LabelLine, config: _YoloConfig) -> AnnotationBox:
    is_outline = _is_outline(line.values) and not config.has_keypoints
    values = line.values if is_outline else line.values[:4]
    if max(map(abs, values)) > MAX_UNIT_COORDINATE:
        raise _make_format_error(line.location)
    if is_outline:
        return make_bounding_box(line.location, values[:-1:2], values[1::2], UNIT_FRAME)
    x, y, w, h = values
    return make_box(line.location, [x - w / 2, y - h / 2, w, h], UNIT_FRAME)


def _get_label(line: _LabelLine, config: _YoloConfig) -> str:
    if config.class_names is None:
        return f"{UNNAMED_CLASS_PREFIX}{line.class_index}"
    if line.class_index not in config.class_names:
        raise PollenlabError(
            f"{line.location} has the class {line.class_index}, which has no name. Add its name."
        )
    return config.class_names[line.class_index]
