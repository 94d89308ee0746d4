"""The first paper: the next close from price levels and daily sentiment, for ten stocks, split 80 to 20."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd

from tickertone.audit.ladders import protocol
from tickertone.audit.ladders.ladder import Ladder
from tickertone.audit.ladders.protocol import Leak, Leaks
from tickertone.features.indicators import LEVELS, indicators
from tickertone.features.windows import Examples, Windows
from tickertone.graphs.edges import EDGE_TYPES, correlation_edges
from tickertone.params import Params

_INPUTS, _TEST_SHARE = (*LEVELS, "sentiment"), 0.2
_GRAPH_ONLY = {Leak.EARLY_SCALING, Leak.WHOLE_PERIOD_EDGES}  # the paper scales its recurrent models honestly


class SequentialLadder(Ladder):
    paper = "Sequential models and GNN"
    score = "MAPE of the next close"
    published = "3.2% for the graph model"
    leaks = (Leak.EARLY_SCALING, Leak.BACK_FILLING, Leak.EPOCH_ON_TEST, Leak.WHOLE_PERIOD_EDGES, Leak.AFTER_CLOSE_TEXT)
    stocks = 10

    def __init__(self, params: Params, tickers: Sequence[str], seeds: int) -> None:
        super().__init__(params, tickers, seeds)
        self._recurrent, self._remembered_gru = self.model("gru"), cache(self._gru)

    def days(self) -> pd.DatetimeIndex:
        return self._levels.index[self._ends]

    def step(self, leaks: Leaks) -> dict[str, list[float]]:
        test = self._ends[protocol.split(len(self._ends), _TEST_SHARE, leaks).test]
        close = self._levels["close"].to_numpy()
        forecasts: dict[str, Iterable[np.ndarray]] = {
            "gru": self._remembered_gru(leaks - _GRAPH_ONLY),
            "stgnn": self._stgnn(leaks),
            "no_change": [close[test]],
        }
        return {
            name: [float(np.abs(each / close[test + 1] - 1).mean()) for each in by_seed]
            for name, by_seed in forecasts.items()
        }

    @cached_property
    def _levels(self) -> pd.DataFrame:
        """Days by (input, ticker), filled forwards as in the paper."""
        by_ticker = {
            ticker: indicators(bars.set_index("date"))[list(LEVELS)] for ticker, bars in self.prices.groupby("ticker")
        }
        levels = pd.concat(by_ticker, axis=1, sort=True).swaplevel(axis=1).ffill().dropna()
        return levels.loc[self.with_text(levels.index)]

    @cached_property
    def _ends(self) -> np.ndarray:
        """The last day of each sample's window. Both models get the samples of the longer lookback."""
        return np.arange(self._recurrent.sizes.lookback - 1, len(self._levels) - 1)

    def scaled(self, leaks: Leaks) -> tuple[np.ndarray, list[np.ndarray], np.ndarray, np.ndarray]:
        """Inputs [days, tickers, inputs]; the `_ends` of the three parts; each ticker's lowest close and range."""
        tone = protocol.dated(self.texts, self.calendar, leaks).pivot_table("score", "date", "ticker")
        tone = tone.reindex(index=self._levels.index, columns=self.tickers)
        tone = (tone.bfill() if Leak.BACK_FILLING in leaks else tone).ffill().fillna(0.0)
        panel = np.stack([*(self._levels[name] for name in LEVELS), tone], axis=2)
        split = protocol.split(len(self._ends), _TEST_SHARE, leaks)
        ends, flat = (
            [self._ends[part] for part in (split.train, split.validation, split.test)],
            panel.reshape(len(panel), -1),
        )
        scaler = protocol.min_max(flat, slice(ends[0][-1] + 1), leaks)
        low, span = (figure[:: len(_INPUTS)] for figure in (scaler.data_min_, 1 / scaler.scale_))
        return scaler.transform(flat).reshape(panel.shape).astype(np.float32), ends, low, span

    def _gru(self, leaks: Leaks) -> np.ndarray:
        """[seeds, test days, tickers], from one model for each ticker."""
        model, (x, ends, low, span), by_ticker = self._recurrent, self.scaled(leaks), []
        for own in x.swapaxes(0, 1):
            windows = (Windows(_INPUTS, own, days, model.sizes.lookback) for days in ends)
            train, validation, test = (Examples(part, own[part.ends + 1, 0]) for part in windows)
            by_ticker.append([model.predict(test.windows) for _ in model.fit_seeds(train, validation, self.seeds)])
        return low + span * np.transpose(by_ticker, (1, 2, 0))

    def _stgnn(self, leaks: Leaks) -> list[np.ndarray]:
        model, (x, ends, low, span) = self.model("stgnn", edges="correlation"), self.scaled(leaks)
        node, day = np.divmod(np.arange(x.shape[0] * x.shape[1]), len(x))
        values = x[day, node]
        # Each type of edge is the correlation of one input's level, in the order of `_INPUTS`.
        rows = pd.DataFrame(values, columns=list(EDGE_TYPES.values())[: len(_INPUTS)]).assign(date=day, ticker=node)
        edges = correlation_edges(
            rows if Leak.WHOLE_PERIOD_EDGES in leaks else rows[day <= ends[0][-1]], self.params.graph
        )

        def examples(days: np.ndarray) -> Examples:
            last = np.flatnonzero(np.isin(day, days))
            y = np.full((len(last), model.horizons), np.nan)
            y[:, 0] = values[last + 1, 0]
            return Examples(
                Windows(_INPUTS, values, last, model.sizes.lookback, np.column_stack([day, node]), edges), y
            )

        train, validation, test = map(examples, ends)
        return [
            low + span * model.predict(test.windows)[:, 0].reshape(len(self.tickers), -1).T
            for _ in model.fit_seeds(train, validation, self.seeds)
        ]
