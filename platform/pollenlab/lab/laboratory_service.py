"""Read and change the laboratory's letterhead."""

from pollenlab.errors import PollenlabError
from pollenlab.honey import (
    MAX_LOGO_BYTES,
    Laboratory,
    RecordsDatabase,
    read_laboratory,
    update_laboratory,
)
from pollenlab.io import check_file_size
from pollenlab.lab.context import LabContext, PathLike, expand_path
from pollenlab.system import get_user_name


class LaboratoryService:
    """Operations on the laboratory's details, which are stored with the samples."""

    def __init__(self, context: LabContext) -> None:
        self._context = context

    def get_laboratory(self) -> Laboratory:
        """Return the current details, without creating the records."""
        if not (database := RecordsDatabase.find(self._context.get_workspace())):
            return Laboratory()
        with database.open_session() as session:
            return read_laboratory(session)

    def set_laboratory(self, logo: PathLike | bytes | None, **texts: str | None) -> Laboratory:
        """Store the values that are not None. See `Lab.set_laboratory`."""
        content = logo if logo is None or isinstance(logo, bytes) else _read_logo(logo)
        with RecordsDatabase.open(self._context.get_workspace()).begin_transaction() as session:
            return update_laboratory(session, get_user_name(), logo=content, **texts)


def _read_logo(logo: PathLike) -> bytes:
    path = expand_path(logo)
    if not path.is_file() or not path.stat().st_size:
        raise PollenlabError(f"The logo {path} is not an image file.", parameter="logo")
    check_file_size(path, MAX_LOGO_BYTES)
    return path.read_bytes()
