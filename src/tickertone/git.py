"""Asking Git about a study."""

import re
import shutil
import subprocess
from pathlib import Path

from tickertone.paths import study_root

_EXPERIMENT = re.compile(r"refs/exps/[0-9a-f]{2}/[0-9a-f]+/(.+)")  # DVC keeps its queue under other names


def git(*arguments: str, given: str = "", folder: Path | None = None) -> str:
    """What the command prints; nothing, outside a repository."""
    if not shutil.which("git"):
        return ""
    command = ["git", "-C", str(folder or study_root()), *arguments]
    return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", errors="replace").stdout


def experiments(folder: Path | None = None) -> dict[str, str]:
    """The name of each of DVC's experiments by its commit, newest first."""
    listed = git(
        "for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname)", "refs/exps", folder=folder
    )
    refs = (line.split(" ", 1) for line in listed.splitlines())
    return {commit: found[1] for commit, ref in refs if (found := _EXPERIMENT.fullmatch(ref))}


def committed_runs() -> dict[str, str]:
    """The subject of each commit that holds new metrics, by that commit, newest first."""
    listed = git("log", "--branches", "--tags", "--format=%H %s", "--", "metrics/summary.json")
    return {commit: subject for commit, _, subject in (line.partition(" ") for line in listed.splitlines())}
