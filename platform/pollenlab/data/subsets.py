"""The names of the training, validation and test subsets."""

from typing import Literal

Subset = Literal["train", "val", "test"]

SUBSETS: tuple[str, ...] = ("train", "val", "test")
"""In order of precedence: a group that spans two subsets is assigned to the earlier one."""

SUBSETS_BY_NAME: dict[str, Subset] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
"""The lower-case directory and file names that denote a subset."""
