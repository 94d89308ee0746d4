"""A throwaway copy of a study, which runs the study's own code on other data."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from tickertone import tables
from tickertone.errors import InputError
from tickertone.evaluation.study import Arm, arms
from tickertone.params import Params
from tickertone.paths import Paths, study_root
from tickertone.progress import progress_bar
from tickertone.sources.base import MarketData

_LOG_LINES = 15


def forecasts_from(data: MarketData, params: Params, folder: Path, title: str) -> dict[Arm, pd.DataFrame]:
    """Run the stages after `collect` in the new `folder`. A new process, so that no model can remember a run."""
    root, paths = study_root(), Paths(params.dataset)
    copy_study(data, params, folder)
    code = os.pathsep.join(filter(None, [str(root / "src"), os.environ.get("PYTHONPATH")]))
    with (
        (folder / "log").open("w", encoding="utf-8") as log,
        progress_bar(title, total=len(arms(params)), unit="model") as bar,
        subprocess.Popen(
            [sys.executable, "-m", "tickertone.audit.rerun", tables.existing(root / "stages")],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": code, "DVC_ROOT": str(root)},
            stdout=subprocess.PIPE,
            stderr=log,
        ) as process,
    ):
        for _ in process.stdout or ():
            bar.update()
    if process.returncode:
        lines = (folder / "log").read_text(encoding="utf-8", errors="replace").splitlines()
        raise InputError("\n".join([f"The audit's run failed ({title}):", *lines[-_LOG_LINES:]]))
    return {arm: tables.read_table(folder / paths.predictions(*arm)) for arm in arms(params)}


def copy_study(data: MarketData, params: Params, folder: Path) -> None:
    """All that the stages after `collect` and `fit_scorer` need."""
    paths = Paths(params.dataset)
    data.save(folder / paths.raw, params.data.origin)
    shutil.copytree(tables.existing(paths.scorer), folder / paths.scorer)
    for record in (paths.sentiment, paths.embeddings):  # they spare a clone with an empty cache the scoring
        if record.exists():
            shutil.copytree(record, folder / record)
    write_params(params, folder)


def write_params(params: Params, folder: Path) -> None:
    """With a source that reads its raw folder as `MarketData.save` wrote it."""
    block = params.data.model_dump(mode="json")
    if params.data.origin != "simulated":
        block = {key: value for key, value in block.items() if key not in (params.data.model_extra or {})}
        block["source"] = "files"
    content = params.model_dump(mode="json") | {"datasets": {params.dataset: block}}
    YAML(typ="safe", pure=True).dump(content, folder / "params.yaml")
