"""How much a text counts. Each weight is known at the first decision after the text, and looks only backwards."""

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.params import TweetEdges

_CASHTAG = r"\$[A-Za-z]"
_AUTHOR_WINDOW = np.timedelta64(7, "D")


def relevance(texts: pd.DataFrame, decided_at: pd.Series, settings: TweetEdges) -> pd.Series:
    """From 0 to 1: less for older texts and for authors who post a lot, and 0 for lists of cashtags."""
    weights = pd.Series(1.0, index=texts.index)
    if settings.half_life_hours:
        hours = (decided_at - texts["published_at"]) / pd.Timedelta(hours=1)
        weights *= 0.5 ** (hours / settings.half_life_hours)
    if settings.damp_prolific:
        weights /= np.sqrt(1 + _recent_posts(texts))
    if settings.most_cashtags:
        weights *= cashtags(texts["text"]) <= settings.most_cashtags
    return weights


def attention(texts: pd.DataFrame, decided_at: pd.Series, settings: TweetEdges) -> pd.Series:
    """1 + log(1 + the weighted sum of the counts). Counts that were read too late, or at an unknown time, are 0."""
    total = texts[list(tables.COUNTS)].fillna(0.0).mul(settings.engagement.model_dump()).sum(axis=1)
    return 1 + np.log1p(total.where((texts["counted_at"] < decided_at) | settings.late_counts, 0.0))


def class_weight(scores: pd.Series, settings: TweetEdges) -> np.ndarray:
    band, weights = settings.neutral_band, settings.sentiment
    return np.select([scores < -band, scores > band], [weights.bearish, weights.bullish], weights.neutral)


def cashtags(texts: pd.Series) -> pd.Series:
    return texts.str.count(_CASHTAG)


def _recent_posts(texts: pd.DataFrame) -> np.ndarray:
    """How many texts the same author wrote on the same ticker in the week before each."""
    times, counts = texts["published_at"].dt.tz_convert(None).to_numpy(), np.zeros(len(texts))
    for rows in texts.groupby(["author", "ticker"]).indices.values():
        own = np.sort(times[rows])
        counts[rows] = own.searchsorted(times[rows]) - own.searchsorted(times[rows] - _AUTHOR_WINDOW)
    return np.where(texts["author"].notna(), counts, 0)
