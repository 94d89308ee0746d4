"""`forecast` and `update` as a user runs them: through real DVC, against stand-ins on loopback."""

import io
import os
import re

import numpy as np
import pandas as pd
import pytest

from tests.sources.live.conftest import rapidapi, yahoo  # noqa: F401
from tests.sources.live.datasets import block, contents
from tests.sources.live.rapidapi_stand_in import stories
from tests.studies import TINY, Study, stages_run
from tickertone.forecasting.log import read_log
from tickertone.params import load_params
from tickertone.paths import Paths

MINE = Paths("mine")


@pytest.fixture
def start(tmp_path, monkeypatch):
    def create(changes):
        study = Study.create(tmp_path / "study", TINY | changes)
        monkeypatch.chdir(study.root)
        return study

    return create


def trained():
    return contents("data/models"), contents("data/scorers")


def logged_days():
    return sorted(set(read_log(MINE.forecast_log)["date"].dt.strftime("%m-%d")))


def test_the_demo_gives_seven_trading_days_after_its_verdict(start, tickertone):
    study = start({"models": ["stgnn"], "variant": "no_sentiment", "datasets.demo.sizes.seeds": 1})
    ending = study.run("dvc", "repro").splitlines()[-30:]
    assert any("beats no_change" in line for line in ending)

    file = Paths("demo").forecast
    rows = pd.read_csv(file)
    assert list(rows["for_date"].unique()) == [f"2024-01-{day:02}" for day in (2, 3, 4, 5, 8, 9, 10)]
    assert np.allclose(rows["price"], rows["last_close"], rtol=0.2)
    assert set(rows["beats_no_change"]) == {study.json("metrics/verdicts.json")["models"]["stgnn"]["beats_no_change"]}
    printed = study.run("sh", "-c", "tickertone forecast --csv 2>/dev/null")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed)), rows)

    output = tickertone("update")
    assert "cannot grow" in output and "21 of them came after the next open" in output
    assert "up to date" in study.run("dvc", "status")


def test_the_daily_routine_on_live_data(start, tickertone, set_clock, yahoo, rapidapi):  # noqa: F811
    mine = block(end="2024-06-26")
    mine["sizes"]["first_test"] = "2024-05-01"
    study = start({"dataset": "mine", "datasets.mine": mine, "decision": "open"})
    study.run("dvc", "repro", "train")
    study.commit("Train")
    before = trained()
    study.set({"fit_scorer.seed": 1})  # even a stale scorer is left alone

    set_clock("2024-06-28 08:55")  # the overnight text is still arriving
    output = tickertone("update")
    assert "The forecast from 2024-06-27 needs the text up to 2024-06-28 13:00 UTC" in output
    assert logged_days() == ["06-26"] and "2 of them came after the next open" in output

    rapidapi.add(stories("AAA", ["2024-06-28 12:58"]))
    set_clock("2024-06-28 09:05")
    output = tickertone("update")
    assert "Scoring 1 texts" in output and logged_days() == ["06-26", "06-27"]
    assert pd.read_csv(MINE.sentiment / "overnight.csv").query("ticker == 'AAA'")["count"].iloc[-1] == 1
    log, calls = MINE.forecast_log.read_bytes(), len(rapidapi.calls) + len(yahoo.calls)
    assert "Logged 0 new" in tickertone("update")
    assert (MINE.forecast_log.read_bytes(), len(rapidapi.calls) + len(yahoo.calls)) == (log, calls)

    yahoo.bars["AAA"][["open", "high", "low", "close", "adj_close"]] /= 10  # a split restates the whole history
    set_clock("2024-07-01 09:05")
    output = tickertone("update")
    days, forecasts, rmse = re.search(r"ridge +1 +(\d+) +(\d+) +(0\.\d{5})", output).groups()
    assert (days, forecasts) == ("1", "2") and float(rmse) < 0.05
    latest = pd.read_csv(MINE.latest_forecast).set_index("ticker").loc["AAA"]
    assert (latest["date"], latest["for_date"]) == ("2024-06-28", "2024-07-01")
    assert latest["price"] == pytest.approx(yahoo.bars["AAA"].set_index("date")["close"]["2024-06-28"], rel=0.05)
    assert trained() == before and str(load_params().data.end) == "2024-06-28"

    grown = MINE.forecast_log.read_bytes()
    study.run("git", "checkout", "--", ".")
    study.run("dvc", "checkout", "--force", "train")
    assert "prepare" in stages_run(study.run("dvc", "exp", "run", "-S", "prepare.duplicate_days=2", "prepare"))
    assert MINE.forecast_log.read_bytes() == grown and grown.startswith(log)


def test_a_files_dataset_takes_what_was_added_and_refreshes_yahoos_prices(start, tickertone, set_clock, yahoo):  # noqa: F811
    def add_texts(first, last, *options):
        times = pd.date_range(f"{first} 14:00", f"{last} 14:00", tz="UTC")
        stories("AAA", times).rename(columns={"query": "ticker"}).to_csv(f"{last}.csv", index=False)
        tickertone("add", "mine", "--texts", f"{last}.csv", *options)

    def pretend_added_at(time):
        moment = set_clock(time).timestamp()
        for file in (MINE.inputs / "texts").iterdir():
            os.utime(file, (moment, moment))

    study, bars = start({}), yahoo.bars["AAA"]
    yahoo.bars["AAA"] = bars[bars["date"] <= "2024-06-26"]
    add_texts("2024-01-02", "2024-06-26", "--scorer", "svm")
    study.set({"dataset": "mine", "datasets.mine.labels": "simulated"})
    study.run("dvc", "repro", "train@ridge-sentiment")
    before, yahoo.bars["AAA"] = trained(), bars

    bars[:100].assign(ticker="ZZZ").to_csv("own.csv", index=False)
    add_texts("2024-06-27", "2024-06-27", "--prices", "own.csv")  # so `add` fetches nothing
    pretend_added_at("2024-06-27 12:00")
    set_clock("2024-06-27 18:00")
    output = tickertone("update")
    assert "Scoring 1 texts" in output and "1 are not final" in output and logged_days() == []

    pretend_added_at("2024-06-27 18:00")
    assert "Logged 1 new" in tickertone("update") and logged_days() == ["06-27"]
    assert trained() == before
