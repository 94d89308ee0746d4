"""Append-only folders of raw replies. The study's store and each dataset's archive have the same layout.

A reply is one gzip file, `<provider>/<query>/<start>_<end>_<page>_<digest>.gz`: a line of JSON that gives the format
and the request, then the body as received.
"""

import datetime
import gzip
import hashlib
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from tickertone.errors import InputError
from tickertone.progress import say
from tickertone.sources.rapidapi.provider import Request
from tickertone.sources.rapidapi.spans import Span

FORMAT = 1


@dataclass(frozen=True)
class Reply:
    file: Path  # relative to the store
    request: Request
    fetched_at: datetime.datetime
    body: bytes


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def add(self, provider: str, request: Request, asked: str, fetched_at: datetime.datetime, body: bytes) -> Reply:
        """Keep a reply for good. `asked` is the path and query string that were sent."""
        start, end = request.span
        times = {"start": start.isoformat(), "end": end.isoformat(), "fetched_at": fetched_at.isoformat()}
        header = {"format": FORMAT, "asked": asked, "query": request.query, "page": request.page, **times}
        content = json.dumps(header).encode() + b"\n" + body
        name = f"{start:%Y%m%d}_{end:%Y%m%d}_{request.page:03}_{_digest(content)}.gz"
        reply = Reply(_folder(provider, request.query) / name, request, fetched_at, body)
        write_whole(self.root / reply.file, gzip.compress(content, mtime=0))
        return reply

    def replies(self, provider: str, query: str) -> list[Reply]:
        """Oldest fetch first."""
        found = map(self._read, (self.root / _folder(provider, query)).glob("*.gz"))
        return sorted(found, key=lambda reply: (reply.fetched_at, reply.file))

    def files(self) -> list[Path]:
        return [path.relative_to(self.root) for path in self.root.glob("*/*/*.gz")]

    def take(self, other: "Store", files: list[Path]) -> None:
        """Copy those of another store's files that this one lacks."""
        for file in files:
            if not (self.root / file).exists():
                other._read(other.root / file)  # damage must not spread
                write_whole(self.root / file, (other.root / file).read_bytes())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make parallel experiments take turns, so that the second finds what the first paid for."""
        self.root.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.root / "lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            say("Waiting for another run that is collecting news.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _read(self, path: Path) -> Reply:
        try:
            line, _, body = gzip.decompress(path.read_bytes()).partition(b"\n")
            header = json.loads(line)
            if header["format"] > FORMAT:
                raise InputError(
                    f"{path} has format {header['format']}, and this release reads {FORMAT}. Upgrade tickertone."
                )
            start, end, fetched = (datetime.datetime.fromisoformat(header[it]) for it in ("start", "end", "fetched_at"))
            request = Request(header["query"], Span(start, end), header["page"])
        except (OSError, EOFError, zlib.error, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path} is damaged. Delete it and run `dvc repro`: it is restored from its other copy, "
                "or fetched again if there is none."
            ) from error
        return Reply(path.relative_to(self.root), request, fetched, body)


def write_whole(path: Path, content: bytes) -> None:
    """After a kill, the file is either complete or as it was. The next write to its folder reuses the scratch file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name("unfinished")
    with scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    scratch.replace(path)


def _folder(provider: str, query: str) -> Path:
    readable = re.sub(r"[^a-z0-9]+", "-", query.lower()).strip("-")[:40]
    return Path(provider, f"{readable}_{_digest(query.encode())}")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
