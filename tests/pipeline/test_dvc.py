"""The pipeline as users drive it, at tiny sizes."""

import json
import re

import pandas as pd
import pytest

from tests.studies import PROJECT, TINY, Study, stages_run

SETTINGS = TINY | {"models": ["ridge", "arima"], "datasets.demo.companies": 6}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("study"), SETTINGS)
    output = study.run("dvc", "repro")
    study.commit("Run")
    return study, output


@pytest.fixture
def study(first_run):
    study, _ = first_run
    yield study
    study.run("git", "reset", "--hard")
    study.run("dvc", "checkout", "--force")


def test_the_planted_effect_is_found_and_marked_as_simulated(first_run):
    study, output = first_run
    summary = study.json("metrics/summary.json")
    assert {model: scores["verdict"] for model, scores in summary.items()} == {
        "no_change": None,
        "majority": None,
        "ridge": "helps",
        "arima": "helps",
    }
    assert summary["ridge"]["rmse"] < summary["no_change"]["rmse"]
    assert "Sentiment helps ridge and arima, which then beat no_change" in output
    for file in [*study.root.glob("metrics/*.*"), *study.root.glob("data/**/manifest.json")]:
        assert "simulated" in file.read_text(), file
    assert study.predictions("ridge-sentiment").attrs["data"] == "simulated"
    general = pd.read_csv(study.root / "data/sentiment/demo/general.csv")
    assert list(general) == ["date", "ticker", "score", "count", "known_at"]


def test_the_arms_share_rows_and_folds(study):
    shared = ["ticker", "date", "y_true", "fold"]
    candidate, control = study.predictions("ridge-sentiment"), study.predictions("ridge-no_sentiment")
    pd.testing.assert_frame_equal(candidate[shared], control[shared])


def test_compare_agrees_with_the_pipeline(study):
    files = [f"data/predictions/demo/ridge-{variant}.parquet" for variant in ("sentiment", "no_sentiment")]
    compared = json.loads(study.run("tickertone", "compare", *files, "--json"))
    reported = study.json("metrics/verdicts.json")["models"]["ridge"]["squared_error"]
    for key in ("verdict", "gain", "low", "high", "p_value"):
        assert compared[key] == reported[key]
    assert compared["data"] == "simulated"


def test_a_second_run_does_nothing(study):
    assert stages_run(study.run("dvc", "repro")) == set()


def test_a_models_settings_rerun_that_model_alone(study):
    study.set({"train.arima.ma": 0})
    assert stages_run(study.run("dvc", "repro")) == {
        "check",
        "train@arima-no_sentiment",
        "train@arima-sentiment",
        "evaluate",
        "forecast",
        "report",
    }


def test_the_graphs_settings_retrain_no_other_model(study):
    study.set({"graph.neighbours": 1})
    assert stages_run(study.run("dvc", "repro")) == {"check", "graph", "report"}


def test_embeddings_are_made_only_for_a_model_that_reads_them(study, classifier):
    folder = study.root / "data/embeddings/demo"
    assert [path.name for path in folder.iterdir()] == ["manifest.json"]
    study.set({"models": ["ridge", "tweet_gnn"], "embed.encoder": str(classifier)})
    trained = {"train@tweet_gnn-no_sentiment", "train@tweet_gnn-sentiment"}
    assert stages_run(study.run("dvc", "repro")) == {
        "check",
        "embed",
        "graph",
        *trained,
        "evaluate",
        "forecast",
        "report",
    }
    assert (folder / "embeddings.npy").exists()
    study.set({"tweet_graph.sentiment.neutral": 0})
    assert stages_run(study.run("dvc", "repro")) & trained == {"train@tweet_gnn-sentiment"}


def test_the_readmes_table_shows_both_variants_in_120_columns(study):
    assert "This run used no text" in study.run("dvc", "exp", "run", "-S", "variant=no_sentiment")
    assert study.json("metrics/summary.json")["ridge"]["verdict"] is None
    assert "Sentiment helps" in study.run("dvc", "exp", "run", "-S", "variant=sentiment", "-S", "evaluate.seed=1")
    assert study.json("metrics/verdicts.json")["tries"] == 2  # with the committed run; a control is no try
    command = re.search(r"^dvc exp show .*", (PROJECT / "README.md").read_text(), re.MULTILINE)[0]
    table = study.run("sh", "-c", command + " --no-pager", COLUMNS=300)
    assert "no_sentiment" in table and "helps" in table
    assert max(len(line.rstrip()) for line in table.splitlines()) <= 120


def test_a_queued_experiment_without_the_effect_finds_none(study):
    study.run("dvc", "exp", "run", "--queue", "--name", "null", "-S", "datasets.demo.signal=0", "-S", "models=[ridge]")
    study.run("dvc", "exp", "run", "--run-all")
    study.run("dvc", "exp", "apply", "null")
    assert study.json("metrics/summary.json")["ridge"]["verdict"] in ("inconclusive", "hurts")
    assert study.json("metrics/verdicts.json")["tries"] >= 2


@pytest.mark.parametrize(
    ("change", "message"),
    [("models=[ridge,lsmt]", "no model 'lsmt'"), ("dataset=nasdaq", "'nasdaq' has no block"), ("variant=x", "variant")],
)
def test_bad_params_stop_the_first_stage(study, change, message):
    output = study.run("dvc", "exp", "run", "-S", change, fails=True)
    assert message in output
    assert stages_run(output) == {"check"}
