"""A rendered report, and writing it to files."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from pollenlab.errors import PollenlabError
from pollenlab.honey.reports.signature import Signature
from pollenlab.system import write_bytes_atomically
from pollenlab.text import casefold_name, sanitize_file_stem


@dataclass(frozen=True)
class HoneyReport:
    """A draft or a signed report.

    Attributes:
        sample: The sample's name.
        signature: None for a draft.
        files: The content of each file, by suffix.
        state: A digest of the report's inputs.
        superseded: Whether a later report was signed.
    """

    sample: str
    signature: Signature | None
    files: dict[str, bytes] = field(repr=False)
    state: str
    superseded: bool = False

    @property
    def file_stem(self) -> str:
        """A safe file name without suffix, which differs for each sample and report."""
        stem = sanitize_file_stem(self.sample)
        if stem != self.sample:  # Different names can have the same sanitised form.
            stem += "-" + hashlib.sha256(casefold_name(self.sample).encode()).hexdigest()[:6]
        return f"{stem}-report-{self.signature.number}" if self.signature else f"{stem}-draft"

    def write(self, folder: str | Path) -> list[Path]:
        """Write the files into the directory `folder`, and return their paths.

        Raises:
            PollenlabError: If a signed report would overwrite a file with other content. A draft
                overwrites an earlier draft.
        """
        contents = {
            Path(folder, f"{self.file_stem}.{suffix}"): content
            for suffix, content in self.files.items()
        }
        if self.signature and (
            conflicts := [p for p in contents if p.exists() and p.read_bytes() != contents[p]]
        ):
            raise PollenlabError(
                f"{conflicts[0]} exists and is not this report. Choose another output directory.",
                parameter="out",
            )
        for path, content in contents.items():
            write_bytes_atomically(path, content)
        return list(contents)
