import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from tests.studies import PROJECT
from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.features.candles import SEVEN_INPUTS, candles
from tickertone.graphs import tweets
from tickertone.graphs.stationarity import stationarity
from tickertone.params import load_params
from tickertone.paths import Paths

PATHS = Paths("demo")
SETTINGS = load_params(PROJECT / "params.yaml").tweet_graph
CALENDAR = TradingCalendar("XNYS", pd.Timestamp("2024-01-02"), pd.Timestamp("2024-01-31"))
DAYS = pd.DataFrame({"date": CALENDAR.closes["2024-01":"2024-01"].index, "ticker": "A"})
NOON = pd.Timestamp("2024-01-03 17:00Z")


def edges(decision="close", changes=None, **columns):
    texts = pd.DataFrame({"published_at": NOON, "ticker": "A", "text": "up", "score": 1.0} | columns)
    texts = tables.conform(texts, tables.TEXTS).assign(embedding_row=range(len(texts)))
    return tweets.text_edges(DAYS, texts, CALENDAR, decision, SETTINGS.model_copy(update=changes))


def test_a_text_without_engagement_has_the_weight_of_its_class():
    assert edges(score=[-0.9, 0.1, 0.9])["weight"].tolist() == [-1, 0.1, 1]


def test_only_counts_read_before_the_decision_add_weight():
    posts = {"likes": 2, "comments": 3, "counted_at": [NOON, CALENDAR.closes["2024-01-03"], pd.NaT]}
    engaged = 1 + np.log(1 + 0.5 * 2 + 3)
    assert edges(**posts)["weight"].tolist() == pytest.approx([engaged, 1, 1])
    assert edges("open", **posts)["weight"].tolist() == pytest.approx([engaged, engaged, 1])
    assert edges(changes={"late_counts": True}, **posts)["weight"].tolist() == pytest.approx([engaged] * 3)


def test_relevance_falls_with_age_repetition_and_cashtags():
    earlier = [NOON - pd.Timedelta(hours=2), NOON]
    assert edges(changes={"half_life_hours": 2}, published_at=earlier)["relevance"].tolist() == [0.125, 0.25]
    posts = {"published_at": [NOON + pd.Timedelta(days=days) for days in (0, 1, 2, 2, 20)]}
    damped = edges(changes={"damp_prolific": True}, author=["x", "x", "x", None, "x"], **posts)
    assert damped["relevance"].tolist() == pytest.approx([1, 2**-0.5, 3**-0.5, 1, 1])
    assert edges(changes={"most_cashtags": 1}, text=["$A $B", "$A at $5"])["source"].tolist() == [1]


@given(st.lists(st.integers(0, 25 * 24 * 4), min_size=1), st.sampled_from(["close", "open"]))
def test_a_text_joins_the_first_day_that_may_use_it(quarters, decision):
    published_at = NOON + pd.to_timedelta(quarters, unit="min") * 15
    found, times = edges(decision, published_at=published_at), CALENDAR.decision_times(decision)[DAYS["date"]]
    assert sorted(found["source"]) == list(range(len(quarters)))
    for edge in found.itertuples():
        assert times.iloc[edge.target - 1] <= published_at[edge.source] < times.iloc[edge.target]


def test_days_reach_five_back_weigh_recent_ones_more_and_stop_at_a_break():
    found = tweets.day_edges(pd.DataFrame({"streak": [*range(1, 9), 1, 2]}), SETTINGS)
    assert found.query("target == 7")["source"].tolist() == [7, 6, 5, 4, 3, 2]
    assert found.query("target == 7")["weight"].tolist() == pytest.approx(0.6 ** np.arange(6))
    assert found.query("target == 9")["source"].tolist() == [9, 8]


def test_candles_ignore_a_later_split_and_do_without_missing_quotes():
    close = pd.Series(100 * np.exp(np.random.default_rng(0).normal(0, 0.01, 60).cumsum()))
    bars = pd.DataFrame(
        {"open": close.shift(), "high": close * 1.02, "low": np.nan, "close": close, "adj_close": close}
    )
    found = candles(bars)
    pd.testing.assert_frame_equal(found, candles(bars / 10), atol=1e-9)
    assert found["candle_open"].abs().max() < 1e-9 and (found["candle_low"] == 0).all()
    assert found["candle_high"].iloc[25:].mean() > 1


def test_the_stage_stores_the_graph_and_the_stationarity_tests(with_texts):
    graph, control = (load_file(PATHS.tweet_graph(variant)) for variant in ("sentiment", "no_sentiment"))
    days = tables.read_table(PATHS.features("sentiment"))
    per_day = np.bincount(graph["edge_index"][1, graph["edge_type"] == 0], minlength=len(days))
    assert np.log1p(per_day) == pytest.approx(days["text_count"].to_numpy())
    assert graph["x"].shape == (len(days), 7) and set(control["edge_type"]) == {1}
    tests = tables.read_manifest(PATHS.graphs)["stationarity"]["SIMAW"]
    assert tests["return"]["p_value"] < 0.01 < tests["close"]["p_value"]
    with pytest.raises(InputError, match="made from other features"):
        tweets.read_tweet_graph(PATHS.tweet_graph("sentiment"), PATHS.embeddings, days[1:])


def test_a_series_that_cannot_be_tested_is_left_out():
    days = pd.DataFrame({"ticker": "A", "close": 100 + 0.1 * np.arange(200), **dict.fromkeys(SEVEN_INPUTS, 0.0)})
    assert stationarity(days) == {"A": {}}
