"""Embeddings on disk, by encoder revision and text. The file may be deleted at any time."""

import hashlib
import logging
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

logger = logging.getLogger(__name__)

MOST_ROWS = 100_000
_SETUP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, origin TEXT, vector BLOB);
    CREATE INDEX IF NOT EXISTS by_origin ON vectors (origin);
"""


class EmbeddingCache:
    """Holds hashes of texts, never the texts. Past `MOST_ROWS`, the oldest rows go."""

    def __init__(self, path: Path, origin: str = "") -> None:
        """`origin` marks the rows that this object adds. It reads those of any origin."""
        self.path, self.origin = path, origin

    def get(self, encoder: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        found = {}
        with self._forgiving(), closing(self._connect()) as database:
            for text in texts:
                query = "SELECT vector FROM vectors WHERE key = ?"
                if row := database.execute(query, [_key(encoder, text)]).fetchone():
                    found[text] = np.frombuffer(row[0], np.float32)
        return found

    def put(self, encoder: str, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [
            (_key(encoder, text), self.origin, vector.astype(np.float32).tobytes())
            for text, vector in vectors.items()
        ]
        with self._forgiving(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                [MOST_ROWS],
            )

    def keep_only(self, origins: Collection[str]) -> None:
        """Overwrites all other rows, in the file and in its log."""
        with self._forgiving(), closing(self._connect()) as database:
            present = database.execute("SELECT DISTINCT origin FROM vectors").fetchall()
            if others := [row for row in present if row[0] not in origins]:
                with database:
                    database.executemany("DELETE FROM vectors WHERE origin = ?", others)
                database.execute("VACUUM")  # Pages keep stale copies of rows that SQLite moved.
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=30)
        database.executescript(_SETUP)
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A damaged cache or a full disk costs time, not the result."""
        try:
            yield
        except sqlite3.Error as error:
            logger.warning("The embedding cache %s is not usable: %s", self.path, error)


class MemoryCache:
    """For one training outside a study, whose folds all embed the same texts."""

    def __init__(self) -> None:
        self._vectors: defaultdict[str, dict[str, np.ndarray]] = defaultdict(dict)

    def get(self, encoder: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        known = self._vectors[encoder]
        return {text: known[text] for text in texts if text in known}

    def put(self, encoder: str, vectors: Mapping[str, np.ndarray]) -> None:
        self._vectors[encoder].update(vectors)


def _key(encoder: str, text: str) -> bytes:
    return hashlib.sha256(f"{_libraries()} {encoder}\n{text}".encode(errors="replace")).digest()


@cache
def _libraries() -> str:
    """Other versions may embed differently, and their vectors must not be mixed with these."""
    return " ".join(map(version, ("sentence-transformers", "transformers", "tokenizers")))
