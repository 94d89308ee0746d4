"""Placebo text: each day gets the texts of another ticker, or of an earlier day. Neither comes from the future."""

import numpy as np
import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.params import Params

KEYS = ["date", "ticker"]
_FEWEST_FOR_EXCESS = 10


def text_sources(days: pd.MultiIndex, variant: str, calendar: TradingCalendar, params: Params) -> pd.DataFrame:
    """Indexed by the collected `days`: the `date` and `ticker` whose texts each one gets. Missing means none."""
    sources, settings = days.to_frame(), params.controls
    if variant == "stale_text":
        return sources.assign(date=sources["date"].map(calendar.days.to_series().shift(settings.stale_days)))
    if variant == "shuffled_text":
        if sources["ticker"].nunique() < 2:
            raise InputError("shuffled_text swaps texts among tickers, and only one has any. Use variant=stale_text.")
        if params.excess and sources["ticker"].nunique() < _FEWEST_FOR_EXCESS:
            raise InputError(
                f"With excess=true, shuffled_text needs {_FEWEST_FOR_EXCESS} tickers: among fewer, another stock's "
                "good news is this one's bad news, so it is no placebo. Use variant=stale_text."
            )
        by_day = sources["ticker"].sort_index().groupby("date")
        return sources.assign(ticker=pd.concat(_swapped(tickers, settings.seed) for _, tickers in by_day))
    return sources


def from_sources(inputs: pd.DataFrame, sources: pd.DataFrame) -> pd.DataFrame:
    """Text `inputs`, indexed by date and ticker, as the days of `sources` get them: 0 where they get none."""
    return inputs.reindex(pd.MultiIndex.from_frame(sources)).fillna(0.0).set_axis(sources.index)


def _swapped(tickers: pd.Series, seed: int) -> pd.Series:
    """One day's tickers in a random ring, so that none keeps its own texts. The draw depends on that day alone."""
    ring = np.random.default_rng([seed, tickers.index[0][0].toordinal()]).permutation(len(tickers))
    return pd.Series(tickers.to_numpy()[np.roll(ring, 1)], tickers.index[ring]).where(np.full(len(ring), len(ring) > 1))
