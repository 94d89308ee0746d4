"""Copying checked files into a dataset's folder and handing it to DVC, all or nothing."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from tickertone.errors import InputError
from tickertone.sources.files.inputs import InputFile, Inputs
from tickertone.sources.files.unpacking import check_size


def _parts(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*")) if path.is_dir() else [path]


def _pointer(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.dvc")


def fingerprint(path: Path) -> str:
    digest = hashlib.sha256()
    for part in _parts(path):
        try:
            check_size(part.stat().st_size, part)
            with part.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        except OSError as error:
            raise InputError(f"{part} cannot be read: {error.strerror}. Check the path and its permissions.") from error
    return digest.hexdigest()


def stored_inputs(folder: Path, without: Iterable[Path] = ()) -> Inputs:
    """What the dataset holds, `without` the named files. Appending to a folder that lacks others would lose them."""
    held = Inputs.load(folder) if (folder / "manifest.json").exists() else Inputs()
    removed = {held.find(name).path for name in without}
    inputs = Inputs(market=held.market, files=[file for file in held.files if file.path not in removed])
    inputs.check_present(folder)
    if _pointer(folder).exists() and all(path.is_file() for path in removed):
        try:
            tracked = YAML(typ="safe").load(_pointer(folder))["outs"][0].get("nfiles", 0)
        except (YAMLError, LookupError, TypeError) as error:
            raise InputError(f"{_pointer(folder)} is damaged. Restore it with Git.") from error
        if sum(path.is_file() for path in folder.rglob("*")) < tracked:
            raise InputError(f"{folder} lacks files that DVC tracks. Run `dvc pull {_pointer(folder)}` first.")
    return inputs


def store(inputs: Inputs, folder: Path, params: Path, params_text: str) -> None:
    """Copy the files that are new, track the folder and write the params. A failure undoes every step."""
    previous = Inputs.load(folder).files if (folder / "manifest.json").exists() else []
    held = {file.path for file in previous}
    try:
        with ExitStack() as undo:
            _make_folder(folder, undo)
            for path in (folder / "manifest.json", _pointer(folder), folder.parent / ".gitignore"):
                _remember(path, undo)
            for path in held - {file.path for file in inputs.files}:
                _delete(path, undo)
            files = [file if file.path in held else _copy(file, folder, undo) for file in inputs.files]
            (folder / "manifest.json").unlink(missing_ok=True)  # it may be a link into DVC's cache
            Inputs(market=inputs.market, files=files).save(folder)
            _remember(params, undo)
            replace_file(params, params_text.encode("utf-8"))
            _track(folder)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"The files could not be stored, so nothing was changed: {error}") from error


def replace_file(path: Path, content: bytes) -> None:
    """In one step, so that a kill leaves the old content or the new."""
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    draft.replace(path)


def _remember(path: Path, undo: ExitStack) -> None:
    if path.exists():
        undo.callback(replace_file, path, path.read_bytes())
    else:
        undo.callback(path.unlink, missing_ok=True)


def _delete(path: Path, undo: ExitStack) -> None:
    for part in _parts(path):
        _remember(part, undo)
        part.unlink(missing_ok=True)
    if path.is_dir():
        undo.callback(path.mkdir, exist_ok=True)
        shutil.rmtree(path)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for step in (*reversed(folder.parents), folder):
        if not step.exists():
            step.mkdir()
            undo.callback(shutil.rmtree, step, ignore_errors=True)


def _copy(file: InputFile, folder: Path, undo: ExitStack) -> InputFile:
    """The copy keeps its name; a later file of the same name goes into a numbered folder."""
    name = file.path.absolute().name
    target, number = folder / file.kind / name, 1
    while target.exists():
        number += 1
        target = folder / file.kind / str(number) / name
    _make_folder(target if file.path.is_dir() else target.parent, undo)
    for part in _parts(file.path):
        copy = target / part.name if file.path.is_dir() else target
        undo.callback(copy.unlink, missing_ok=True)
        shutil.copyfile(part, copy)
    return file.model_copy(update={"path": target})


def _track(folder: Path) -> None:
    command = [sys.executable, "-m", "dvc", "add", folder.as_posix()]
    run = subprocess.run(
        command, env=os.environ | {"DVC_NO_ANALYTICS": "1"}, capture_output=True, encoding="utf-8", errors="replace"
    )
    if run.returncode:
        raise InputError(f"`dvc add {folder}` failed, so nothing was changed:\n{run.stderr.strip()}")
