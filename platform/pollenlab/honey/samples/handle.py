"""What all parts of `Sample` share: which sample it is, and how its records are read."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from pollenlab.data import ImageOrVolume, encode_square_thumbnail, read_image_or_volume
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.models import GrainRow
from pollenlab.honey.db.queries import read_sample_records
from pollenlab.honey.review.answers import make_missing_grain_error
from pollenlab.honey.samples.snapshot import SampleSnapshot


@dataclass(frozen=True, kw_only=True)
class SampleHandle:
    """The root class of `Sample`, which describes the attributes."""

    database: RecordsDatabase
    id: int
    name: str
    rules_directory: Path
    user: str

    def load_snapshot(self) -> SampleSnapshot:
        """Read the records and rules once, for several queries."""
        with self.database.open_session() as session:
            return self._read_snapshot(session)

    def picture(self, number: int) -> ImageOrVolume:
        """Return the stored image of grain `number`. Raise `PollenlabError` if there is none."""
        query = select(GrainRow.image_bytes).filter_by(sample_id=self.id, number=number)
        with self.database.open_session() as session:
            if (image_bytes := session.scalar(query)) is None:
                raise make_missing_grain_error(self.name, number)
        return read_image_or_volume(image_bytes)

    def load_thumbnail(self, number: int) -> bytes:
        """Return a small, square JPEG of grain `number`."""
        return encode_square_thumbnail(self.picture(number))

    def _read_snapshot(self, session: Session) -> SampleSnapshot:
        return SampleSnapshot(read_sample_records(session, self.id), self.rules_directory)
