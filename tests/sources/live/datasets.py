"""A small live dataset, and ways to look at what it collected."""

from pathlib import Path

import pandas as pd

from tickertone.params import Dataset
from tickertone.sources.live import Live

SIZES = dict.fromkeys(["fold_days", "validation_days", "min_history", "lookback", "batch"], 10)
SIZES |= dict.fromkeys(["folds", "seeds", "epochs", "patience"], 1)


def block(news=None, **changes):
    dataset = {
        "source": "live",
        "exchange": "XNYS",
        "start": "2024-01-02",
        "end": "2024-06-28",
        "tickers": ["AAA", "BBB"],
        "names": {"AAA": ["Acme"], "BBB": ["Bolt"]},
        "trust_tags": True,
        "scorer": "svm",
        "revision": None,
        "labels": "simulated",
        "news": {"provider": "seeking-alpha-finance", "per_second": 1000, **(news or {})},
        **changes,
    }
    return {"sizes": {**SIZES, "first_test": dataset["end"] or "2100-01-01"}, **dataset}


def live(name="mine", **changes):
    return Live(name, Dataset.model_validate(block(**changes)))


def collected(name="mine", **changes):
    source = live(name, **changes)
    source.collect()
    return source.read()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def spans(data, ticker):
    rows = data.coverage[data.coverage["ticker"] == ticker]
    return [(f"{row.start:%Y-%m-%d %H:%M}", f"{row.end:%Y-%m-%d %H:%M}") for row in rows.itertuples()]


def assert_covered_spans_are_whole(data, rapidapi, ticker, query):
    """Whatever a dataset says it covers holds every article that the provider has, once."""
    found = data.texts.loc[data.texts["ticker"] == ticker, "published_at"]
    offered = rapidapi.articles.loc[rapidapi.articles["query"] == query, "time"]
    for span in data.coverage[data.coverage["ticker"] == ticker].itertuples():
        inside = [sorted(times[times.between(span.start, span.end, "left")]) for times in (found, offered)]
        assert inside[0] == inside[1]


def utc(text):
    return pd.Timestamp(text, tz="UTC")
