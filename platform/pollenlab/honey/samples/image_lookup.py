"""Find stored grains of any sample by their pixel hash."""

from collections.abc import Collection

from sqlalchemy import select

from pollenlab.data import ImageOrVolume, read_image_or_volume
from pollenlab.honey.db.engine import RecordsDatabase
from pollenlab.honey.db.models import GrainRow


def load_images_by_digest(
    database: RecordsDatabase, digests: Collection[str]
) -> dict[str, ImageOrVolume]:
    """Return the image of each of `digests` that some sample has."""
    query = select(GrainRow.digest, GrainRow.image_bytes).where(GrainRow.digest.in_(digests))
    with database.open_session() as session:
        contents = {row.digest: row.image_bytes for row in session.execute(query)}
    return {digest: read_image_or_volume(content) for digest, content in contents.items()}
