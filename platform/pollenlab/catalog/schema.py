"""The schemas of a project's dataset list, `datasets/PROJECT/list.json`, and of corrections."""

from pydantic import BaseModel, ConfigDict, Field


class StoredDatasetRecord(BaseModel):
    """One element of the dataset list. The aliases are the stored keys.

    Attributes:
        relative_path: The path relative to the workspace, which remains valid if the workspace
            and the dataset are moved together. For the other fields, see `DatasetRecord`.
    """

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    name: str
    absolute_path: str = Field(alias="path")
    user_name: str = Field(alias="who")
    added_at: str = Field(alias="added")
    is_uploaded: bool = Field(False, alias="uploaded")
    is_simulated: bool = Field(False, alias="simulated")
    axes: str | None = None
    voxel_size: str | list[float] | None = None
    trained_versions: list[str] = Field([], alias="trained_as")
    relative_path: str = Field(alias="nearby")


class LabelCorrection(BaseModel):
    """One element of an uploaded dataset's `.corrections.json`. Its number is its position, from 1.

    Attributes:
        user: The account that made it.
        time: The UTC time, in ISO 8601 format.
        label: The new label, or None if the files were excluded.
        previous_rows: The rows of `labels.csv` that it replaced or removed.
        undone_by: The account that took it back, if any.
        undone_at: The time of that.
    """

    model_config = ConfigDict(frozen=True)

    user: str
    time: str
    label: str | None
    previous_rows: list[dict[str, str]]
    undone_by: str | None = None
    undone_at: str | None = None

    @property
    def files(self) -> list[str]:
        """The corrected files, relative to the dataset's directory."""
        return [row["file"] for row in self.previous_rows]
