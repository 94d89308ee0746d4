"""Peak memory of the graph stages on 500 simulated tickers over five years, with random daily sentiment."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import PROJECT, measure_stage
from ruamel.yaml import YAML

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.paths import Paths
from tickertone.sources.bars import check_bars
from tickertone.sources.base import MarketData
from tickertone.sources.simulated.companies import fictional_companies
from tickertone.sources.simulated.prices import simulate_earnings, simulate_prices
from tickertone.text.daily import write_daily

START, END = pd.Timestamp("2019-01-01"), pd.Timestamp("2023-12-31")


def write_inputs() -> None:
    params = YAML().load(PROJECT / "params.yaml")
    params["graph"]["threshold"] = 0  # every stock gets all its neighbours of every type
    params["dataset"], params["models"] = "demo", ["stgnn"]
    params["datasets"]["demo"]["sizes"].update(folds=1, seeds=1, epochs=1, lookback=30)
    YAML().dump(params, Path("params.yaml"))

    rng, companies, paths = np.random.default_rng(0), fictional_companies(500), Paths("demo")
    calendar = TradingCalendar("XNYS", START, END)
    days = calendar.days[(calendar.days >= START) & (calendar.days <= END)].rename("date")
    tickers = pd.Index([company.ticker for company in companies], name="ticker")
    tone = pd.DataFrame(rng.standard_normal((len(days), len(tickers))), days, tickers)
    earnings = simulate_earnings(companies, days, rng)
    prices, _ = check_bars(simulate_prices(companies, tone, earnings, 0.3, 0, rng), "the simulation", adjusted=True)
    MarketData(prices, tables.empty_table(tables.TEXTS), earnings).save(paths.prepared, "simulated")

    daily = np.tanh(tone).stack().rename("score").reset_index().assign(count=1)
    daily["known_at"] = daily["date"].map(calendar.closes)
    tables.write_manifest({"text": {}}, paths.sentiment)
    for name in ("general", "overnight", "own_words"):
        write_daily(daily, paths.sentiment / f"{name}.csv")
    topics = (daily.assign(topic=name, score=rng.uniform(-1, 1, len(daily))) for name in params["topics"]["keywords"])
    write_daily(pd.concat(topics), paths.sentiment / "topics.csv")


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    write_inputs()
    for command in ("features no_sentiment", "features sentiment", "graph", "train stgnn sentiment"):
        measure_stage(command)
