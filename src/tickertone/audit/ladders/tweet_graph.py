"""The second paper: the next day's direction from one graph of a stock's days and tweets, split 90 to 10."""

from functools import cached_property

import numpy as np
import pandas as pd
import torch

from tickertone.audit.ladders import protocol
from tickertone.audit.ladders.ladder import Ladder, accuracy
from tickertone.audit.ladders.protocol import Leak, Leaks
from tickertone.features.candles import SEVEN_INPUTS
from tickertone.features.windows import Windows
from tickertone.graphs import tweets
from tickertone.models.core import torch_loop
from tickertone.models.core.text_space import dimensions, fit_space
from tickertone.models.core.tweet_batches import TweetBatches
from tickertone.models.core.tweet_network import TweetNetwork

_LEVELS = ["open", "high", "low", "close", "adj_close", "volume", "return"]
_THRESHOLD = 0.0008  # the paper prints 0.8%, but only 0.08% gives the even classes that it reports
_TEST_SHARE, _UNLABELLED = 0.1, -100  # the loss skips that label


class TweetGraphLadder(Ladder):
    paper = "Tweet knowledge graph"
    score = "accuracy"
    published = "67.46%"
    leaks = (Leak.EARLY_SCALING, Leak.EPOCH_ON_TEST, Leak.AFTER_CLOSE_TEXT)

    def days(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self._bars["date"])

    def step(self, leaks: Leaks) -> dict[str, list[float]]:
        model, labels = self.model("tweet_gnn"), (self._bars["next"] > _THRESHOLD).to_numpy()
        split = protocol.split(len(labels), _TEST_SHARE, leaks)
        # With the whole graph in each training step, BatchNorm scales by the test days too.
        seen = np.arange(len(labels)) if Leak.EARLY_SCALING in leaks else split.train
        windows = self._windows([seen, split.validation, split.test], split.train, leaks)
        space = fit_space(windows[0], None)
        *parts, test = (TweetBatches(part, space, model.sizes.batch, torch.float32) for part in windows)

        def assess(outputs: np.ndarray) -> dict[str, float]:
            return {"validation_loss": -accuracy(labels[split.validation], np.exp(outputs[:, 1]))}  # as the paper chose

        targets = torch_loop.tensor(np.where(np.isin(seen, split.train), labels[seen], _UNLABELLED))
        objective, scores = torch_loop.Objective(torch.nn.functional.nll_loss, targets, assess), []
        for seed in self.seeds:
            torch.manual_seed(seed)
            network = TweetNetwork(dimensions(space), len(_LEVELS), model.settings.hidden, model.settings.dropout)
            optimizer = torch.optim.Adam(network.to(torch_loop.DEVICE).parameters(), model.settings.learning_rate)
            weights, _ = torch_loop.fit(network, optimizer, objective, parts, model.sizes, seed)
            (outputs,) = torch_loop.run(torch_loop.with_weights(network, weights), test)
            scores.append(accuracy(labels[split.test], np.exp(outputs[:, 1])))
        return {"tweet_gnn": scores, "majority": [accuracy(labels[split.test], labels[split.train].mean())]}

    @cached_property
    def _bars(self) -> pd.DataFrame:
        log_return = np.log(self.prices["adj_close"]).diff()
        bars = self.prices.assign(**{"return": log_return, "next": log_return.shift(-1)}).dropna(
            subset=["return", "next"]
        )
        bars = bars[bars["date"].isin(self.with_text(pd.DatetimeIndex(bars["date"])))].ffill().fillna(0.0)
        return bars.reset_index(drop=True).assign(streak=np.arange(1, len(bars) + 1))

    def _windows(self, parts: list[np.ndarray], train: np.ndarray, leaks: Leaks) -> list[Windows]:
        levels = self._bars[_LEVELS].to_numpy()
        x = protocol.min_max(levels, train, leaks).transform(levels).astype(np.float32)
        days = self._bars.assign(**dict(zip(SEVEN_INPUTS, x.T, strict=True)))
        settings = self.params.tweet_graph.model_copy(update={"late_counts": Leak.AFTER_CLOSE_TEXT in leaks})
        edges = tweets.text_edges(
            days, protocol.dated(self.texts, self.calendar, leaks), self.calendar, "close", settings
        )
        graph = tweets.to_graph(tweets.tensors(days, edges, settings), self.embeddings)
        return [Windows(tuple(_LEVELS), x, ends, 1, tweets=graph) for ends in parts]
