from pathlib import Path

import pandas as pd
import pytest

from tests.stages import run_stage
from tests.studies import set_params
from tickertone import tables
from tickertone.errors import InputError
from tickertone.paths import LABELLED, Paths
from tickertone.sources.labelled import load_labelled
from tickertone.sources.simulated.texts import labelled_texts

TEXTS = labelled_texts(400, seed=5)
WORDS = {-1: "negative", 0: "neutral", 1: "positive"}


def save(words=WORDS, rows=TEXTS, headers=("text", "label"), **options):
    LABELLED.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame(dict(zip(headers, (rows["text"], rows["polarity"].map(words)), strict=True)))
    table.to_csv(LABELLED / "mine.csv", index=False, **options)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "saved",
    [
        {"words": {-1: "Bearish", 0: " NEUTRAL", 1: "Bullish"}, "headers": ("Sentence", "Sentiment")},
        {"words": {-1: -1.0, 0: 0.0, 1: 1.0}, "sep": ";", "decimal": ",", "encoding": "utf-16"},
        {"rows": TEXTS[::-1]},
    ],
)
def test_any_spelling_gives_the_same_split(saved):
    save()
    expected = load_labelled("mine.csv")
    save(**saved)
    for found, clean in zip(load_labelled("data/labels/mine.csv"), expected, strict=True):
        pd.testing.assert_frame_equal(found, clean)
    assert [len(part) for part in expected] == pytest.approx([320, 80], abs=2)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({"words": {-1: 0, 0: 2, 1: 1}}, "row 2: .* names no class. Write negative, neutral and positive"),
        ({"words": WORDS | {0: "meh"}}, "'meh' in column label names no class"),
        ({"rows": TEXTS[:50]}, "Training needs 100 in all"),
        ({"rows": TEXTS.query("polarity >= 0")}, "has 0 negative"),
        ({"headers": ("text", "mood")}, "needs columns named text and label"),
    ],
)
def test_unclear_files_are_refused(saved, message):
    save(**saved)
    with pytest.raises(InputError, match=message):
        load_labelled("mine.csv")


@pytest.mark.parametrize("name", ["absent.csv", "../../outside.csv"])
def test_a_file_that_dvc_would_not_watch_is_refused(name):
    save()
    Path("outside.csv").write_bytes((LABELLED / "mine.csv").read_bytes())
    with pytest.raises(InputError, match="not tweets, simulated or a file in data/labels/"):
        load_labelled(name)


def test_a_scorer_is_fine_tuned_on_two_classes_of_ones_own(tiny, classifier, capsys):
    save(rows=labelled_texts(900, seed=5).query("polarity != 0"))
    recipe = {"base": str(classifier), "learning_rate": 0.005, "epochs": 6}
    changes = {f"fit_scorer.finetuned.{key}": value for key, value in recipe.items()}
    set_params(
        Path("params.yaml"), {"datasets.demo.labels": "mine.csv", "datasets.demo.scorer": "finetuned", **changes}
    )
    run_stage("fit_scorer")
    report = tables.read_manifest(Paths("demo").scorer)["validation"]
    assert report["negative"]["recall"] > 0.8 and report["positive"]["precision"] > 0.8
    assert "precision" in capsys.readouterr().err
    set_params(Path("params.yaml"), {"datasets.demo.scorer": "svm"})
    with pytest.raises(InputError, match="svm scorer needs negative, neutral and positive"):
        run_stage("fit_scorer")


def test_the_smallest_file_allowed_trains_the_svm(tiny):
    sizes = {-1: 10, 0: 70, 1: 20}
    save(rows=pd.concat(TEXTS[TEXTS["polarity"] == sign].head(size) for sign, size in sizes.items()))
    set_params(Path("params.yaml"), {"datasets.demo.labels": "mine.csv"})
    run_stage("fit_scorer")
    assert tables.read_manifest(Paths("demo").scorer)["texts"] == {"train": 64, "held_out": 16, "removed": 0}
