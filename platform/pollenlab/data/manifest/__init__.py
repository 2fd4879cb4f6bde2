"""Read a dataset's directory, table or annotation file as a list of labelled files."""

from pollenlab.data.manifest.reader import read_manifest
from pollenlab.data.manifest.types import Manifest, ManifestEntry

__all__ = ["Manifest", "ManifestEntry", "read_manifest"]
