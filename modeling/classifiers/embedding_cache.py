"""Embeddings on disk, by encoder revision and text. The file may be deleted at any time."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

logger = logging.getLogger(__name__)

MOST_ROWS = 100_000


class EmbeddingCache:
    """Holds hashes of texts, never the texts. Past `MOST_ROWS`, the oldest rows go."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, encoder: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
        found = {}
        with self._forgiving(), closing(self._connect()) as database:
            for text in texts:
                query = "SELECT vector FROM embeddings WHERE key = ?"
                if row := database.execute(query, [_key(encoder, text)]).fetchone():
                    found[text] = np.frombuffer(row[0], np.float32)
        return found

    def put(self, encoder: str, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(_key(encoder, t), v.astype(np.float32).tobytes()) for t, v in vectors.items()]
        with self._forgiving(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)
            database.execute(
                "DELETE FROM embeddings WHERE rowid <= (SELECT max(rowid) FROM embeddings) - ?",
                [MOST_ROWS],
            )

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=30)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB UNIQUE, vector BLOB)")
        return database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A damaged cache or a full disk costs time, not the result."""
        try:
            yield
        except sqlite3.Error as error:
            logger.warning("The embedding cache %s is not usable: %s", self.path, error)


def _key(encoder: str, text: str) -> bytes:
    return hashlib.sha256(f"{encoder}\n{text}".encode(errors="replace")).digest()
