"""Public downloads, or their local copies in the folder that `TICKERTONE_MIRROR` names."""

import os
import tempfile
from pathlib import Path

import requests

from tickertone.errors import InputError
from tickertone.paths import cache_folder, study_root
from tickertone.progress import progress_bar


def fetch(url: str, name: str) -> Path:
    """The file at `url`, downloaded once. `name` is its path in the mirror and in the cache."""
    if mirror := os.environ.get("TICKERTONE_MIRROR"):
        path = study_root() / Path(mirror).expanduser() / name
        if not path.is_file():
            raise InputError(
                f"TICKERTONE_MIRROR is set, but {path} is missing. Put a copy of {url} there, or unset it."
            )
        return path
    path = cache_folder() / "downloads" / name
    if not path.is_file():
        try:
            _download(url, path)
        except requests.RequestException as error:
            raise InputError(
                f"Could not download {url} ({error}). Check the connection, "
                f"or set TICKERTONE_MIRROR to a folder that holds it as {name}."
            ) from error
    return path


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged or is not the pinned version. Delete or replace it, and run again.")


def _download(url: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        requests.get(url, stream=True, timeout=60) as reply,
        tempfile.TemporaryDirectory(dir=path.parent) as scratch,
    ):
        reply.raise_for_status()
        partial = Path(scratch, path.name)
        with partial.open("wb") as file:
            file.writelines(progress_bar(f"Downloading {path.name}", reply.iter_content(1 << 20), unit="MB"))
        partial.replace(path)
