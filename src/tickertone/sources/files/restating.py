"""Prices that come again after a split are restated. EPS that the dataset already holds is not."""

from collections import Counter

import pandas as pd

from tickertone.errors import InputError
from tickertone.sources.files.earnings import SPLIT_SIZED
from tickertone.sources.files.inputs import Inputs


def check_eps_follows(before: Inputs, prices: pd.DataFrame, earnings: pd.DataFrame, exchange: str, name: str) -> None:
    """Refuse `prices` that have moved to a split basis which the EPS in the files of `before` has not."""
    if not (before.of_kind("earnings") and before.of_kind("prices")):
        return
    try:
        old_prices, old_earnings = before.prices_and_earnings(exchange, Counter())
    except InputError:  # a missing or damaged file is being put right
        return
    moved = _ratios(old_prices, prices, "close")
    left_behind = moved / _ratios(old_earnings, earnings, "eps")
    stale = moved[((moved - 1).abs() > SPLIT_SIZED) & ((left_behind - 1).abs() > SPLIT_SIZED)]
    if not stale.empty:
        ticker, ratio = stale.index[0], f"{stale.iloc[0]:.3g}"
        raise InputError(
            f"The new prices of {ticker} are the stored ones over {ratio}, as after a split. Its stored EPS has not "
            f"moved with them, and would give the split away, so nothing was changed. Divide that EPS by {ratio}, and "
            f"pass its file to `tickertone add {name}` with --earnings FILE --replace."
        )


def _ratios(old: pd.DataFrame, new: pd.DataFrame, column: str) -> pd.Series:
    pairs = old.merge(new, on=["ticker", "date"], suffixes=("", "_new"))
    return (pairs[column] / pairs[f"{column}_new"]).groupby(pairs["ticker"]).median()
