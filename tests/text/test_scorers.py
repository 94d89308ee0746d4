import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tests.stages import run_stage
from tests.studies import set_params, use_many_labels
from tickertone import tables
from tickertone.cli import main
from tickertone.errors import InputError
from tickertone.params import Score, load_params
from tickertone.paths import Paths, cache_folder
from tickertone.sources.simulated.texts import labelled_texts
from tickertone.text.scorers import load_classifier, load_scorer
from tickertone.text.scorers.training import split_labelled
from tickertone.text.scoring import score_texts

PATHS = Paths("demo")
TEXTS = labelled_texts(60, seed=9)["text"].tolist()


def settings(**changes):
    return Score(**{"max_tokens": 64, "precision": "fp32", "quiet_days": "decay", "half_life": 1} | changes)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TICKERTONE_CACHE", str(tmp_path / "cache"))


def relabelled(classifier, folder, labels):
    shutil.copytree(classifier, folder)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"id2label": dict(enumerate(labels)), "label2id": None}))
    return str(folder)


@pytest.mark.parametrize(
    "labels",
    [["positive", "negative", "neutral"], ["Neutral", "Positive", "Negative"], ["Bearish", "Bullish", "Neutral"]],
    ids=["ProsusAI/finbert", "yiyanghkust/finbert-tone", "tweets"],
)
def test_scores_match_the_transformers_pipeline_in_any_label_order(classifier, tmp_path, labels):
    from transformers import pipeline

    folder = relabelled(classifier, tmp_path / "model", labels)
    signs = {"positive": 1, "bullish": 1, "negative": -1, "bearish": -1, "neutral": 0}
    replies = pipeline("text-classification", folder, top_k=None)(TEXTS)
    expected = [sum(signs[item["label"].lower()] * item["score"] for item in reply) for reply in replies]
    assert np.ptp(expected) > 0.05
    assert score_texts(TEXTS, load_classifier(folder, None, settings())) == pytest.approx(expected, abs=1e-5)


def test_labels_without_a_meaning_are_refused(classifier, tmp_path):
    with pytest.raises(InputError, match="LABEL_0"):
        load_classifier(relabelled(classifier, tmp_path / "model", ["LABEL_0", "LABEL_1", "LABEL_2"]), None, settings())


def test_a_score_does_not_depend_on_its_batch(classifier):
    scorer = load_classifier(str(classifier), None, settings(precision="auto"))
    alone = [next(scorer.score_batches([text]))[1][0] for text in TEXTS]
    assert score_texts(TEXTS, scorer) == pytest.approx(alone, abs=0.008)


def test_each_distinct_text_is_scored_once(classifier, capsys):
    scorer = load_classifier(str(classifier), None, settings())
    first = score_texts(TEXTS[:10] * 3, scorer)
    second = score_texts(TEXTS[:15], scorer)
    assert first[:10].tolist() == second[:10].tolist()
    notes = capsys.readouterr().err
    assert "Scoring 10 texts; 0 more" in notes and "Scoring 5 texts; 10 more" in notes


def test_the_cache_key_covers_the_files_and_the_truncation(classifier, tmp_path):
    swapped = relabelled(classifier, tmp_path / "model", ["negative", "positive", "neutral"])
    choices = [(classifier, settings()), (classifier, settings(max_tokens=9)), (swapped, settings())]
    assert len({load_classifier(str(folder), None, chosen).key for folder, chosen in choices}) == 3


WRITER = """
import os, signal, sys
from tickertone.text.cache import Cache
for batch in range(100):
    Cache("scores", "key").store([f"{sys.argv[1]}{batch}", f"both{batch}"], [0.25, 0.5])
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_the_cache_keeps_the_work_of_parallel_writers_that_are_killed():
    from tickertone.text.cache import Cache

    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [-signal.SIGKILL] * 2
    assert (
        len(Cache("scores", "key").look_up(f"{name}{batch}" for name in ("a", "b", "both") for batch in range(100)))
        == 300
    )


def test_training_shares_no_text_with_validation(tiny):
    labelled = pd.DataFrame({"text": [*TEXTS, *TEXTS], "label": [0, 1] * len(TEXTS)})
    validation = pd.DataFrame({"text": [text.upper() for text in TEXTS[:10]]})
    train, held_out = split_labelled(labelled, validation, load_params().fit_scorer)
    assert sorted([*train["text"], *held_out["text"]]) == sorted(TEXTS[10:])


@pytest.mark.parametrize("name", ["svm", "finetuned", "accurate"])
def test_a_built_in_scorer_learns_good_from_bad(tiny, classifier, name):
    use_many_labels()
    recipe = {"base": str(classifier), "learning_rate": 0.005, "epochs": 6, "nudge": 0.2}
    changes = {f"fit_scorer.{each}.{key}": value for each in ("finetuned", "accurate") for key, value in recipe.items()}
    set_params(Path("params.yaml"), {"datasets.demo.scorer": name, **changes})
    shutil.rmtree(PATHS.scorer)
    run_stage("fit_scorer")
    assert tables.read_manifest(PATHS.scorer)["validation"]["accuracy"] > 0.85
    texts = ["Elmdale reports record demand for its trade kit. Great news", "Elmdale recalls its trade kit. Ouch"]
    good, bad = score_texts(texts, load_scorer(PATHS.scorer, settings()))
    assert good > 0.5 > -0.5 > bad


def test_datasets_share_one_training_until_its_settings_change(tiny, classifier):
    def trains(changes):
        set_params(Path("params.yaml"), changes)
        before = set(cache_folder().glob("scorer-*"))
        run_stage("fit_scorer")
        return set(cache_folder().glob("scorer-*")) != before

    base = shutil.copytree(classifier, tiny / "base")
    assert trains(
        {"datasets.demo.scorer": "finetuned", "fit_scorer.finetuned.base": "base", "fit_scorer.finetuned.epochs": 1}
    )
    assert not trains({"dataset": "stocknet", "datasets.stocknet.labels": "simulated"})
    weights = [(Paths(name).scorer / "model.safetensors").read_bytes() for name in ("demo", "stocknet")]
    assert weights[0] == weights[1]
    assert not trains({"fit_scorer.accurate.epochs": 9})
    assert trains({"fit_scorer.seed": 1})
    assert trains({"score.max_tokens": 8})
    (base / "config.json").write_text((base / "config.json").read_text() + "\n")
    assert trains({})


def test_svm_reaches_the_papers_accuracy(tiny, shared, monkeypatch):
    monkeypatch.setenv("TICKERTONE_MIRROR", str(shared / "data"))
    set_params(Path("params.yaml"), {"datasets.demo.labels": "tweets"})
    run_stage("fit_scorer")
    assert tables.read_manifest(PATHS.scorer)["validation"]["accuracy"] >= 0.8296


def test_a_folder_is_copied_without_its_code_and_scores_the_dataset(tiny, classifier):
    folder = shutil.copytree(classifier, tiny / "mine")
    (folder / "modeling.py").write_text("raise SystemExit")
    set_params(Path("params.yaml"), {"datasets.demo.scorer": "mine"})
    run_stage("fit_scorer")
    shutil.rmtree(folder)
    before = (PATHS.sentiment / "general.csv").read_text()
    run_stage("score")
    assert not list(PATHS.scorer.glob("*.py"))
    assert (PATHS.sentiment / "general.csv").read_text() != before


def test_an_unreachable_model_is_named(tiny):
    set_params(Path("params.yaml"), {"datasets.demo.scorer": "nobody/nothing"})
    script = Path(__file__).parents[2] / "stages/fit_scorer.py"
    run = subprocess.run([sys.executable, script], env=os.environ | {"HF_HUB_OFFLINE": "1"}, capture_output=True)
    assert run.returncode == 1
    assert b"Could not get the model 'nobody/nothing'" in run.stderr and b"Traceback" not in run.stderr


def test_the_score_command_keeps_rows_in_order(classifier, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"id": [3, 1, 2], "text": [TEXTS[0], "", "=1+1"]}).to_csv("texts.csv", index=False)
    result = CliRunner().invoke(main, ["score", "texts.csv", "--model", str(classifier)])
    printed = pd.read_csv(io.StringIO(result.stdout))
    assert printed["id"].tolist() == [3, 1, 2]
    assert printed["score"].between(-1, 1).tolist() == [True, False, True]
    assert printed["text"][2] == "'=1+1"
