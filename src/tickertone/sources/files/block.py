"""A new dataset's block in `params.yaml`."""

import datetime
import io
import math
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString as Quoted

from tickertone.errors import InputError
from tickertone.params import Params, parse_section
from tickertone.sources.base import MarketData

_TRAINING_SHARE = 0.55
_FOLDS = 3
LOOKBACK = 10
_FEW_SAMPLES = 20_000  # an epoch of these is so few steps that a short patience ends training before it has begun
_WARM_UP = 33  # bars before the slowest indicator, MACD, has a value
_STRAY_SHARE = 0.05  # a stretch with less than this share of the days with text does not extend the span


def covered_days(data: MarketData, max_silence: int) -> pd.DatetimeIndex:
    """The trading days that both prices and text cover, without long silences and stray dates."""
    days = pd.DatetimeIndex(data.prices["date"].unique()).sort_values()
    written = pd.DatetimeIndex(data.texts["published_at"].dt.tz_convert(None).dt.normalize().unique())
    places = np.unique(days.searchsorted(written[(written >= days[0]) & (written <= days[-1])]))
    if len(places) < 2:
        raise InputError(
            f"The prices run from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d} and the texts from "
            f"{written.min():%Y-%m-%d} to {written.max():%Y-%m-%d}: they share less than two days. "
            "Add files that cover the same period."
        )
    stretches = np.split(places, np.flatnonzero(np.diff(places) > max_silence + 1) + 1)
    solid = [stretch for stretch in stretches if len(stretch) >= max(2, _STRAY_SHARE * len(places))] or [places]
    return days[np.concatenate([np.arange(stretch[0], stretch[-1] + 1) for stretch in solid])]


def sample_days(data: MarketData, covered: pd.DatetimeIndex, lookback: int) -> pd.DataFrame:
    """`ticker`, `date` and `label_end` of the bars that have warm indicators, a window of covered days and an outcome.

    Which texts name which company is not known yet, so every tagged ticker is taken to be covered alike.
    """
    bars, tags = data.prices[["ticker", "date"]], data.texts["ticker"]
    if tags.notna().all() and (tagged := bars["ticker"].isin(tags.unique())).any():
        bars = bars[tagged]
    by_ticker = bars.groupby("ticker")["date"]
    usable = (by_ticker.cumcount() >= _WARM_UP) & bars["date"].isin(covered)
    streak = usable.groupby([bars["ticker"], (~usable).cumsum()]).cumsum()
    return bars.assign(label_end=by_ticker.shift(-1))[streak >= lookback].dropna()


def new_block(days: pd.DatetimeIndex, samples: int) -> dict[str, Any]:
    """Defaults that suit the days on which there is something to learn from."""
    training = int(_TRAINING_SHARE * len(days))
    return {
        "source": "files",
        "exchange": "XNYS",
        "start": None,
        "end": None,
        "tickers": None,
        "names": {},
        "trust_tags": False,
        "scorer": "finetuned",
        "revision": None,
        "labels": "tweets",
        "sizes": {
            "first_test": Quoted(f"{days[training]:%Y-%m-%d}"),
            "fold_days": math.ceil((len(days) - training) / _FOLDS),
            "folds": None,
            "validation_days": min(60, max(5, training // 5)),
            "min_history": min(60, max(5, training // 4)),
            "seeds": 3,
            "lookback": LOOKBACK,
            "batch": 128,
            **({"epochs": 50, "patience": 10} if samples < _FEW_SAMPLES else {"epochs": 15, "patience": 3}),
        },
    }


def with_end(params: str, name: str, end: datetime.date) -> str:
    return with_block(params, name, {}, {"end": Quoted(end.isoformat())})


def with_block(params: str, name: str, defaults: dict[str, Any], changes: dict[str, Any]) -> str:
    """The text of `params.yaml` with the dataset's block added or changed, and its comments kept."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    document = yaml.load(params)
    block = document["datasets"].setdefault(name, defaults)
    if not block["names"]:
        block["names"] = {}  # or the names would share the one line of `{}`
    for ticker, names in changes.get("names", {}).items():
        listed = CommentedSeq(map(Quoted, names))
        listed.fa.set_flow_style()
        block["names"][Quoted(ticker)] = listed
    block.update({key: value for key, value in changes.items() if key != "names"})
    written = io.StringIO()
    yaml.dump(document, written)
    parse_section(Params, YAML(typ="safe", pure=True).load(written.getvalue()))
    return written.getvalue()
