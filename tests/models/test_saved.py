import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.stages import run_stage, run_to_features
from tests.studies import set_params
from tickertone import tables
from tickertone.errors import InputError
from tickertone.models import MODELS
from tickertone.models.core.saved import SavedModel
from tickertone.paths import Paths

PATHS = Paths("demo")
REPLAY = """
import sys
from tickertone.models.core.saved import SavedModel
from tickertone.paths import Paths
for name in sys.argv[1:]:
    model = SavedModel(Paths("demo").model(name, "sentiment"))
    table, tweets = model.read_inputs(Paths("demo"), "sentiment")
    model.predict(table, tweets, table[table["date"] >= "2023-10-11"], "fold1").to_parquet(f"{name}.parquet")
"""


def test_a_new_process_reproduces_the_pipelines_forecasts(with_texts):
    set_params(Path("params.yaml"), {"train.ridge.pooled": False, "train.ridge.form": "levels"})
    for name in MODELS:
        run_stage("train", name, "sentiment")
    for graph in PATHS.graphs.glob("*.safetensors"):
        graph.unlink()  # a saved model carries its own
    subprocess.run([sys.executable, "-c", REPLAY, *MODELS], check=True)
    for name in MODELS:
        replayed = pd.read_parquet(f"{name}.parquet").set_index(["ticker", "date", "horizon"])
        original = tables.read_table(PATHS.predictions(name, "sentiment")).query("fold == 1")
        original = original.set_index(replayed.index.names)[replayed.columns]
        pd.testing.assert_frame_equal(replayed.loc[original.index], original, atol=1e-7, obj=name)


def latest_forecast(name):
    model = SavedModel(PATHS.model(name, "sentiment"))
    return model.forecast(*model.read_inputs(PATHS, "sentiment"))


def test_the_final_model_forecasts_from_the_last_day(tiny):
    run_stage("train", "stgnn", "sentiment")
    forecasts = latest_forecast("stgnn")
    assert set(forecasts["date"]) == {pd.Timestamp("2023-12-29")} and len(forecasts) == 3 * 7
    assert ((forecasts["low"] < forecasts["y_pred"]) & (forecasts["y_pred"] < forecasts["high"])).all()
    assert tables.read_manifest(PATHS.model("stgnn", "sentiment"))["trained_to"] == "2023-12-29"


def rewrite_prices(change):
    tables.write_table(change(tables.read_table(PATHS.raw / "prices.parquet")), PATHS.raw / "prices.parquet")
    run_to_features()


def test_a_later_split_leaves_returns_alone_and_is_refused_by_a_model_of_levels(tiny):
    set_params(Path("params.yaml"), {"train.ridge.form": "levels"})
    for name in ("ridge", "arima"):
        run_stage("train", name, "sentiment")
    before = latest_forecast("arima")
    quotes = ("open", "high", "low", "close", "adj_close")
    rewrite_prices(lambda bars: bars.assign(**{name: bars[name] / 10 for name in quotes}))
    pd.testing.assert_frame_equal(latest_forecast("arima"), before, atol=1e-6)
    with pytest.raises(InputError, match="those of SIMAW have been restated"):
        latest_forecast("ridge")


def test_a_ticker_that_the_data_has_lost_is_named(tiny, capsys):
    run_stage("train", "ridge", "sentiment")
    rewrite_prices(lambda bars: bars[bars["ticker"] != "SIMAW"])
    assert "SIMAW" not in set(latest_forecast("ridge")["ticker"])
    assert "no forecast for SIMAW" in capsys.readouterr().err


def test_a_stray_late_text_makes_no_fold(tiny):
    texts = tables.read_table(PATHS.raw / "texts.parquet")
    day = texts["published_at"].dt.strftime("%Y-%m-%d")
    kept = pd.concat([texts[day < "2023-09-30"], texts[day == "2023-12-18"]])
    tables.write_table(kept, PATHS.raw / "texts.parquet")
    (PATHS.raw / "coverage.parquet").unlink(missing_ok=True)
    set_params(Path("params.yaml"), {"datasets.demo.sizes.folds": None})
    run_to_features()
    run_stage("train", "stgnn", "sentiment")
    assert list(tables.read_manifest(PATHS.model("stgnn", "sentiment"))["tickers"]) == ["fold0", "fold1", "final"]
    assert latest_forecast("stgnn")["date"].max() < pd.Timestamp("2023-11-01")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "gap"}, "has target=close_to_close, and the data gap"),
        ({"score.half_life": 9}, "has text.half_life=2.0, and the data 9.0"),
        ({"datasets.demo.scorer": "finetuned"}, "has text.scorer=svm, and the data finetuned"),
        ({"topics.keywords.finance": ["bank"]}, r"has topics.finance=.*, and the data \['bank'\]"),
        ({"topics.keywords": {"weather": ["storm"]}}, "has topics.artificial_intelligence=.*, and the data None"),
    ],
    ids=str,
)
def test_data_that_does_not_fit_is_refused_by_name(tiny, changes, message):
    run_stage("train", "stgnn", "sentiment")
    set_params(Path("params.yaml"), changes)
    shutil.rmtree(PATHS.graphs)
    run_to_features()
    with pytest.raises(InputError, match=message):
        latest_forecast("stgnn")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tweet_graph.sentiment.bearish": -2}, "has tweet_graph.sentiment.bearish=-1.0, and the data -2.0"),
        ({"embed.encoder": "other"}, "has tweet_graph.encoder="),
    ],
    ids=str,
)
def test_a_tweet_graph_made_another_way_is_refused(with_texts, classifier, changes, message):
    run_stage("train", "tweet_gnn", "sentiment")
    assert len(latest_forecast("tweet_gnn")) == 3
    config = shutil.copytree(classifier, Path("other")) / "config.json"
    config.write_text(config.read_text().replace("gelu", "relu"))
    set_params(Path("params.yaml"), changes)
    run_to_features()
    with pytest.raises(InputError, match=message):
        latest_forecast("tweet_gnn")
