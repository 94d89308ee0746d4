"""Throwaway copies of the project, driven through real Git and DVC."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from tickertone.new_study import copy_pipeline
from tickertone.paths import LABELLED
from tickertone.sources.simulated.texts import labelled_texts

PROJECT = Path(__file__).parents[1]

# A demo of three companies over one year, quick to train.
TINY = {
    "models": ["ridge"],
    "datasets.demo.companies": 3,
    "datasets.demo.start": "2023-01-01",
    "datasets.demo.signal": 0.6,
    "datasets.demo.scorer": "svm",
    "datasets.demo.sizes.first_test": "2023-08-01",
    "datasets.demo.sizes.fold_days": 50,
    "datasets.demo.sizes.folds": 2,
    "datasets.demo.sizes.validation_days": 25,
    "datasets.demo.sizes.min_history": 30,
    "datasets.demo.sizes.lookback": 4,
    "datasets.demo.sizes.epochs": 2,
}


def set_params(file, changes):
    """Change params by dotted key."""
    yaml = YAML()
    yaml.preserve_quotes = True
    params = yaml.load(file)
    for key, value in changes.items():
        *parents, last = key.split(".")
        block = params
        for parent in parents:
            block = block[parent]
        block[last] = value
    yaml.dump(params, file)


def use_many_labels():
    """The demo's few labelled texts suit a pretrained encoder. A scorer that starts from nothing needs more."""
    LABELLED.mkdir(parents=True, exist_ok=True)
    labelled_texts(800, seed=1).to_csv(LABELLED / "many.csv", index=False)
    set_params(Path("params.yaml"), {"datasets.demo.labels": "many.csv"})


@dataclass
class Study:
    root: Path

    @classmethod
    def create(cls, root, changes=TINY):
        """The project's pipeline with `changes` to its params, committed to a new repository."""
        copy_pipeline(root)
        study = cls(root)
        study.set(changes)
        study.run("git", "init", "--initial-branch=main")
        study.commit("Start")
        return study

    def clone(self, root):
        self.run("git", "clone", self.root, root)
        return Study(root)

    def run(self, *command, fails=False, **environment):
        """The command's output. It must succeed or, with `fails`, fail without a traceback."""
        identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        result = subprocess.run(
            [str(part) for part in command],
            cwd=self.root,
            env={**os.environ, **identity, "PATH": path, **{key: str(value) for key, value in environment.items()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (result.returncode != 0) == fails, result.stdout
        assert "Traceback" not in result.stdout, result.stdout
        return result.stdout

    def commit(self, message):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message", message)

    def set(self, changes):
        set_params(self.root / "params.yaml", changes)

    def json(self, path):
        return json.loads((self.root / path).read_text())

    def predictions(self, arm, dataset="demo"):
        return pd.read_parquet(self.root / f"data/predictions/{dataset}/{arm}.parquet")


def stages_run(output):
    return {line.split("'")[1] for line in output.splitlines() if line.startswith("Running stage")}
