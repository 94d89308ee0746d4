"""Time and peak memory of `tweet_gnn` on a generated graph of the paper's size: 1.3 million texts of 768 dimensions."""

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
from tickertone.sources.base import MarketData
from tickertone.sources.simulated import SimulationSettings, simulate
from tickertone.text.cache import text_hash
from tickertone.text.daily import write_daily
from tickertone.text.embedding import HASHES, VECTORS
from tickertone.text.scoring import TEXT_SCORES

START, END = pd.Timestamp("2015-01-01"), pd.Timestamp("2019-12-31")
TEXTS, DIMENSIONS, CHUNK = 1_317_352, 768, 50_000
PATHS = Paths("demo")


def write_params(**settings: object) -> None:
    params = YAML().load(PROJECT / "params.yaml")
    params["dataset"], params["variant"], params["models"] = "demo", "sentiment", ["tweet_gnn"]
    params["datasets"]["demo"].update(start=f"{START:%Y-%m-%d}", end=f"{END:%Y-%m-%d}")
    params["datasets"]["demo"]["sizes"].update(first_test="2019-07-01", fold_days=126, folds=1, seeds=1, epochs=2)
    params["datasets"]["demo"]["sizes"].update(batch=settings.pop("batch", 128))
    params["train"]["tweet_gnn"].update({"sizes": "dataset", "components": 16} | settings)
    YAML().dump(params, Path("params.yaml"))


def write_inputs() -> None:
    rng, calendar = np.random.default_rng(0), TradingCalendar("XNYS", START, END)
    prices = simulate(SimulationSettings(signal=0, spillover=0, companies=1, seed=0), calendar, START, END).prices
    seconds = np.sort(rng.integers((END - START).total_seconds(), size=TEXTS))
    texts = pd.DataFrame({"published_at": START.tz_localize("UTC") + pd.to_timedelta(seconds, unit="s")})
    texts = texts.assign(ticker=prices["ticker"][0], text=texts.index.astype("str"), score=np.nan)
    MarketData(prices, texts).save(PATHS.prepared, "simulated")

    hashes = pd.DataFrame({"hash": texts["text"].map(text_hash)})
    tables.write_table(hashes.assign(score=rng.uniform(-1, 1, TEXTS)), PATHS.sentiment / TEXT_SCORES)
    tables.write_table(hashes, PATHS.embeddings / HASHES)
    tables.write_manifest({"meaning": "generated"}, PATHS.embeddings)
    with (PATHS.embeddings / VECTORS).open("wb") as file:  # not mapped, or each stage would inherit this peak
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f2", "fortran_order": False, "shape": (TEXTS, DIMENSIONS)}
        )
        for start in range(0, TEXTS, CHUNK):
            rng.random((min(CHUNK, TEXTS - start), DIMENSIONS), np.float32).astype("<f2").tofile(file)

    daily = prices[["date", "ticker"]].assign(score=0.0, count=1, known_at=prices["date"].map(calendar.closes))
    tables.write_manifest({"text": {}}, PATHS.sentiment)
    for name in ("general", "overnight", "own_words", "topics"):
        write_daily(daily.assign(topic="all") if name == "topics" else daily, PATHS.sentiment / f"{name}.csv")


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    write_params()
    write_inputs()
    for command in ("features no_sentiment", "features sentiment", "graph", "train tweet_gnn sentiment"):
        measure_stage(command)
    print("With all 768 dimensions, in batches as large as the paper's preset makes them:")
    write_params(components=None, batch=10**9)
    measure_stage("train tweet_gnn sentiment")
