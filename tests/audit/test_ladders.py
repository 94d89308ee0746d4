import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tests.stages import run_stage, run_to_features
from tests.studies import set_params
from tickertone.audit.ladders import protocol
from tickertone.audit.ladders.protocol import Leak
from tickertone.audit.ladders.sequential import SequentialLadder
from tickertone.calendar import TradingCalendar
from tickertone.cli import main
from tickertone.models import model_class
from tickertone.params import load_params


@pytest.fixture
def audit(with_texts, monkeypatch):
    """Runs a ladder with fewer epochs than its paper's, and gives each step's scores."""
    for name, epochs in (("gru", 2), ("stgnn", 2), ("mix_bigru", 8), ("tweet_gnn", 60)):
        monkeypatch.setitem(model_class(name).paper_sizes, "epochs", epochs)
    monkeypatch.setitem(model_class("mix_bigru").paper_settings, "learning_rate", 0.02)

    def run(part):
        result = CliRunner().invoke(main, ["audit", part], catch_exceptions=False)
        assert result.exit_code == 0 and "demo (simulated)" in " ".join(result.output.split())
        assert [path.name for path in Path("metrics").iterdir()] == ["audit"]
        steps = json.loads(Path(f"metrics/audit/demo-{part}.json").read_text())["steps"]
        return pd.DataFrame({step["removed"] or "none": step["scores"] for step in steps}).T.map(np.mean)

    return run


@given(st.integers(120, 2000), st.sampled_from([0.1, 0.2]), st.sets(st.sampled_from(Leak)))
def test_a_split_leaks_only_as_it_is_told_to(samples, share, leaks):
    split = protocol.split(samples, share, leaks)
    assert len(split.test) == round(share * samples) and not set(split.train) & {*split.validation, *split.test}
    assert bool(set(split.validation) & set(split.test)) == (Leak.EPOCH_ON_TEST in leaks)
    assert (split.train.max() > split.test.min()) == (Leak.SHUFFLED_SPLIT in leaks)


def test_a_calendar_date_gives_a_day_its_evening_and_loses_the_weekend():
    times = pd.to_datetime(["2024-01-05 15:00", "2024-01-05 22:00", "2024-01-06 12:00"], utc=True)
    texts, calendar = pd.DataFrame({"published_at": times}), TradingCalendar("XNYS", times[0], times[-1])
    assert protocol.dated(texts, calendar, set())["date"].dt.day.tolist() == [5, 8, 8]
    leaky = protocol.dated(texts, calendar, {Leak.AFTER_CLOSE_TEXT})
    assert leaky["date"].dt.day.tolist() == calendar.trading_day(leaky["published_at"]).dt.day.tolist() == [5, 5]


def test_the_same_days_prices_give_the_label_away(audit):
    scores = audit("mixing")
    assert list(scores.index) == [
        "none",
        *(leak for leak in Leak if leak not in (Leak.BACK_FILLING, Leak.WHOLE_PERIOD_EDGES)),
    ]
    assert scores["logistic"].iloc[0] > 0.7 and scores["logistic"].iloc[1:].max() < 0.65


def test_choosing_the_epoch_on_the_test_set_flatters_the_tweet_graph_on_noise(audit):
    set_params(Path("params.yaml"), {"datasets.demo.signal": 0})
    run_stage("collect")
    run_to_features()
    scores = audit("tweet_graph")["tweet_gnn"]
    assert scores[Leak.EARLY_SCALING] > scores[Leak.EPOCH_ON_TEST]


def test_each_step_of_the_first_ladder_changes_the_models_that_had_its_leak(audit):
    changed = audit("sequential").diff().iloc[1:] != 0
    assert changed["gru"].tolist() == [False, True, True, False, True]
    assert changed["stgnn"].all() and not changed["no_change"].any()


@pytest.mark.parametrize("leak", [None, Leak.EARLY_SCALING, Leak.BACK_FILLING, Leak.AFTER_CLOSE_TEXT])
def test_the_first_ladders_last_step_is_blind(with_texts, leak):
    ladder, leaks = SequentialLadder(load_params(), [], 1), frozenset([leak]) - {None}
    day = ladder.days()[-10]
    close = ladder.calendar.closes[day]
    ladder.texts = ladder.texts[~ladder.texts["published_at"].between(close - pd.Timedelta(days=1), close)]
    before = ladder.scaled(leaks)[0]
    ladder.texts = pd.concat([ladder.texts, ladder.texts.tail(1).assign(published_at=close + pd.Timedelta(minutes=5))])
    ladder.texts.loc[ladder.texts["published_at"] > close, "score"] = 9.0
    assert np.array_equal(before[:-10], ladder.scaled(leaks)[0][:-10]) == (leak is None)


def test_an_unknown_ticker_is_refused(with_texts):
    assert (
        "no text on AAPL. Choose from SIM" in CliRunner().invoke(main, ["audit", "mixing", "--ticker", "AAPL"]).output
    )
