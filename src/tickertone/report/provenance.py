"""What made a run: its revision, its data and its params."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tickertone.git import git
from tickertone.report.run import Run
from tickertone.report.words import Table


def revision() -> str:
    commit = git("rev-parse", "--verify", "--quiet", "HEAD", folder=Path()).strip()  # a queued run has its own
    changes = git("status", "--porcelain", "--", "src", "stages", folder=Path())
    edited = " with uncommitted changes to the code" * bool(changes)
    return f"tickertone {version('tickertone')}, {f'on commit {commit}{edited}' if commit else 'outside Git'}"


def data_hashes(run: Run) -> Table:
    """Of the run's data as `dvc.lock` names it, which is how a remote files it."""
    lock = Path("dvc.lock")
    stages = YAML(typ="safe").load(lock)["stages"] if lock.exists() else {}
    hashes = {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", ())}
    paths = run.paths
    wanted = [
        paths.raw,
        paths.prepared,
        paths.scorer,
        paths.sentiment / "general.csv",
        *map(paths.features, run.variants),
    ]
    return [["data", "MD5"], *([path, hashes[path]] for path in map(Path.as_posix, wanted) if path in hashes)]


def used_params(run: Run) -> dict[str, Any]:
    """By dotted key, without the blocks of other datasets and models."""
    content = run.params.model_dump(mode="json")
    content["datasets"] = {name: block for name, block in content["datasets"].items() if name == run.paths.dataset}
    content["train"] = {name: block for name, block in content["train"].items() if name in run.models}
    return _flat(content)


def _flat(block: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in block.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {f"{prefix}{key}": value}
    return flat
