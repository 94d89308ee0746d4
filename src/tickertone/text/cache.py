"""Scores that were already computed, kept across runs, experiments and studies."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from tickertone.errors import InputError
from tickertone.paths import cache_folder


def text_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


class ScoreCache:
    """One scorer's scores by text hash, in SQLite: each write is a transaction, so a kill or a rival loses nothing."""

    def __init__(self, scorer_key: str) -> None:
        self._path: Path = cache_folder() / f"scores-{scorer_key}.sqlite"

    def look_up(self, hashes: Iterable[str]) -> dict[str, float]:
        query = "SELECT hash, score FROM scores WHERE hash = ?"
        with closing(self._connect()) as database:
            database.execute("BEGIN")
            return dict(row for hashed in hashes for row in database.execute(query, (hashed,)))

    def store(self, hashes: Iterable[str], scores: Iterable[float]) -> None:
        with closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?)", zip(hashes, scores, strict=True))

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=600)
        try:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS scores (hash TEXT PRIMARY KEY, score REAL) WITHOUT ROWID")
        except sqlite3.DatabaseError as error:
            database.close()
            raise InputError(f"Cannot use the score cache {self._path} ({error}). Delete it and run again.") from error
        return database
