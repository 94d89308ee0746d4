"""Time and peak memory of the stages and commands: `python benchmarks/breadth.py TICKERS`, over ten years.

Each ticker has 2,600 simulated texts, scored by `svm`, and random embeddings of 384 dimensions stand in for an encoder.
Networks train for one epoch, in one fold and the final fit.
"""

import os
import sys
import tempfile
from pathlib import Path

from measuring import PROJECT, measure, measure_stage
from ruamel.yaml import YAML

TICKERS, TEXTS_EACH = int(sys.argv[1]), 2_600
MODELS = ["ridge", "boosted", "arima", "gru", "stgnn"]
# In a process of its own, or each later one would inherit its peak.
EXPORT = f"""
from pathlib import Path
from tickertone.sources.base import MarketData
from dataclasses import replace
data = MarketData.load(Path("data/raw/demo"))
data = replace(data, texts=data.texts.sample({TICKERS * TEXTS_EACH}, random_state=0).sort_index())
data.save(Path("data/raw/demo"), "simulated")
data.texts[["published_at", "ticker", "text"]].to_csv("texts.csv", index=False)
data.prices.to_csv("prices.csv", index=False)
"""
EMBED = """
import numpy as np, pandas as pd
from pathlib import Path
from tickertone import tables
from tickertone.text.embedding import HASHES, VECTORS
folder, hashes = Path("data/embeddings/demo"), pd.read_parquet("data/sentiment/demo/scores.parquet")[["hash"]]
tables.write_table(hashes, folder / HASHES)
tables.write_manifest({"meaning": "random"}, folder)
np.save(folder / VECTORS, np.random.default_rng(0).random((len(hashes), 384), np.float32).astype("<f2"))
"""


def write_params(models: list[str]) -> None:
    params = YAML().load(PROJECT / "params.yaml")
    params["dataset"], params["variant"], params["models"] = "demo", "sentiment", models
    params["graph"]["threshold"] = 0  # every stock gets all its neighbours of every type
    params["datasets"]["demo"].update(companies=TICKERS, start="2014-01-01", scorer="svm")
    params["datasets"]["demo"]["sizes"].update(folds=1, seeds=1, epochs=1, batch=256)
    YAML().dump(params, Path("params.yaml"))


def measure_command(command: str) -> None:
    seconds, gigabytes = measure("-c", "from tickertone.cli import main; main()", *command.split(), quiet=True)
    print(f"{'tickertone ' + ' '.join(command.split()[:2])[:19]:30} {seconds:5.0f} s  {gigabytes:.1f} GB", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["TICKERTONE_CACHE"] = "cache"
    write_params(MODELS)
    measure_stage("collect")
    measure("-c", EXPORT)
    for stage in ("prepare", "fit_scorer", "score", "embed", "topics", "features no_sentiment", "features sentiment"):
        measure_stage(stage)
    for stage in ("graph", "train no_change no_sentiment", "train majority no_sentiment"):
        measure_stage(stage)
    for stage in (f"train {model} {variant}" for model in MODELS for variant in ("no_sentiment", "sentiment")):
        measure_stage(stage)
    for stage in ("evaluate", "forecast", "report"):
        measure_stage(stage)
    predictions = "data/predictions/demo/ridge"
    measure_command(f"compare {predictions}-sentiment.parquet {predictions}-no_sentiment.parquet")
    for command in (
        "convert prices prices.csv",
        "convert texts texts.csv",
        "score texts.csv --model data/scorers/demo",
    ):
        measure_command(command)
    measure_command("explain ridge")
    write_params(["tweet_gnn", "mix_bigru"])
    measure("-c", EMBED)
    for stage in ("graph", "train tweet_gnn sentiment", "train mix_bigru sentiment"):
        measure_stage(stage)
    measure_command("init study")
    os.chdir("study")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    measure_command("add mine --prices ../prices.csv --texts ../texts.csv")
