"""The base class of the output schemas, and the parts that many of them share."""

import json
from typing import Self

from pydantic import BaseModel, ConfigDict


class JsonOutput(BaseModel):
    """A JSON object whose values are read from the attributes of a result."""

    model_config = ConfigDict(from_attributes=True, frozen=True, defer_build=True)

    @classmethod
    def from_result(cls, result: object, **values: object) -> Self:
        """Read the fields from `result`, except those that are given in `values`."""
        names = (str(field.validation_alias or name) for name, field in cls.model_fields.items())
        attributes = {name: getattr(result, name) for name in names if hasattr(result, name)}
        return cls.model_validate(attributes | values)

    @classmethod
    def from_values(cls, **values: object) -> Self:
        """Create the output from `values`, which may contain results, by JSON key."""
        return cls.model_validate(values)

    def to_json(self) -> str:
        """Return one line of JSON, without the optional keys that were not set."""
        # Pydantic's own encoder refuses file names that are not valid Unicode.
        return json.dumps(self.model_dump(by_alias=True, exclude_unset=True), default=str)


class SkippedFileOutput(JsonOutput):
    """A file that was not used."""

    file: str
    reason: str
