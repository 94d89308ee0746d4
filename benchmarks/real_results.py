"""The current dataset's verdicts for each target, with text and with each control. Run it after `dvc repro`.

It runs the pipeline's stages in one process, and skips the final fits, which only `forecast` uses. Each run's metrics
go to metrics/results/<dataset>/<target>/<run>/.
"""

import contextlib
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import click
from measuring import PROJECT

from tickertone.audit import rerun
from tickertone.audit.scratch import copy_study, write_params
from tickertone.evaluation.study import arms
from tickertone.features.folds import FINAL, study_folds
from tickertone.models.core import walk_forward
from tickertone.params import CONTROL, load_params
from tickertone.paths import METRICS, Paths
from tickertone.sources import open_source

STAGES = PROJECT / "stages"
DECISIONS = {"close_to_close": "close", "gap": "open", "open_to_close": "open"}


def runs(params, target, controlled):
    study = params.model_copy(update={"target": target, "decision": DECISIONS[target], "variant": "sentiment"})
    yield "sentiment", study
    fewer = study.model_copy(update={"models": list(controlled) or params.models})
    if target == "gap":
        yield (
            "no_move_reports",
            fewer.model_copy(update={"prepare": params.prepare.model_copy(update={"move_reports": "drop"})}),
        )
    for control in ("shuffled_text", "stale_text", "count_only"):
        yield control, fewer.model_copy(update={"variant": control})


def test_folds(*arguments):
    return {name: fold for name, fold in study_folds(*arguments).items() if name != FINAL}


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(DECISIONS))
@click.option("--controlled", multiple=True, help="Only these models run under the controls.")
def main(targets, controlled):
    params = load_params()
    raw, results = open_source(params).read(), METRICS.resolve() / "results" / params.dataset
    for target in targets or DECISIONS:
        with TemporaryDirectory() as scratch, mock.patch.object(walk_forward, "study_folds", test_folds):
            copy_study(raw, params, Path(scratch))
            with contextlib.chdir(scratch):
                for name, study in runs(params, target, controlled):
                    write_params(study, Path())
                    rerun.run_to_features(STAGES)
                    trained = {
                        arm
                        for arm in arms(study)
                        if arm[1] == CONTROL and Paths(study.dataset).predictions(*arm).exists()
                    }
                    rerun.train_arms(STAGES, [arm for arm in arms(study) if arm not in trained])
                    rerun.run_stage(STAGES, "evaluate")
                    shutil.copytree(METRICS, results / target / name, dirs_exist_ok=True)


main()
