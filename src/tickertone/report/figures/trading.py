"""Figures of the backtest and of the days ahead."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from tickertone.evaluation.backtest import daily_returns
from tickertone.evaluation.trading import HOLDING
from tickertone.params import CONTROL
from tickertone.report.figures.base import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PERCENT,
    WITH,
    WITHOUT,
    Figure,
    arm,
    day_axis,
    zero_line,
)
from tickertone.report.run import Run

_PAST_DAYS = 25


def _wealth(run: Run) -> pd.DataFrame:
    predictions = {(model, each): run.next_day(model, each) for model in run.models for each in run.variants}
    days, cost = run.table(run.paths.features(CONTROL)), run.metrics("backtest")["cost_bps"]
    long_short, holding = daily_returns(predictions, days, cost)
    curves = {(model, arm(variant)): net for (model, variant), net in long_short.items()}
    curves |= {(model, HOLDING): holding for model in run.models}
    growth = {key: (1 + net).clip(lower=0).cumprod().sub(1).round(4) for key, net in curves.items()}
    return pd.concat(growth, names=["model", "arm", "date"]).rename("return").reset_index()


def _wealth_lines(base: alt.Chart) -> Any:
    return zero_line(base, "y") + base.mark_line(strokeWidth=1.8).encode(
        day_axis(),
        alt.Y("return:Q", title="return after costs", axis=PERCENT),
        alt.Color("arm:N", scale=alt.Scale(domain=[WITH, WITHOUT, HOLDING], range=[BLUE, GREY, ORANGE])),
        tooltip=["arm:N", "date:T", alt.Tooltip("return:Q", format="+.1%")],
    )


def _outlook(run: Run) -> pd.DataFrame:
    """Prices after the last closes where the target gives any; else returns in percent."""
    rows = pd.read_csv(run.file(run.paths.forecast), dtype={"ticker": "str"}, keep_default_na=False, na_values=[""])
    rows = rows.astype(dict.fromkeys(["date", "for_date"], run.prices["date"].dtype))
    rows = rows.iloc[np.argsort(-rows.groupby("model")["horizon"].transform("max"), kind="stable")]
    keys, names = rows[["model", "ticker"]], ["forecast", "low", "high"]
    if rows["price"].isna().all():
        return keys.assign(date=rows["for_date"]).join(100 * rows[["y_pred", "low", "high"]].set_axis(names, axis=1))
    ahead = keys.assign(date=rows["for_date"]).join(rows[["price", "price_low", "price_high"]].set_axis(names, axis=1))
    start = keys.assign(date=rows["date"], **dict.fromkeys(names, rows["last_close"])).drop_duplicates()
    past = run.prices[run.prices["date"] <= run.prices["ticker"].map(rows.groupby("ticker")["date"].max().to_dict())]
    return pd.concat([start, ahead, past.groupby("ticker").tail(_PAST_DAYS)[["ticker", "date", "close"]]])


def _fan(base: alt.Chart) -> Any:
    days = base.encode(day_axis("%b %d, %Y"))
    ahead, past = days.transform_filter("isValid(datum.forecast)"), days.transform_filter("isValid(datum.close)")
    low = alt.Y("low:Q", title=None, scale={"zero": False}, axis={"tickCount": 5})
    tips = ["date:T", *(alt.Tooltip(f"{name}:Q", format=".2f") for name in ("forecast", "low", "high"))]
    return (
        ahead.mark_area(opacity=0.15).encode(low, y2="high:Q")
        + ahead.mark_rule(opacity=0.3).encode(low, y2="high:Q")
        + past.mark_line(color=INK, strokeWidth=1.5).encode(y="close:Q")
        + ahead.mark_line(point=True).encode(y="forecast:Q", tooltip=tips)
    )


BACKTEST = Figure(
    "backtest",
    "Backtest",
    "Long the highest forecasts and short the lowest, or by its sign for one stock. Trades start at the next day's "
    "first price, so they never earn the gap that follows a forecast.",
    _wealth,
    _wealth_lines,
    by=("model",),
)
OUTLOOK = Figure(
    "outlook",
    "Forecast from the last inputs",
    "Recent closes, then the forecast price and its 80% band: the open for the gap, and a return in percent where the "
    "target gives no price. stgnn looks seven days ahead, the others one.",
    _outlook,
    _fan,
    by=("model", "ticker"),
)
