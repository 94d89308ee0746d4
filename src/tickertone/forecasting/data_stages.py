"""Bringing the tables that saved models read up to date, through DVC, without training anything."""

import os
import subprocess
import sys
from collections.abc import Collection, Iterable
from graphlib import TopologicalSorter
from pathlib import Path

from dvc.exceptions import DvcException
from dvc.repo import Repo

from tickertone.errors import InputError
from tickertone.models.core.saved import SavedModel
from tickertone.params import Params
from tickertone.paths import Paths

# A new scorer would change the meaning of a saved model's inputs.
_TRAINING_STAGES = {"fit_scorer", "baseline", "train"}


def update_tables(params: Params, models: Iterable[SavedModel]) -> None:
    """Run whichever data stages are out of date. Their notes and errors reach standard error."""
    stages = _stages_behind({model.input_file(Paths(params.dataset), params.variant) for model in models})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    run = subprocess.run(
        [sys.executable, "-m", "dvc", "repro", "--single-item", *stages],
        env=os.environ | {"DVC_NO_ANALYTICS": "1", "PATH": path},
        stdout=subprocess.DEVNULL,
    )
    if run.returncode:
        raise InputError(
            "The data could not be brought up to date, for the reason above, so there is no forecast. "
            "If files are missing, run `dvc pull`."
        )


def _stages_behind(files: Collection[Path]) -> list[str]:
    """The stages that the files are made by, earliest first."""
    try:
        with Repo() as repo:
            needs = repo.index.graph
    except DvcException as error:
        raise InputError(f"DVC cannot read the pipeline: {error}. Run this from the root of a study.") from error
    wanted = {
        stage
        for stage in needs
        if any(file.resolve().is_relative_to(out.fs_path) for out in stage.outs for file in files)
    }
    order = list(TopologicalSorter({stage: list(needs[stage]) for stage in needs}).static_order())
    for stage in reversed(order):
        if stage in wanted:
            wanted.update(needs[stage])
    return [
        stage.addressing
        for stage in order
        if stage in wanted and stage.cmd and stage.name.partition("@")[0] not in _TRAINING_STAGES
    ]
