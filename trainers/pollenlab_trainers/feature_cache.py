"""A SQLite cache of feature vectors, keyed by the grain's pixels and by how they were computed."""

import logging
import sqlite3
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from pollenlab.array_types import BoolArray, FloatArray
from pollenlab.system import map_batches

_FILE_NAME = "features.db"
_BUSY_TIMEOUT_SECONDS = 120
_BATCH_SIZE = 4
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS features (
        source TEXT, grain TEXT, crc INTEGER, vector BLOB, PRIMARY KEY (source, grain)
    );
"""

_logger = logging.getLogger("pollenlab.trainers")


class CacheableRequest(Hashable, Protocol):
    """One way to compute a vector from a grain."""

    @property
    def cache_key(self) -> str:
        """A string that encodes everything, besides the grain, that determines the vector."""


type BatchFunction[Request] = Callable[
    [Sequence[tuple[int, list[Request]]]], list[tuple[Request, int, FloatArray]]
]
"""Takes (grain index, requests) pairs, and returns a (request, grain index, vector) for each."""


class FeatureCache:
    """The table of float16 vectors. A vector with a wrong checksum counts as missing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def read(self, cache_key: str) -> Iterator[tuple[str, FloatArray]]:
        """Yield the grain key and the vector of each intact row under `cache_key`."""
        query = "SELECT grain, crc, vector FROM features WHERE source = ?"
        for grain_key, crc, blob in self._connection.execute(query, (cache_key,)):
            if zlib.crc32(blob) == crc:
                yield grain_key, np.frombuffer(blob, np.float16)

    def write(self, entries: Iterable[tuple[str, str, FloatArray]]) -> None:
        """Store (cache key, grain key, vector) `entries` in one transaction."""
        rows = []
        for cache_key, grain_key, vector in entries:
            blob = vector.astype(np.float16).tobytes()
            rows.append((cache_key, grain_key, zlib.crc32(blob), blob))
        with self._connection:
            self._connection.executemany("REPLACE INTO features VALUES (?, ?, ?, ?)", rows)


def load_features[Request: CacheableRequest](
    cache_directory: Path,
    grain_keys: Sequence[str],
    masks: Mapping[Request, BoolArray],
    compute_batch: BatchFunction[Request],
    description: str,
) -> dict[Request, FloatArray]:
    """Read vectors from the cache, and compute and store the missing ones on all cores.

    A damaged cache file is deleted and rebuilt.

    Args:
        cache_directory: The directory of the cache file.
        grain_keys: The identity of each grain of the dataset.
        masks: For each request, the grains that it applies to.
        compute_batch: Computes missing vectors. It gets all requests for a grain at once, so that
            each file is read once.
        description: The title of the progress bar.

    Returns:
        For each request with a non-empty mask, float16 features of shape (selected grain, feature).
    """

    def read_and_compute() -> dict[Request, FloatArray]:
        table = _FeatureTable(masks)
        grain_indices = {key: index for index, key in enumerate(grain_keys)}
        with _open_cache(cache_directory) as cache:
            for request in masks:
                for grain_key, vector in cache.read(request.cache_key):
                    if grain_key in grain_indices:
                        table.set_vector(request, grain_indices[grain_key], vector)
            missing = table.list_missing(len(grain_keys))
            for batch in map_batches(compute_batch, missing, description, _BATCH_SIZE):
                cache.write(
                    (request.cache_key, grain_keys[index], vector)
                    for request, index, vector in batch
                )
                for request, index, vector in batch:
                    table.set_vector(request, index, vector)
        return table.features

    try:
        return read_and_compute()
    except sqlite3.DatabaseError as error:
        # The low byte of an extended error code is the primary code.
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
    _logger.warning("The feature cache in %s was damaged, and is being rebuilt.", cache_directory)
    for path in cache_directory.glob(f"{_FILE_NAME}*"):
        path.unlink(missing_ok=True)
    return read_and_compute()


class _FeatureTable[Request]:
    """The result of `load_features` while it is being filled."""

    def __init__(self, masks: Mapping[Request, BoolArray]) -> None:
        self.features: dict[Request, FloatArray] = {}
        # For each request: from the index of each grain without a vector to its row.
        self._missing_rows = {
            request: {index: row for row, index in enumerate(np.flatnonzero(mask).tolist())}
            for request, mask in masks.items()
        }

    def set_vector(self, request: Request, grain_index: int, vector: FloatArray) -> None:
        missing_rows = self._missing_rows[request]
        if grain_index not in missing_rows:
            return
        if request not in self.features:
            self.features[request] = np.empty((len(missing_rows), len(vector)), np.float16)
        self.features[request][missing_rows.pop(grain_index)] = vector

    def list_missing(self, grain_count: int) -> list[tuple[int, list[Request]]]:
        missing = []
        for index in range(grain_count):
            requests = [request for request, rows in self._missing_rows.items() if index in rows]
            if requests:
                missing.append((index, requests))
        return missing


@contextmanager
def _open_cache(directory: Path) -> Iterator[FeatureCache]:
    directory.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(directory / _FILE_NAME, timeout=_BUSY_TIMEOUT_SECONDS)
    with closing(connection):
        connection.executescript(_SCHEMA)
        yield FeatureCache(connection)
