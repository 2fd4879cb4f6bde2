"""The base class of the JSON documents in a model directory.

Stored keys are part of the model format. Where an attribute has another name, its field declares
the stored key as an alias. This also holds for the dataclasses that a document contains.
"""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict


class ModelDocument(BaseModel):
    """A JSON file of a model, which is constructed by attribute name and stored by alias."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read and validate the document at `path`.

        Raises:
            ValueError: The file is not JSON, or does not match the schema.
        """
        return cls.model_validate(json.loads(path.read_bytes()), by_name=False)

    def save(self, path: Path, indent: int | None = 1) -> None:
        """Write the document to `path` as UTF-8. With `indent=None` it is one line."""
        text = json.dumps(self.model_dump(by_alias=True), indent=indent, ensure_ascii=False)
        path.write_text(text, encoding="utf-8")
