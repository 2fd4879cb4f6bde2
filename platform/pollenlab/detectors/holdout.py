"""Hold out whole fields or slides, and store them with the run for later comparisons."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image
from pydantic import BaseModel, ValidationError

from pollenlab.detectors.fields import BoxedField
from pollenlab.errors import PollenlabError
from pollenlab.text import casefold_name

HOLDOUT_ARTIFACT_NAME = "holdout"
MAX_HOLDOUT_FIELD_COUNT = 40
"""Limits the size of a run, and the time of a comparison."""

_MIN_HOLDOUT_SHARE, _MAX_HOLDOUT_SHARE = 0.2, 0.5
_DOCUMENT_FILE_NAME = "fields.json"

type _Corners = list[tuple[float, float, float, float]]


@dataclass(frozen=True)
class FieldSplit:
    """Disjoint fields. `has_unseen_slides` is whether the two share no slide, and all have one."""

    training: list[BoxedField]
    holdout: list[BoxedField]
    has_unseen_slides: bool


class _StoredField(BaseModel, frozen=True):
    digest: str
    size: tuple[int, int]
    grain_boxes: _Corners
    debris_boxes: _Corners
    is_complete: bool


class _HoldoutDocument(BaseModel, frozen=True):
    fields: list[_StoredField]
    training_digests: list[str]


@dataclass(frozen=True)
class StoredHoldout:
    """A version's held-out fields, and the digests of those that it or an ancestor trained on."""

    fields: Sequence[BoxedField] = ()
    training_digests: frozenset[str] = frozenset()

    def save(self, directory: Path) -> None:
        """Write lossless images and one document to the new `directory`."""
        directory.mkdir()
        for index, field in enumerate(self.fields):
            field.read_image().save(directory / f"{index}.png", compress_level=1)
        stored_fields = [
            _StoredField(
                digest=field.digest,
                size=field.size,
                grain_boxes=field.grain_boxes.tolist(),
                debris_boxes=field.debris_boxes.tolist(),
                is_complete=field.is_complete,
            )
            for field in self.fields
        ]
        document = _HoldoutDocument(
            fields=stored_fields, training_digests=sorted(self.training_digests)
        )
        (directory / _DOCUMENT_FILE_NAME).write_text(document.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read what `save` wrote. Raise `PollenlabError` if its document is missing or invalid."""
        path = directory / _DOCUMENT_FILE_NAME
        try:
            document = _HoldoutDocument.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise PollenlabError(f"{path} is missing or damaged. Restore it.") from error
        fields = [
            BoxedField(
                digest=field.digest,
                slide="",
                size=field.size,
                read_image=partial(Image.open, directory / f"{index}.png"),
                grain_boxes=np.reshape(field.grain_boxes, (-1, 4)),
                debris_boxes=np.reshape(field.debris_boxes, (-1, 4)),
                is_complete=field.is_complete,
            )
            for index, field in enumerate(document.fields)
        ]
        return cls(fields, frozenset(document.training_digests))


def split_fields(fields: Sequence[BoxedField], trained_digests: Collection[str]) -> FieldSplit:
    """Hold out about a fifth of the distinct `fields`: whole slides if possible, else fields.

    The choice depends only on the pixels, so the same data always gives the same split.

    Args:
        fields: Of two with the same digest, the first is used.
        trained_digests: The fields that the base detector was trained on. They are not held out.

    Raises:
        PollenlabError: If no field with a grain can be held out beside one to train on.
    """
    fields_by_digest = {field.digest: field for field in reversed(fields)}
    distinct_fields = [fields_by_digest[digest] for digest in sorted(fields_by_digest)]
    slides = defaultdict(list)
    for field in distinct_fields:
        slides[casefold_name(field.slide) or field.digest].append(field)
    for groups in (list(slides.values()), [[field] for field in distinct_fields]):
        holdout = _select_holdout(groups, trained_digests)
        training = [field for field in distinct_fields if field not in holdout]
        if holdout and any(len(field.grain_boxes) + len(field.debris_boxes) for field in training):
            # Fields with grains go first, so that the limit cannot remove all of them.
            holdout.sort(key=lambda field: not len(field.grain_boxes))
            shares_slide = {f.slide for f in holdout} & {f.slide for f in training}
            has_unseen_slides = not shares_slide and all(field.slide for field in holdout)
            return FieldSplit(training, holdout[:MAX_HOLDOUT_FIELD_COUNT], has_unseen_slides)
    if all(field.digest in trained_digests for field in distinct_fields):
        raise PollenlabError(
            "The base detector was trained on all of these fields, so none can be held out. "
            "Add fields, or start from the built-in detector.",
            parameter="detector",
        )
    raise PollenlabError(
        "A detector needs at least two annotated fields, one to train on and one with grains to "
        f"hold out. These {len(distinct_fields)} do not include both."
    )


def _select_holdout(
    groups: Sequence[list[BoxedField]], trained_digests: Collection[str]
) -> list[BoxedField]:
    field_count = sum(map(len, groups))
    holdout: list[BoxedField] = []
    for group in groups:
        if len(holdout) >= min(_MIN_HOLDOUT_SHARE * field_count, MAX_HOLDOUT_FIELD_COUNT):
            break
        if (
            len(holdout) + len(group) <= _MAX_HOLDOUT_SHARE * field_count
            and any(len(field.grain_boxes) for field in group)
            and not any(field.digest in trained_digests for field in group)
        ):
            holdout += group
    return holdout
