"""Checks on daily bars, shared by every source."""

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError

OHLC = ["open", "high", "low", "close"]
VALUES = [*OHLC, "adj_close", "volume"]
_KEY = ["ticker", "date"]
SAME = 1e-5  # two downloads of one bar differ by less than this share
_ROUNDING = 0.005  # an open or close may lie this share outside the day's range
_SMALLEST_SPLIT = np.log(1.15)  # smaller steps in adj_close / close are dividends
_PANIC = 4  # a real crash trades at least this many times the volume that a split would explain


def check_bars(prices: pd.DataFrame, where: str, adjusted: bool = False) -> tuple[pd.DataFrame, dict[str, int]]:
    """Clean bars on one split basis, sorted by ticker and date, and counts of what was dropped or repaired.

    Optional columns: `file` and `row` for messages, and `split`, the new shares per old share on that date (1 where
    there is known to be no split). `adjusted` vouches that no split is hidden, so every large move is real.
    """
    bars = prices.reindex(columns=[*_KEY, *VALUES, "split", "file", "row"])
    bars = bars.astype(dict.fromkeys([*VALUES, "split"], "float64"))
    counts = {"bars without a close": int(bars["close"].isna().sum())}
    bars = bars[bars["close"].notna()].sort_values(_KEY, kind="stable", ignore_index=True)

    placeholders = bars[OHLC[:3]].eq(0).mul(bars["volume"].eq(0), axis=0)
    bars[OHLC[:3]] = bars[OHLC[:3]].mask(placeholders)
    counts["zero prices on days without trades, blanked"] = int(placeholders.any(axis=1).sum())
    _refuse_impossible(bars, where)

    distinct = _collapse_repeats(bars, where)
    counts["equal repeats of a bar"] = len(bars) - len(distinct)
    bars = distinct
    counts["highs or lows widened by a rounding error"] = _widen_ranges(bars)
    _fill_adj_close(bars)
    counts["splits put on one basis"] = _rebase_splits(bars)
    counts["earlier downloads put on a later dividend basis"] = _rebase_dividends(bars)
    if not adjusted:
        counts["split-sized moves taken as real for their volume"] = _refuse_hidden_splits(bars, where)
    return tables.conform(bars, tables.PRICES), {reason: count for reason, count in counts.items() if count}


def _place(bar: pd.Series, where: str) -> str:
    file = where if pd.isna(bar["file"]) else bar["file"]
    return file if pd.isna(bar["row"]) else f"{file} row {bar['row']}"


def _show(bar: pd.Series) -> str:
    return ", ".join(f"{name} {bar[name]:.10g}" for name in VALUES if pd.notna(bar[name]))


def _refuse_impossible(bars: pd.DataFrame, where: str) -> None:
    ends = bars[["open", "close"]]
    faults = {
        "a value is infinite": np.isinf(bars[VALUES]).any(axis=1),
        "a price is zero or negative": bars[[*OHLC, "adj_close"]].le(0).any(axis=1),
        "the volume is negative": bars["volume"] < 0,
        "the high is below the low": bars["high"] < bars["low"] * (1 - SAME),
        "the high is below the open or close": bars["high"] < ends.max(axis=1) * (1 - _ROUNDING),
        "the low is above the open or close": bars["low"] > ends.min(axis=1) * (1 + _ROUNDING),
    }
    for fault, found in faults.items():
        if found.any():
            bar = bars[found].iloc[0]
            others = f" {found.sum() - 1:,} more bars have this fault." if found.sum() > 1 else ""
            raise InputError(
                f"{_place(bar, where)}: the bar of {bar['ticker']} on {bar['date']:%Y-%m-%d} is impossible: "
                f"{fault} ({_show(bar)}).{others} Correct or delete the row."
            )


def _collapse_repeats(bars: pd.DataFrame, where: str) -> pd.DataFrame:
    if not bars.duplicated(_KEY).any():
        return bars
    days = bars.groupby(_KEY)
    differs = ((bars[VALUES] / days[VALUES].transform("first") - 1).abs() > SAME).any(axis=1)
    if differs.any():
        clashes = bars[differs].drop_duplicates(_KEY)
        lines = [f"Repeated bars disagree on {len(clashes):,} day(s):"]
        for _, later in clashes.head(5).iterrows():
            earlier = days.get_group((later["ticker"], later["date"])).iloc[0]
            lines.append(f"  {later['ticker']} on {later['date']:%Y-%m-%d}")
            lines += [f"    {_place(bar, where)}: {_show(bar)}" for bar in (earlier, later)]
        lines.append("There must be one bar a day. Delete the wrong rows, or pass --keep-last to take the later ones.")
        raise InputError("\n".join(lines))
    return days.first().reset_index()


def _widen_ranges(bars: pd.DataFrame) -> int:
    top, bottom = bars[OHLC].max(axis=1), bars[OHLC].min(axis=1)
    too_low, too_high = bars["high"] < top, bars["low"] > bottom
    bars["high"], bars["low"] = bars["high"].mask(too_low, top), bars["low"].mask(too_high, bottom)
    return int((too_low | too_high).sum())


def _fill_adj_close(bars: pd.DataFrame) -> None:
    """A missing adj_close keeps its neighbour's ratio to the close, so that the hole makes no false return."""
    ratio = (bars["adj_close"] / bars["close"]).groupby(bars["ticker"]).ffill()
    ratio = ratio.groupby(bars["ticker"]).bfill().fillna(1)
    bars["adj_close"] = bars["adj_close"].fillna(bars["close"] * ratio)


def _fall(bars: pd.DataFrame, column: str) -> pd.Series:
    """The log of the previous bar's value over this one's: log 10 across a raw 10-for-1 split."""
    return np.log(bars.groupby("ticker")[column].shift() / bars[column])


def _rebase_splits(bars: pd.DataFrame) -> int:
    """Restate the bars before each split in the shares that followed it."""
    raw_fall, adjusted_fall = _fall(bars, "close"), _fall(bars, "adj_close")
    step = raw_fall - adjusted_fall
    stated = np.log(bars["split"].where(bars["split"] > 0)).fillna(0)

    # A split column also appears beside prices that are already adjusted, so the prices must show the split too.
    def shows_stated(fall: pd.Series) -> pd.Series:
        return (fall - stated).abs() < fall.abs()

    large = stated.abs() > _SMALLEST_SPLIT
    in_close = shows_stated(step) | (large & shows_stated(raw_fall))
    in_adj_close = in_close & ~shows_stated(step)
    revealed = ~in_close & (step.abs() > _SMALLEST_SPLIT) & (adjusted_fall.abs() < raw_fall.abs())
    if not (in_close | revealed).any():
        return 0

    factor = _product_after(bars, bars["split"].where(in_close, _nearest_ratio(np.exp(step)).where(revealed, 1)))
    bars[OHLC] = bars[OHLC].div(factor, axis=0)
    bars["volume"] *= factor
    bars["adj_close"] /= _product_after(bars, bars["split"].where(in_adj_close, 1))
    return int((in_close | revealed).sum())


def _rebase_dividends(bars: pd.DataFrame) -> int:
    """Dividends only raise adj_close / close over time. Where it falls, a later download begins: join its basis."""
    fall = _fall(bars, "adj_close") - _fall(bars, "close")
    new_file = bars["file"].notna() & (bars["file"] != bars["file"].shift())
    noise = (_ROUNDING + 0.01 / bars["close"] + 0.01 / bars["adj_close"]).mask(new_file, 10 * SAME)  # prices in cents
    seams = fall > noise
    bars["adj_close"] /= _product_after(bars, np.exp(fall).where(seams, 1))
    return int(seams.sum())


def _product_after(bars: pd.DataFrame, ratios: pd.Series) -> pd.Series:
    """For each bar, the product of the ratios on its ticker's later days."""
    return ratios[::-1].groupby(bars["ticker"]).cumprod()[::-1] / ratios


def _nearest_ratio(ratio: pd.Series) -> pd.Series:
    """10.003 becomes 10 and 0.1249 becomes 1/8; a ratio that is near no such number stays."""
    size = np.maximum(ratio, 1 / ratio)
    rounded = (size * 4).round() / 4
    size = rounded.where((size / rounded - 1).abs() < 0.01, size)
    return size.where(ratio >= 1, 1 / size)


def _refuse_hidden_splits(bars: pd.DataFrame, where: str) -> int:
    """Refuse an overnight move of a split's size that nothing explains. Returns how many the volume explained."""
    whole_day = np.exp(_fall(bars, "adj_close"))
    overnight = (whole_day * bars["close"] / bars["open"]).fillna(whole_day)
    three_for_two = (overnight / 1.5 - 1).abs() < 0.04
    falls = ((overnight > 1.8) | three_for_two) & (whole_day > 1.3)
    rises = (overnight < 1 / 1.8) & (whole_day < 1 / 1.3)
    denied = bars["split"].isin([0, 1])
    suspect = (falls | rises) & ~denied
    if not suspect.any():
        return 0
    volumes = bars.groupby("ticker")["volume"]
    usual = pd.concat([volumes.shift(days) for days in range(1, 6)], axis=1).median(axis=1)
    hidden = suspect & ~((usual > 0) & (bars["volume"] > _PANIC * usual * overnight.clip(lower=1)))
    if hidden.any():
        first = hidden.idxmax()
        bar, size = bars.loc[first], overnight[first]
        ratio = 1.5 if three_for_two[first] else round(size) if size > 1 else f"1/{round(1 / size)}"
        option = f"--split {bar['ticker']}:{bar['date']:%Y-%m-%d}"
        raise InputError(
            f"{_place(bar, where)}: {bar['ticker']} moves by {1 / size - 1:+.0%} overnight on {bar['date']:%Y-%m-%d}, "
            f"like a split that was not adjusted for. If it is one, pass {option}:{ratio} (new shares per old share). "
            f"If the move is real, pass {option}:1, or --adjusted to vouch for every move."
        )
    return int(suspect.sum())
