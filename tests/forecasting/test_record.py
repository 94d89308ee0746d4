import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tests.sources.live.yahoo_stand_in import random_bars
from tests.studies import PROJECT
from tickertone import tables
from tickertone.errors import InputError
from tickertone.forecasting.log import append, read_log
from tickertone.forecasting.record import Record
from tickertone.params import load_params

PARAMS = load_params(PROJECT / "params.yaml")
PRICES = tables.conform(random_bars("NA", "2024-05-01", "2024-07-10"), tables.PRICES)
LATER = pd.Timestamp("2024-08-01", tz="UTC")


@pytest.fixture
def log(tmp_path, set_clock):
    set_clock("2024-07-03 15:00")  # after an early close, and before a holiday
    return tmp_path / "log" / "mine.jsonl"


def forecast(**changes):
    day = pd.Timestamp("2024-07-03")
    row = {"data": "real", "model": "ridge", "trained_to": "2024-06-28", "ticker": "NA", "date": day, "horizon": 1}
    row |= {"for_date": day, "last_close": 100.0, "price": np.nan, "y_pred": 0.0, "low": -1.0, "high": 1.0, "p_up": 0.6}
    return pd.DataFrame([row | PARAMS.model_dump(include={"variant", "decision", "target", "excess"}) | changes])


def score(log, prices=PRICES, at=LATER):
    return Record.score(read_log(log), prices, PARAMS, at)


def test_the_first_forecast_stands_and_no_byte_is_rewritten(log):
    first = append(log, forecast())
    pd.testing.assert_frame_equal(read_log(log), first)
    before = log.read_bytes()
    assert append(log, forecast(y_pred=0.5, trained_to="2024-07-03")).empty
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda horizon: append(log, forecast(horizon=horizon)), [2, 2, 3, 3]))
    assert log.read_bytes().startswith(before) and sorted(read_log(log)["horizon"]) == [1, 2, 3]


def test_a_write_that_is_cut_short_leaves_the_log_as_it_was(log, monkeypatch):
    append(log, forecast())
    before = log.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "fsync", lambda file: sys.exit())
        append(log, forecast(horizon=2))
    assert log.read_bytes() == before
    assert len(append(log, forecast(horizon=2))) == 1


@pytest.mark.parametrize(("line", "message"), [('{"format": 2}', "Upgrade tickertone"), ('{"form', "line 2 is not")])
def test_a_newer_or_damaged_log_is_refused(log, line, message):
    append(log, forecast())
    log.write_text(log.read_text() + line)
    with pytest.raises(InputError, match=message):
        append(log, forecast(horizon=2))


def test_only_a_forecast_written_before_the_next_open_counts(log, set_clock):
    set_clock("2024-07-05 09:29:59")
    append(log, pd.concat([forecast(), forecast(horizon=3), forecast(horizon=7), forecast(target="gap")]))
    set_clock("2024-07-05 09:30")
    append(log, forecast(model="lstm"))

    record = score(log)
    assert (record.late, record.waiting, record.other_setups) == (1, 1, 1)
    close = PRICES.set_index("date")["close"]
    moves = np.log(close[["2024-07-05", "2024-07-09"]] / close["2024-07-03"]).to_numpy()
    assert record.scores[["model", "horizon"]].to_numpy().tolist() == [["ridge", 1], ["ridge", 3]]
    assert np.allclose(record.scores["rmse"], abs(moves)) and np.allclose(record.scores["r2"], 0)
    assert list(record.scores["accuracy"]) == list(moves > 0)


def test_an_unfinished_bar_is_no_outcome(log):
    append(log, forecast())
    assert score(log, at=pd.Timestamp("2024-07-05 19:00", tz="UTC")).waiting == 1


def test_a_later_split_changes_no_score(log):
    append(log, forecast(y_pred=0.01))
    restated = PRICES.assign(**{column: PRICES[column] / 10 for column in ("open", "close", "adj_close")})
    pd.testing.assert_frame_equal(score(log, restated).scores, score(log).scores)
