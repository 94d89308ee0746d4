"""Scores and embeddings that were already computed, kept across runs, experiments and studies."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from tickertone.errors import InputError
from tickertone.paths import cache_folder


def text_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


class Cache:
    """One model's results by text hash, in SQLite: each write is a transaction, so a kill or a rival loses nothing."""

    def __init__(self, kind: Literal["scores", "embeddings"], model_key: str) -> None:
        self._path: Path = cache_folder() / f"{kind}-{model_key}.sqlite"

    def look_up(self, hashes: Iterable[str]) -> dict[str, Any]:
        query = "SELECT hash, result FROM results WHERE hash = ?"
        with closing(self._connect()) as database:
            database.execute("BEGIN")
            return dict(row for hashed in hashes for row in database.execute(query, (hashed,)))

    def store(self, hashes: Iterable[str], results: Iterable[float | bytes]) -> None:
        with closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", zip(hashes, results, strict=True))

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=600)
        try:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS results (hash TEXT PRIMARY KEY, result)")
        except sqlite3.DatabaseError as error:
            database.close()
            raise InputError(f"Cannot use the cache {self._path} ({error}). Delete it and run again.") from error
        return database
