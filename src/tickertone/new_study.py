"""A new study: a copy of this package and its pipeline, committed to Git."""

import shutil
import subprocess
import tomllib
from pathlib import Path

from ruamel.yaml import YAML

from tickertone.errors import InputError
from tickertone.git import git
from tickertone.paths import Paths
from tickertone.progress import say

_PACKAGE = Path(__file__).parent
_PACKAGED = _PACKAGE.with_name("tickertone_study")  # a wheel's copy of the pipeline files


def start_study(folder: Path) -> None:
    if not shutil.which("git"):
        raise InputError("A study is a Git repository, and git is not on PATH. Install it.")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    try:
        copy_pipeline(folder)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error}") from error
    _start_on_the_demo(folder)
    _git(folder, "init", "--initial-branch=main")
    for key, value in (("user.name", "tickertone"), ("user.email", "tickertone@localhost")):
        if not git("config", key, folder=folder).strip():  # DVC's experiments are commits, and need an author
            _git(folder, "config", key, value)
            say(f"Git has no {key}, so this study uses {value}. Change it there with `git config {key} ...`.")
    _git(folder, "add", "--all")
    _git(folder, "commit", "--message", "Start a tickertone study")


def copy_pipeline(folder: Path) -> None:
    for name, source in (_pipeline_files() | {"src/tickertone": _PACKAGE}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(source, folder / name)


def _pipeline_files() -> dict[str, Path]:
    """By their place in a study. In a checkout they are the files that its wheel would get."""
    if _PACKAGED.is_dir():
        return {path.name: path for path in _PACKAGED.iterdir()}
    checkout = _PACKAGE.parents[1]
    settings = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))
    return {name: checkout / name for name in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]}


def _start_on_the_demo(folder: Path) -> None:
    """A checkout's params may name datasets that were added to it, whose files stay behind."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 200
    params = yaml.load(folder / "params.yaml")
    added = [name for name in params["datasets"] if not (folder / Paths(name).inputs).exists()]
    if added or (params["dataset"], params["variant"]) != ("demo", "sentiment"):
        for name in added:
            del params["datasets"][name]
        params.update(dataset="demo", variant="sentiment")
        yaml.dump(params, folder / "params.yaml")


def _git(folder: Path, *arguments: str) -> None:
    result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        raise InputError(f"The files are in {folder}, but `git {arguments[0]}` failed there: {result.stderr.strip()}")
