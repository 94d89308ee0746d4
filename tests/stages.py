"""The project's own stage scripts, run in this process: quick, and open to patching."""

from functools import partial

from tests.studies import PROJECT
from tickertone.audit import rerun

run_stage, run_to_features, train_arms = (
    partial(run, PROJECT / "stages") for run in (rerun.run_stage, rerun.run_to_features, rerun.train_arms)
)
