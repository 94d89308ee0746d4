"""What the three ladders share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tickertone.audit.ladders.protocol import Leak, Leaks
from tickertone.errors import InputError
from tickertone.models import model_class
from tickertone.params import Params, parse_section
from tickertone.paths import Paths
from tickertone.progress import progress_bar
from tickertone.sources.base import MarketData
from tickertone.text.embedding import Embeddings, write_embeddings
from tickertone.text.preparation import calendar_for
from tickertone.text.scoring import recorded_scores

_FEWEST_DAYS = 120


class Ladder(ABC):
    """A paper's protocol on a study's prepared prices and scored texts. Its networks have the paper's preset."""

    paper: ClassVar[str]
    score: ClassVar[str]  # what a step's figures measure
    published: ClassVar[str]
    leaks: ClassVar[tuple[Leak, ...]]  # in the order of their removal
    stocks: ClassVar[int] = 1

    def __init__(self, params: Params, tickers: Sequence[str], seeds: int) -> None:
        """Without `tickers`, it takes those with the most texts."""
        data = MarketData.load(Paths(params.dataset).prepared)
        known = data.texts["ticker"].value_counts().index
        if unknown := [ticker for ticker in tickers if ticker not in known]:
            raise InputError(
                f"{params.dataset} has no text on {', '.join(unknown)}. Choose from {', '.join(sorted(known))}."
            )
        self.params, self.seeds, self.tickers = params, range(seeds), sorted(list(tickers or known)[: self.stocks])
        self.prices = data.prices[data.prices["ticker"].isin(self.tickers)].sort_values(["ticker", "date"])
        texts = data.texts[data.texts["ticker"].isin(self.tickers)]
        self.texts = texts.assign(score=recorded_scores(texts, params), embedding_row=np.arange(len(texts)))
        self.calendar = calendar_for(data.prices, params.data.exchange)

    @abstractmethod
    def days(self) -> pd.DatetimeIndex:
        """Those that have a sample."""

    @abstractmethod
    def step(self, leaks: Leaks) -> dict[str, list[float]]:
        """With these leaks in place, each model's test score for each seed. A naive baseline is among them."""

    def climb(self) -> dict[str, Any]:
        days, tickers = self.days(), ", ".join(self.tickers)
        if len(days) < _FEWEST_DAYS:
            raise InputError(f"The ladder of {self.paper} needs {_FEWEST_DAYS} days of {tickers}, and has {len(days)}.")
        steps = [
            {"removed": removed, "scores": self.step(frozenset(self.leaks[number:]))}
            for number, removed in enumerate(progress_bar(self.paper, [None, *self.leaks], unit="step"))
        ]
        span = f"{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"
        return {
            "paper": self.paper,
            "score": self.score,
            "published": self.published,
            "data": f"{self.params.dataset} ({self.params.data.origin}): {tickers}, {span}",
            "samples": len(days) * len(self.tickers),
            "texts": len(self.texts),
            "steps": steps,
        }

    def model(self, name: str, lookback: int | None = None, **changes: Any) -> Any:
        kind, sizes = model_class(name), self.params.data.sizes
        settings = parse_section(
            kind.Settings, self.params.train.get(name, {}) | {"sizes": "paper"} | changes, f"train.{name}"
        )
        return kind(settings, sizes.model_copy(update={"lookback": lookback or sizes.lookback}))

    def with_text(self, days: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Those from the first text to the last."""
        first, last = self.calendar.trading_day(self.texts["published_at"].agg(["min", "max"]))
        return days[(days >= first) & (days <= last)]

    @cached_property
    def embeddings(self) -> np.ndarray:
        """[texts, dimensions], by `embedding_row`."""
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            write_embeddings(self.texts["text"], self.params, Paths(self.params.dataset).scorer, Path(scratch))
            embeddings = Embeddings.open(Path(scratch))
            return embeddings.vectors[embeddings.rows(self.texts["text"])]


def accuracy(labels: np.ndarray, probability: np.ndarray | float) -> float:
    return float(np.mean((probability > 0.5) == labels))
