"""A file's bytes, out of any compression."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from tickertone.errors import InputError

MAX_BYTES = 6 * 10**9
_CHUNK = 2**24


def _open_zip(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", name)]
        if len(members) != 1:
            raise InputError(f"{path} holds {len(members)} files. Unpack it and pass the folder.")
        check_size(archive.getinfo(members[0]).file_size, path)
        return archive.open(members[0])


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
    ".zip": _open_zip,
}


def unpack(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path)
        if path.suffix.lower() not in OPENERS:
            return path.read_bytes()
        content = io.BytesIO()
        with OPENERS[path.suffix.lower()](path) as stream:
            while content.write(stream.read(_CHUNK)):
                check_size(content.tell(), path)
        return content.getvalue()
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist. Check the path.") from error
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read: {error}. Check the file, or export it again.") from error


def check_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path} holds more than {MAX_BYTES / 1e9:g} GB, the limit for one file. "
            "Split it by year or ticker, or remove the columns that are not needed."
        )
