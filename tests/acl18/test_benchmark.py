from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, matthews_corrcoef

from tests.studies import PROJECT, set_params
from tickertone.acl18 import protocol, runs
from tickertone.acl18.benchmark import count_tries, run_benchmark
from tickertone.acl18.display import describe_benchmark
from tickertone.acl18.inputs import Configuration, Inputs
from tickertone.acl18.scores import final_scores
from tickertone.calendar import TradingCalendar
from tickertone.features.table import feature_table
from tickertone.params import load_params
from tickertone.sources import stocknet
from tickertone.sources.simulated import SimulationSettings, simulate

START, END = pd.Timestamp("2015-01-02"), pd.Timestamp("2015-12-31")
CALENDAR = protocol.MidnightCalendar("XNYS", START, END)


@pytest.fixture
def market(with_texts):
    """A simulation in StockNet's place, with its params."""
    changes = {"scorer": "svm", "labels": "simulated", "sizes.epochs": 2, "sizes.batch": 64}
    set_params(Path("params.yaml"), {f"datasets.stocknet.{key}": value for key, value in changes.items()})
    set_params(Path("params.yaml"), {"train.boosted.trees": 5})
    settings = SimulationSettings(signal=0.8, spillover=0, companies=4, seed=0)
    data = simulate(settings, TradingCalendar("XNYS", START, END), START, END)
    sectors = dict(zip(data.names, "aabb", strict=True))
    return replace(data, sectors=sectors), runs.benchmark_params(load_params())


def test_the_real_data_gives_the_published_samples(shared):
    data = stocknet.read_archive(shared / "data/stocknet-dataset.tar.xz")
    calendar = protocol.MidnightCalendar("XNYS", data.prices["date"].min(), data.prices["date"].max())
    no_text = data.prices.set_index(["date", "ticker"])[[]]
    _, validation, test = protocol.split(feature_table(data.prices, no_text, calendar, "close_to_close", False))
    strict = test[protocol.tweeted_daily(test, data.texts, calendar)]
    assert (len(validation), len(test), len(strict)) == (2555, 3720, 1008)
    assert [(rows["y"] > 0).mean() for rows in (test, strict)] == pytest.approx([0.513, 0.575], abs=0.001)


def test_tweets_count_up_to_the_utc_midnight_before_the_target():
    instants = pd.Series(pd.to_datetime(["2015-10-04 23:59Z", "2015-10-05 00:00Z"]))  # the 5th is a Monday
    assert CALENDAR.decision_day(instants, "open").dt.strftime("%m-%d").tolist() == ["10-02", "10-05"]


def test_the_figures_match_scikit_learn_and_the_interval_is_over_days():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(50), pd.date_range(START, periods=64)], names=["ticker", "date"])
    outcomes = pd.DataFrame({"y": np.tile(rng.standard_normal(64), 50)}, index)  # all stocks move as one
    chances = pd.DataFrame(np.tile(rng.random((64, 5)), (50, 1)), index)
    scores = final_scores(chances, outcomes, load_params(PROJECT / "params.yaml").evaluate)
    for name, measure in (("accuracy", accuracy_score), ("mcc", matthews_corrcoef)):
        assert scores[name]["value"] == pytest.approx(measure(outcomes["y"] > 0, chances.mean(axis=1) > 0.5))
        assert scores[name]["seeds"][3] == pytest.approx(measure(outcomes["y"] > 0, chances[3] > 0.5))
    assert scores["accuracy"]["high"] - scores["accuracy"]["low"] > 0.15  # over rows it would be 0.035


def test_it_finds_a_planted_effect_and_no_choice_depends_on_the_test_period(market):
    data, params = market
    results = run_benchmark(data, params, ["ridge", "tweet_gnn"], test=True)
    ridge = {variant: scores["all"]["accuracy"] for variant, scores in results["models"]["ridge"].items()}
    assert ridge["sentiment"]["low"] > 0.6 > ridge["no_sentiment"]["value"]
    assert len(results["models"]["ensemble"]["sentiment"]["all"]["mcc"]["seeds"]) == 5
    assert results["configurations_tried"] == 16 * 2 + 2 * 2 + 2
    assert "SLOT" in describe_benchmark(results)

    blind = run_benchmark(with_another_future(data, protocol.TEST_START), params, ["ridge", "tweet_gnn"], test=False)
    assert all(blind[key] == results[key] for key in ("search", "inputs", "ensembles"))
    assert "Test" not in describe_benchmark(blind)


def with_another_future(data, target_day):
    """Other prices from `target_day` on, and other texts from the UTC midnight that starts it."""
    prices, texts = data.prices.copy(), data.texts.copy()
    later = prices["date"] >= target_day
    shock = np.exp(np.random.default_rng(0).normal(0, 0.05, (later.sum(), 1)))
    prices.loc[later, ["open", "high", "low", "close", "adj_close", "volume"]] *= shock
    texts.loc[texts["published_at"] >= target_day.tz_localize("UTC"), "text"] += " Investors are thrilled."
    return replace(data, prices=prices, texts=texts)


def test_no_input_knows_its_target_day(market, tmp_path):
    (data, params), target_day, seen = market, pd.Timestamp("2015-11-03"), []
    everything = Configuration(True, True, True, True)
    for number, version in enumerate([data, with_another_future(data, target_day)]):
        inputs = Inputs(version, params, tmp_path / str(number), embed=True)
        table = inputs.nodes(inputs.table(everything, True), True)
        table["edge_sum"] = inputs.tweet_graph(everything, True).weights.sum(axis=1)
        seen.append(table.drop(columns=table.filter(regex="^(y|end_price)(_|$)").columns))
    assert not seen[0].equals(seen[1]) and {"context_sector_text_evidence", "text_own_words"} <= set(seen[0])
    pd.testing.assert_frame_equal(*(table[table["date"] < target_day] for table in seen), check_exact=True)


def test_the_other_kinds_of_model_forecast_every_sample(market, tmp_path):
    (data, params), configuration = market, Configuration(True, False, False, True)
    inputs = Inputs(data, params, tmp_path, embed=True)
    table = inputs.table(configuration, with_text=True)
    for name in ("arima", "stgnn", "mix_lstm"):
        chances = runs.chances(name, inputs, configuration, table, True, 1).test
        assert chances.shape == (len(protocol.split(table)[2]), 1) and chances[0].between(0, 1).all()


def test_tries_add_up_over_runs_with_other_settings(tiny):
    params = load_params()
    assert [count_tries(34, params, [name]) for name in ("ridge", "lstm", "ridge")] == [34, 68, 68]
