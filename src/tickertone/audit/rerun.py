"""A study's own stage scripts, run one after another in this process and its working directory, without DVC."""

import runpy
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from tickertone.params import CONTROL, load_params
from tickertone.paths import Paths


def run_stage(stages: Path, name: str, *arguments: str) -> None:
    runpy.run_path(str(stages / f"{name}.py"))[name].main(list(arguments), standalone_mode=False)


def run_to_features(stages: Path) -> None:
    """From the raw files and a fitted scorer to all that models read."""
    for name in ("prepare", "score", "embed", "topics"):
        run_stage(stages, name)
    for variant in dict.fromkeys([CONTROL, load_params().variant]):
        run_stage(stages, "features", variant)
    run_stage(stages, "graph")


def train_arms(stages: Path, arms: Sequence[tuple[str, str]]) -> None:
    for arm in arms:
        shutil.rmtree(Paths(load_params().dataset).model(*arm), ignore_errors=True)
        run_stage(stages, "train", *arm)


if __name__ == "__main__":
    from tickertone.errors import InputError
    from tickertone.evaluation.study import arms

    try:
        run_to_features(Path(sys.argv[1]))
        for arm in arms(load_params()):
            print(*arm, flush=True)  # for the caller's progress bar
            train_arms(Path(sys.argv[1]), [arm])
    except InputError as error:
        sys.exit(error.message)
