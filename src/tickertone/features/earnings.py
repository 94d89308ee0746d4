"""Earnings per share as they were known at each decision. Model inputs are the columns that start with `EARNINGS`."""

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Decision
from tickertone.progress import say

EARNINGS = "earnings_"

# Calendar days between announcements. Annual results come late, so the gaps around them are uneven.
_SHORTEST_GAP, _LONGEST_GAP = 25, 150
_THREE_QUARTERS = (215, 335)
_ONE_YEAR = (320, 410)

_LARGEST_RATIO = 1.0  # a collapsed price must not swamp every other input
_SUSPECT_YIELD, _SUSPECT_DAYS = 1 / 3, 120  # a P/E under 3 for half a year


def earnings_features(
    earnings: pd.DataFrame, prices: pd.DataFrame, calendar: TradingCalendar, decision: Decision
) -> pd.DataFrame:
    """Indexed by date and ticker, in the order of `prices`, whose split basis the EPS must share.

    `eps` sums the last four quarters, and `pe` is the close over it; both are NaN where undefined. `earnings_yield` is
    `eps` over the close, and `earnings_change` its rise in a year over the close; both are 0 where their flag,
    `earnings_missing` or `earnings_change_missing`, is 1.
    """
    days = tables.conform(prices, {"date": tables.DAY, "ticker": "str", "close": "float64"})
    days["known_at"] = calendar.decision_times(decision).reindex(days["date"]).array
    days = days.sort_values("known_at")
    reports = _trailing_years(earnings, calendar.zone).sort_values("known_at")
    known = pd.merge_asof(days, reports, on="known_at", by="ticker", allow_exact_matches=False)
    known = known.set_axis(days.index).sort_index().set_index(["date", "ticker"], drop=False)

    fresh = (known["date"] - known["announced"]).dt.days <= _LONGEST_GAP
    eps, change, close = known["eps"].where(fresh), known["change"].where(fresh), known["close"]
    _warn_of_another_basis(eps / close)
    inputs = {
        "yield": (eps / close).clip(-_LARGEST_RATIO, _LARGEST_RATIO).fillna(0.0),
        "change": (change / close).clip(-_LARGEST_RATIO, _LARGEST_RATIO).fillna(0.0),
        "missing": eps.isna().astype(float),
        "change_missing": change.isna().astype(float),
    }
    return pd.DataFrame(inputs).add_prefix(EARNINGS).assign(eps=eps, pe=close / eps.where(eps > 0))


def _trailing_years(earnings: pd.DataFrame, zone: str) -> pd.DataFrame:
    """For each announcement: the `eps` of the year it completes, its `change` on the year before, and `known_at`."""
    quarters = tables.conform(earnings, tables.EARNINGS)
    quarters = quarters[np.isfinite(quarters["eps"])].drop_duplicates(["ticker", "date"], keep="last")
    quarters = quarters.sort_values(["ticker", "date"])

    def earlier(values: pd.Series, reports: int) -> pd.Series:
        return values.groupby(quarters["ticker"]).shift(reports)

    def last_few(values: pd.Series, reports: int) -> pd.DataFrame:
        return pd.concat([earlier(values, back) for back in range(reports)], axis=1)

    def days_since(reports: int) -> pd.Series:
        return (quarters["date"] - earlier(quarters["date"], reports)).dt.days

    gaps = last_few(days_since(1), 3)
    regular = gaps.ge(_SHORTEST_GAP).all(axis=1) & gaps.le(_LONGEST_GAP).all(axis=1)
    four = last_few(quarters["eps"], 4)
    eps = four.sum(axis=1)
    eps = eps.mask(eps.abs() < 1e-9 * four.abs().sum(axis=1), 0.0)  # quarters that cancel leave rounding, not profit
    eps = eps.where(regular & days_since(3).between(*_THREE_QUARTERS))

    midnight = quarters["date"] + pd.Timedelta(days=1)
    end_of_day = midnight.dt.tz_localize(zone, ambiguous=False, nonexistent="shift_forward")
    return pd.DataFrame(
        {
            "ticker": quarters["ticker"],
            "announced": quarters["date"],
            "known_at": end_of_day.astype(tables.INSTANT),
            "eps": eps,
            "change": (eps - earlier(eps, 4)).where(days_since(4).between(*_ONE_YEAR)),
        }
    )


def _warn_of_another_basis(earnings_yield: pd.Series) -> None:
    """As-reported EPS over a split-adjusted price is too high before the split, and so foretells it.

    Only later data could repair that, so this warns and changes no value.
    """
    suspect_days = (earnings_yield > _SUSPECT_YIELD).groupby("ticker").sum()
    if tickers := suspect_days.index[suspect_days >= _SUSPECT_DAYS].tolist():
        say(
            f"Warning: the P/E of {', '.join(tickers)} is under {1 / _SUSPECT_YIELD:g} on {_SUSPECT_DAYS} days or "
            "more. If the EPS is as first reported, it gives away later splits: divide it by their ratios. "
            "It must also be quarterly, and in the currency of the prices."
        )
