"""Sentiment by topic, and from each company's own words."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.params import Decision, Score
from tickertone.progress import progress_bar
from tickertone.text.clauses import Clause, ClauseSplitter
from tickertone.text.daily import daily_sentiment

ANY_TOPIC = ""  # marks the passage that holds all of a company's own words
_RECENT_TEXTS = 10_000  # whose clauses are kept: a text's rows for several companies lie close together


def company_passages(texts: pd.DataFrame, splitter: ClauseSplitter) -> pd.DataFrame:
    """Each row of the prepared `texts` once for `ANY_TOPIC`, and once for each `topic` in its company's clauses.

    `text` becomes those clauses. It depends on that row alone, so it is known when the row is.
    """
    split = lru_cache(_RECENT_TEXTS)(splitter.split)
    rows = progress_bar("Splitting", zip(texts["text"], texts["ticker"], strict=True), len(texts), unit="text")
    found = [
        (row, topic, passage)
        for row, (text, ticker) in enumerate(rows)
        for topic, passage in _passages(text, ticker, split(text))
    ]
    passages = pd.DataFrame(found, columns=["row", "topic", "text"])
    return texts.drop(columns="text").iloc[passages.pop("row")].reset_index(drop=True).join(passages)


def passage_sentiment(
    scored: pd.DataFrame,
    topics: Iterable[str],
    days: pd.DataFrame,
    calendar: TradingCalendar,
    decision: Decision,
    settings: Score,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`daily_sentiment` of the scored passages: for each of `days` and `topics`, and of all a company's own words."""

    def on(topic: str) -> pd.DataFrame:
        return daily_sentiment(scored[scored["topic"] == topic], days, calendar, decision, settings)

    table = pd.concat(
        [tables.empty_table(tables.TOPIC_SENTIMENT), *(on(topic).assign(topic=topic) for topic in topics)]
    )
    return tables.conform(table.sort_values(["ticker", "date", "topic"]), tables.TOPIC_SENTIMENT), on(ANY_TOPIC)


def _passages(text: str, ticker: str, clauses: list[Clause]) -> Iterator[tuple[str, str]]:
    def joined(chosen: list[Clause]) -> str:
        return text if len(chosen) == len(clauses) else " ".join(clause.text for clause in chosen)

    # A company that only the source's tag links to the text gets all of it.
    own = [clause for clause in clauses if ticker in clause.tickers] or clauses
    yield ANY_TOPIC, joined(own)
    for topic in sorted({topic for clause in own for topic in clause.topics}):
        yield topic, joined([clause for clause in own if topic in clause.topics])
