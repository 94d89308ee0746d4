"""What a dataset's texts are like, and whether their times look right. It describes all days, and decides nothing."""

from typing import Any

import numpy as np
import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.features.targets import log_returns, wide_bars
from tickertone.sources.base import MarketData
from tickertone.text.coverage import covered_days
from tickertone.text.moves import reports_move
from tickertone.text.weights import cashtags

_REACH = 5  # trading days either way
_NEUTRAL_BAND, _ONE_CLASS, _SPAM_CASHTAGS = 1 / 3, 0.9, 3
_SURE, _CLEARLY = 4.0, 1.5  # the t that chance does not reach, and how far a day must outdo the text's own
_FEWEST_DAYS = 20


def diagnose(data: MarketData, scores: pd.Series, calendar: TradingCalendar, planted: bool) -> dict[str, Any]:
    """`scores` are those of the prepared texts. With a `planted` effect, text is meant to lead the returns."""
    texts, fates = data.texts.assign(score=scores), data.notes["texts"]
    tone = texts.groupby([calendar.trading_day(texts["published_at"]).rename("date"), "ticker"])["score"].mean()
    bars = pd.MultiIndex.from_frame(data.prices[["date", "ticker"]])
    collected = bars.intersection(covered_days(data.coverage, calendar, "close").set_index(["date", "ticker"]).index)
    copies, classes = fates["copy of an earlier text"], np.sign(scores) * (scores.abs() > _NEUTRAL_BAND)
    shares = {
        name: float((classes == sign).mean()) for sign, name in enumerate(["negative", "neutral", "positive"], -1)
    }
    correlations = lead_and_lag(tone, data.prices, calendar)
    return {
        "coverage": {
            "days_collected": len(collected),
            "with_text": float(collected.isin(tone.index).sum() / max(1, len(collected))),
        },
        "copies": copies / (copies + fates["kept"] + fates.get("reports a move", 0)),
        "spam": float((cashtags(texts["text"]) > _SPAM_CASHTAGS).mean()),
        "move_reports": float(reports_move(texts["text"]).mean()),
        "classes": shares,
        "lead_and_lag": correlations,
        "warnings": [*_one_class(shares), *_wrong_times(correlations["close_to_close"], planted)],
    }


def lead_and_lag(tone: pd.Series, prices: pd.DataFrame, calendar: TradingCalendar) -> dict[str, list[dict[str, float]]]:
    """For each kind of return: its correlation with the mean score of the texts of a trading day `days` before it."""
    bars, wide = wide_bars(prices, calendar), tone.unstack("ticker")
    found = {}
    for target in ("close_to_close", "gap", "open_to_close"):
        returns = log_returns(bars, target, False, 1).shift(1)  # on the day that they end
        found[target] = [
            {"days": days, **_correlation(wide.to_numpy(), returns.shift(-days).reindex_like(wide).to_numpy())}
            for days in range(-_REACH, _REACH + 1)
        ]
    return found


def _correlation(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """Of two [days, tickers] tables: Pearson's `r`, and `t` from errors clustered by day."""
    both = np.isfinite(first + second)
    if both.any(axis=1).sum() < _FEWEST_DAYS or not (np.ptp(first[both]) and np.ptp(second[both])):
        return {"r": np.nan, "t": np.nan}
    x, y = (np.where(both, (values - values[both].mean()) / values[both].std(), 0.0) for values in (first, second))
    r = (x * y).sum() / both.sum()
    error = np.sqrt(((x * (y - r * x)).sum(axis=1) ** 2).sum()) / both.sum()
    return {"r": float(r), "t": float(r / max(error, 1e-12))}


def _one_class(shares: dict[str, float]) -> list[str]:
    return [
        f"The scorer calls {share:.0%} of the texts {name}, so their scores may say little. Check that it suits them."
        for name, share in shares.items()
        if share > _ONE_CLASS
    ]


def _wrong_times(correlations: list[dict[str, float]], planted: bool) -> list[str]:
    """Real text agrees best with the move of its own day."""
    own = np.nan_to_num(correlations[_REACH]["r"])
    peak = max(correlations, key=lambda point: np.nan_to_num(point["r"]))
    if not (peak["t"] > _SURE and peak["r"] > _CLEARLY * own) or (planted and peak["days"] > 0):
        return []
    days = f"{abs(peak['days'])} trading day{'s' * (abs(peak['days']) > 1)}"
    side, cause = ("later", "early, which is a leak") if peak["days"] > 0 else ("earlier", "late, as dates alone are")
    return [
        f"Sentiment agrees better with the return {days} {side} (r = {peak['r']:.2f}) than with its own day's "
        f"({own:.2f}). The texts' times may be too {cause}: check their zone, and that they are times of publication."
    ]
