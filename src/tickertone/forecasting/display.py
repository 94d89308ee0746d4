"""Forecasts and the track record as short tables and a few sentences."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tickertone.evaluation.screen import WIDTH, plain_table, study_title
from tickertone.evaluation.verdict import LEAST_DAYS
from tickertone.forecasting import clock
from tickertone.forecasting.outlook import PRICES, RETURNS, Outlook, why_no_price
from tickertone.forecasting.record import Record
from tickertone.params import Params
from tickertone.progress import some

_MOST_TICKERS = 12
_MOST_LINES = 30  # of forecasts, over all models


def describe_outlook(outlook: Outlook, tickers: Sequence[str] = ()) -> str:
    """Every model's standing, then as many forecasts as fit on a screen."""
    params, rows = outlook.params, outlook.of_tickers(tickers)
    latest = rows[rows["date"] == rows.groupby("model")["date"].transform("max")]
    shown = _fitting(latest)
    blocks = [_forecasts(name, own, params) for name, own in shown.groupby("model", sort=False)]

    notes = [*_age(outlook, rows["date"].max(), clock.now()), *_left_behind(rows.drop(latest.index))]
    if len(shown) < len(latest):
        notes.append("The CSV file has the rest; --model and --ticker choose those shown here.")
    if reason := why_no_price(params):
        notes.append(f"These are returns, not prices: {reason}.")
    if params.data.origin == "simulated":
        notes.append("These data are simulated, so this says nothing about real markets.")
    parts = [f"{study_title(params)}\n{_models(rows)}", *blocks, textwrap.fill(" ".join(notes), WIDTH)]
    return "\n\n".join(filter(None, parts))


def describe_record(record: Record, params: Params) -> str:
    lines = [f"Track record of {study_title(params)}"]
    if record.scores.empty:
        lines.append("No forecast has been scored yet.")
    else:
        headers = ["model", "days ahead", "days", "forecasts", "RMSE", "R² against no change", "direction", "coverage"]
        cells = [
            [
                *(row.model, str(row.horizon), f"{row.days:,}", f"{row.rows:,}", f"{row.rmse:.5f}"),
                f"{row.r2:+.1%}" if np.isfinite(row.r2) else "-",
                *(f"{row.accuracy:.1%}", f"{row.interval_coverage:.1%}"),
            ]
            for row in record.scores.itertuples()
        ]
        lines.append(plain_table(headers, cells))
        if record.scores["days"].max() < LEAST_DAYS:
            lines.append(f"Under {LEAST_DAYS} days, these figures are mostly luck.")
    left_out = {
        "awaiting their outcome": record.waiting,
        "written after the next open, which never count": record.late,
        "made under other params": record.other_setups,
    }
    lines += [f"Forecasts {why}: {count:,}." for why, count in left_out.items() if count]
    return "\n".join(lines)


def _fitting(rows: pd.DataFrame) -> pd.DataFrame:
    """The first tickers of the models that look furthest ahead."""
    tickers = sorted(rows["ticker"].unique())[:_MOST_TICKERS]
    reach = rows.groupby("model", sort=False)["horizon"].max().sort_values(ascending=False, kind="stable")
    models = reach.index[: _MOST_LINES // (len(tickers) + 4)]  # a table's heading takes four lines
    return rows[rows["ticker"].isin(tickers) & rows["model"].isin(models)]


def _models(rows: pd.DataFrame) -> str:
    cells = [
        [
            *(name, f"{own['date'].max():%Y-%m-%d}", own["trained_to"].iloc[0]),
            *(str(own["horizon"].max()), str(own["ticker"].nunique())),
            {True: "yes", False: "no"}.get(own["beats_no_change"].iloc[0], "no verdict"),
        ]
        for name, own in rows.groupby("model", sort=False)
    ]
    return plain_table(
        ["model", "last input", "trained to", "days ahead", "tickers", "beat no_change out of sample"], cells
    )


def _forecasts(model: str, rows: pd.DataFrame, params: Params) -> str:
    """A line per ticker: the next day in full, then the later days, then the last one's interval."""
    days = [f"{day:%m-%d}" for day in sorted(rows["for_date"].unique())]
    as_returns, cells = why_no_price(params) is not None, []
    for ticker, own in rows.groupby("ticker"):
        close = own["last_close"].iloc[0]
        values = np.expm1(own[RETURNS]) if as_returns else own[PRICES]
        text = values.map(("{:+.2%}" if as_returns else _price_format(close)).format).to_numpy()
        path, intervals = text[:, 0], [f"{low} to {high}" for _, low, high in text]
        later = [*path[1:], intervals[-1]] if len(days) > 1 else []
        cells.append(
            [ticker, _price_format(close).format(close), path[0], intervals[0], f"{own['p_up'].iloc[0]:.0%}", *later]
        )
    later = [*days[1:], "80% interval"] if len(days) > 1 else []
    what = "return" if as_returns else "open" if params.target == "gap" else "close"
    heading = f"{model}: {what} by day, from {rows['date'].iloc[0]:%Y-%m-%d}"
    return f"{heading}\n{plain_table(['ticker', 'last close', days[0], '80% interval', 'P(rise)', *later], cells)}"


def _price_format(close: float) -> str:
    return "{:.0f}" if close >= 10_000 else "{:.2f}" if close >= 1 else "{:#.4g}"


def _age(outlook: Outlook, date: pd.Timestamp, now: pd.Timestamp) -> list[str]:
    """Whatever keeps the newest forecast from being today's."""
    calendar, last_bar, notes = outlook.calendar, outlook.prices["date"].max(), []
    decided, next_open = calendar.decision_times(outlook.params.decision), calendar.opens.shift(-1)
    if now < decided[date]:
        notes.append(f"These forecasts are provisional: their inputs keep arriving until {_utc(decided[date])}.")
    if date < last_bar and now < decided[last_bar]:
        notes.append(
            f"The forecast from {last_bar:%Y-%m-%d} needs the text up to {_utc(decided[last_bar])}: "
            f"run `tickertone update` between then and {_utc(next_open[last_bar])}."
        )
    elif date < last_bar:
        notes.append(
            f"Prices reach {last_bar:%Y-%m-%d}, but these inputs stop on {date:%Y-%m-%d}, so the days shown have "
            "passed, and the model may have seen them. A forecast needs text collected on each day of its window; "
            "your own files count as collected up to their last text."
        )
    elif now >= next_open[date] and outlook.params.data.origin != "simulated":
        notes.append(f"The last input is from {date:%Y-%m-%d}, and the market has opened since.")
    return notes


def _left_behind(rows: pd.DataFrame) -> list[str]:
    stops = [f"{ticker} ({date:%Y-%m-%d})" for ticker, date in rows.groupby("ticker")["date"].max().items()]
    return [f"Not shown, because their data stops early: {some(stops)}."] if stops else []


def _utc(moment: pd.Timestamp) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
