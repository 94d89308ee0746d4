import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tests.studies import PROJECT, Study
from tickertone import tables
from tickertone.paths import Paths

PATHS = Paths("demo")
MODELS = ["ridge", "gru", "stgnn", "tweet_gnn"]
SLOW_MODEL = """
import time
from pathlib import Path

from tickertone.models.no_change import NoChange


class Slow(NoChange):
    def fit(self, *arguments):
        with (Path.home() / "fits").open("a") as file:
            print("started", file=file)
        time.sleep(4)
        return super().fit(*arguments)


MODEL = Slow
"""


@pytest.fixture
def study(tiny):
    for folder in ("src", "stages"):
        shutil.copytree(PROJECT / folder, tiny / folder, ignore=shutil.ignore_patterns("__pycache__"))
    return Study(tiny)


def stage(study, command, **options):
    name, *arguments = command.split()
    return study.run(sys.executable, f"stages/{name}.py", *arguments, PYTHONPATH="src", **options)


def test_a_cluster_gives_the_same_results_and_fills_the_same_cache(study, cluster, classifier, tmp_path):
    study.set({"models": MODELS, "datasets.demo.scorer": str(classifier), "datasets.demo.sizes.seeds": 1})
    shutil.rmtree(PATHS.scorer)
    stage(study, "fit_scorer")
    results = []
    for name, where in (("local", {}), ("cluster", cluster.environment)):
        for folder in (PATHS.sentiment, PATHS.embeddings, PATHS.graphs):
            shutil.rmtree(folder)
        everything = ["-m", "tickertone.audit.rerun", "stages"]
        said = study.run(sys.executable, *everything, PYTHONPATH="src", TICKERTONE_CACHE=tmp_path / name, **where)
        assert "Scoring 1,251 texts" in said and "Embedding 0 texts" in said
        forecasts = pd.concat(tables.read_table(PATHS.predictions(model, "sentiment")) for model in MODELS)
        results.append(
            (
                np.load(PATHS.embeddings / "embeddings.npy"),
                forecasts,
                sorted(PATHS.model("gru", "sentiment").rglob("*")),
            )
        )
        shutil.rmtree(PATHS.model("gru", "sentiment"))

    (embeddings, forecasts, files), on_cluster = results
    assert np.allclose(embeddings, on_cluster[0], atol=0.002) and files == on_cluster[2]
    pd.testing.assert_frame_equal(forecasts, on_cluster[1], atol=1e-4, rtol=1e-3)
    assert not (tmp_path / "cluster/compiled").exists()  # no network was trained here
    shutil.rmtree(PATHS.sentiment)
    assert "Scoring 0 texts" in stage(study, "score", TICKERTONE_CACHE=tmp_path / "cluster")


def test_another_encoder_embeds_on_the_cluster(study, cluster, classifier, tmp_path):
    study.set({"models": ["tweet_gnn"], "embed.encoder": str(classifier)})
    vectors = []
    for name, where in (("local", {}), ("cluster", cluster.environment)):
        shutil.rmtree(PATHS.embeddings)
        assert "Embedding 1,251 texts" in stage(study, "embed", TICKERTONE_CACHE=tmp_path / name, **where)
        vectors.append(np.load(PATHS.embeddings / "embeddings.npy"))
    assert np.allclose(*vectors, atol=0.002)


def test_a_workers_error_reaches_the_user_as_a_message(study, cluster, classifier):
    study.set({"models": ["tweet_gnn"], "embed.encoder": str(classifier), "train.tweet_gnn.threshold": 0.4})
    study.run(sys.executable, "-c", "from tickertone.audit.rerun import *; run_to_features(Path('stages'))")
    assert "training days have one label" in stage(
        study, "train tweet_gnn sentiment", fails=True, **cluster.environment
    )


def test_a_users_own_model_finishes_when_a_node_dies(study, cluster):
    package = study.root / "src/tickertone/models"
    (package / "slow.py").write_text(SLOW_MODEL)
    registry = package / "__init__.py"
    registry.write_text(registry.read_text().replace("MODELS = (", 'MODELS = ("slow",'))
    study.set({"datasets.demo.sizes.fold_days": 15, "datasets.demo.sizes.folds": 6})
    with ThreadPoolExecutor(1) as background:
        training = background.submit(stage, study, "train slow sentiment", **cluster.environment)
        while not (cluster.homes[1] / "fits").exists():
            assert not training.done(), training.result()
            time.sleep(0.1)
        cluster.kill(1)
        training.result()
    assert tables.read_table(PATHS.predictions("slow", "sentiment"))["fold"].nunique() == 6
    assert sum((home / "fits").read_text().count("started") for home in cluster.homes) == 6 + 1 + 1  # final, and lost
