"""What the models read in the benchmark: the pipeline's own features, cut off where the protocol says."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tickertone.acl18.protocol import LOOKBACK, TRAIN_START, MidnightCalendar
from tickertone.features.sentiment import TEXT, text_features
from tickertone.features.table import CONTEXT, feature_table
from tickertone.features.targets import longer_targets
from tickertone.features.windows import TweetGraph
from tickertone.graphs import tweets
from tickertone.graphs.nodes import node_table, topic_features
from tickertone.params import CountWeights, Params, TweetEdges
from tickertone.sources.base import MarketData
from tickertone.text import weights
from tickertone.text.clauses import ClauseSplitter
from tickertone.text.daily import daily_sentiment, overnight_sentiment
from tickertone.text.embedding import Embeddings, shared_pass, write_embeddings
from tickertone.text.linking import Linker
from tickertone.text.preparation import prepare
from tickertone.text.scorers import load_scorer, make_scorer
from tickertone.text.scoring import score_texts
from tickertone.text.topics import company_passages, passage_sentiment

_HALF_LIFE_HOURS, _MOST_CASHTAGS = 12.0, 3


@dataclass(frozen=True)
class Configuration:
    context: bool  # the market's and the sector's mean return and tone are inputs too
    recency: bool  # older tweets count less
    authors: bool  # authors count more with followers and retweets, and less if they post a lot
    no_spam: bool  # lists of cashtags are left out

    def edges(self, settings: TweetEdges) -> TweetEdges:
        changes = {
            "days": LOOKBACK - 1,
            "late_counts": False,
            "half_life_hours": _HALF_LIFE_HOURS if self.recency else None,
            "damp_prolific": self.authors,
            "most_cashtags": _MOST_CASHTAGS if self.no_spam else None,
        }
        unheard = {"engagement": CountWeights(comments=0, retweets=0, likes=0, followers=0)}
        return settings.model_copy(update=changes if self.authors else changes | unheard)


class Inputs:
    """Every ticker has a row on every day, with or without tweets. `scratch` holds the scorer and the embeddings."""

    def __init__(self, raw: MarketData, params: Params, scratch: Path, embed: bool) -> None:
        self.params, self._scratch, self._data = params, scratch, prepare(raw, params.data, params.prepare)
        dates = self._data.prices["date"]
        self.calendar = MidnightCalendar(params.data.exchange, dates.min(), dates.max())
        days = self._data.prices.loc[dates >= TRAIN_START - pd.Timedelta(days=14), ["date", "ticker"]]
        self._days = days.assign(known_at=days["date"].map(self.calendar.decision_times("open")))
        no_text = self._days.set_index(["date", "ticker"])[[]]
        self._prices = feature_table(self._data.prices, no_text, self.calendar, "close_to_close", False)

        make_scorer(params, scratch / "scorer")
        self._scorer = load_scorer(scratch / "scorer", params.score)
        self._kept = shared_pass(self._scorer, params, scratch / "scorer") if embed else None
        self._texts = self._scored(self._data.texts)

    def table(self, configuration: Configuration, with_text: bool) -> pd.DataFrame:
        table = self._prices
        if with_text:
            texts = self._weighted(configuration)
            general = daily_sentiment(texts, self._days, self.calendar, "open", self.params.score)
            overnight = overnight_sentiment(texts, self._days, self.calendar, "open")
            table = node_table(table, text_features(general, overnight, "open"))
        if configuration.context:
            groups = {"market": [table["date"]], "sector": [table["date"], table["ticker"].map(self._data.sectors)]}
            shared = table.filter(["return", f"{TEXT}evidence"])
            means = (
                shared.groupby(keys).transform("mean").add_prefix(f"{CONTEXT}{name}_") for name, keys in groups.items()
            )
            table = pd.concat([table, *means], axis=1)
        return table

    def nodes(self, table: pd.DataFrame, with_text: bool) -> pd.DataFrame:
        """`table` with what the stock graph adds. StockNet has no earnings."""
        ahead = longer_targets(self._data.prices, self.calendar, "close_to_close", False)
        return node_table(table, ahead, *[self._topics] if with_text else [])

    def tweet_graph(self, configuration: Configuration, with_text: bool) -> TweetGraph:
        settings = configuration.edges(self.params.tweet_graph)
        if not with_text:
            return tweets.to_graph(tweets.tensors(self._prices, None, settings), None)
        texts = self._texts.assign(embedding_row=self._embeddings.rows(self._texts["text"]))
        edges = tweets.text_edges(self._prices, texts, self.calendar, "open", settings)
        return tweets.to_graph(tweets.tensors(self._prices, edges, settings), self._embeddings.vectors)

    def _scored(self, texts: pd.DataFrame) -> pd.DataFrame:
        return texts.assign(score=score_texts(texts["text"].tolist(), self._scorer, self._kept))

    def _weighted(self, configuration: Configuration) -> pd.DataFrame:
        """The texts that count, with scores rescaled so that a day's plain mean is its weighted one."""
        texts, settings = self._texts, configuration.edges(self.params.tweet_graph)
        date = self.calendar.decision_day(texts["published_at"], "open")
        decided_at = date.map(self.calendar.decision_times("open"))
        weight = weights.relevance(texts, decided_at, settings) * weights.attention(texts, decided_at, settings)
        texts, weight = texts[weight > 0], weight[weight > 0]
        return texts.assign(score=texts["score"] * weight / weight.groupby([date, texts["ticker"]]).transform("mean"))

    @cached_property
    def _embeddings(self) -> Embeddings:
        write_embeddings(self._texts["text"], self.params, self._scratch / "scorer", self._scratch / "embeddings")
        return Embeddings.open(self._scratch / "embeddings")

    @cached_property
    def _topics(self) -> pd.DataFrame:
        names, keywords = self._data.names, self.params.topics.keywords
        scored = self._scored(company_passages(self._texts, ClauseSplitter(Linker(names, names), keywords)))
        return topic_features(
            *passage_sentiment(scored, keywords, self._days, self.calendar, "open", self.params.score)
        )
