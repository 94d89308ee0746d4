"""The third paper: a day's direction from its embedding and four prices, folded into a sequence, split 80 to 20."""

from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from tickertone.audit.ladders import protocol
from tickertone.audit.ladders.ladder import Ladder, accuracy
from tickertone.audit.ladders.protocol import Leak, Leaks
from tickertone.features.windows import Examples, Windows
from tickertone.models.core import losses
from tickertone.models.core.keras_loop import KerasLoop, loop_for

_PRICES = ["open", "high", "low", "close"]
_STEPS, _TEST_SHARE = 35, 0.2


class MixingLadder(Ladder):
    """Two models beside the paper's show what the prices give away, which their scaled levels hide from a network.

    `on_ratios` is the same network with each price divided by the day's open. `logistic` reads the four prices alone,
    and `all_days` is the same with the days before and after the texts too.
    """

    paper = "Hybrid information mixing"
    score = "accuracy"
    published = "81.35%"
    leaks = (Leak.SAME_DAY_PRICES, Leak.SHUFFLED_SPLIT, Leak.EARLY_SCALING, Leak.EPOCH_ON_TEST, Leak.AFTER_CLOSE_TEXT)

    def days(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self._bars["date"][1:])

    def step(self, leaks: Leaks) -> dict[str, list[float]]:
        levels, everything = self._bars[_PRICES], self.prices[_PRICES]
        ratios = levels.div(levels["open"], axis=0)
        logistic, majority = _without_text(levels, leaks)
        return {
            "mix_bigru": self._network_scores(*_samples(self._rows(levels, leaks), levels, leaks)),
            "on_ratios": self._network_scores(*_samples(self._rows(ratios, leaks), levels, leaks)),
            "logistic": logistic,
            "majority": majority,
        } | dict(zip(("all_days", "their_majority"), _without_text(everything, leaks), strict=True))

    def _network_scores(self, rows: np.ndarray, labels: np.ndarray, split: protocol.Split) -> list[float]:
        folded = rows[:, -_STEPS * self._width :].reshape(-1, self._width).astype(np.float32)
        train, validation, test = (
            Examples(Windows((), folded, _STEPS * (part + 1) - 1, _STEPS), labels[part])
            for part in (split.train, split.validation, split.test)
        )
        fits = self._loop.fit(train, validation, self.seeds, losses.assess_classification)
        return [accuracy(test.y, self._loop.predict(weights, test.windows)) for weights, _ in fits]

    def _rows(self, prices: pd.DataFrame, leaks: Leaks) -> np.ndarray:
        """[days, dimensions + 4]: the mean embedding, then the prices. Whatever is missing is 0, as in the paper."""
        texts = protocol.dated(self.texts, self.calendar, leaks)
        means = (
            pd.DataFrame(self.embeddings[texts["embedding_row"]], dtype=np.float32).groupby(texts["date"].array).mean()
        )
        padding = np.zeros((len(prices), max(0, _STEPS * self._width - means.shape[1] - len(_PRICES))))
        return np.nan_to_num(np.hstack([padding, means.reindex(self._bars["date"]), prices]))

    @cached_property
    def _bars(self) -> pd.DataFrame:
        return self.prices[self.prices["date"].isin(self.with_text(pd.DatetimeIndex(self.prices["date"])))]

    @property
    def _width(self) -> int:
        """22 with the paper's encoder. What does not fit is cut from the embedding, and a step holds all prices."""
        return max(len(_PRICES), (self.embeddings.shape[1] + len(_PRICES)) // _STEPS)

    @cached_property
    def _loop(self) -> KerasLoop:
        return loop_for(self.model("mix_bigru", lookback=_STEPS, window=_STEPS), self._width, losses.cross_entropy)


def _samples(rows: np.ndarray, prices: pd.DataFrame, leaks: Leaks) -> tuple[np.ndarray, np.ndarray, protocol.Split]:
    """From one row for each day of `prices`: the scaled inputs, the labels and the split."""
    labels = (prices["close"].diff()[1:] >= 0).to_numpy(float)
    rows = rows[1:] if Leak.SAME_DAY_PRICES in leaks else rows[:-1]
    split = protocol.split(len(labels), _TEST_SHARE, leaks)
    return protocol.min_max(rows, split.train, leaks).transform(rows), labels, split


def _without_text(prices: pd.DataFrame, leaks: Leaks) -> tuple[list[float], list[float]]:
    """The accuracy of logistic regression without a penalty, and of the training days' majority."""
    x, labels, split = _samples(prices.fillna(0.0).to_numpy(), prices, leaks)
    logistic = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(x[split.train], labels[split.train])
    tested = labels[split.test]
    return [accuracy(tested, logistic.predict(x[split.test]))], [accuracy(tested, labels[split.train].mean())]
