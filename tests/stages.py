"""The pipeline's own stage scripts, run in this process: quick, and open to patching."""

import runpy

from tests.studies import PROJECT
from tickertone.evaluation.study import arms
from tickertone.params import load_params


def run_stage(name, *arguments):
    runpy.run_path(str(PROJECT / "stages" / f"{name}.py"))[name].main(list(arguments), standalone_mode=False)


def run_to_features():
    """From the raw files and a fitted scorer to all that models read."""
    run_stage("prepare")
    run_stage("score")
    run_stage("embed")
    run_stage("topics")
    for variant in dict.fromkeys(variant for _, variant in arms(load_params())):
        run_stage("features", variant)
    run_stage("graph")
