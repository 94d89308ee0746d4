"""A dataset's news: collected into its archive by way of the study's store, and read back from that archive."""

import datetime
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from tickertone import tables
from tickertone.errors import InputError
from tickertone.params import Section
from tickertone.paths import study_root
from tickertone.progress import progress_bar, say
from tickertone.sources.publication import join_wording, past_midnight
from tickertone.sources.rapidapi import PROVIDERS, open_provider
from tickertone.sources.rapidapi.feed import Feed, UselessReplyError
from tickertone.sources.rapidapi.gateway import Gateway
from tickertone.sources.rapidapi.provider import Request
from tickertone.sources.rapidapi.spans import DAY, Span
from tickertone.sources.rapidapi.store import Store

STORE = Path("data", "news-store")


class NewsSettings(Section):
    provider: str
    fetch: bool = True  # false: study what has been collected so far
    budget: PositiveInt = 500  # requests in one run
    per_second: PositiveFloat = 1
    queries: dict[str, Annotated[str, Field(pattern=r"\S")]] = Field(default_factory=dict)  # by ticker
    path: Annotated[str, Field(pattern=r"^(/[A-Za-z0-9_-]+)+$")] | None = None  # params can never name a host

    @field_validator("provider")
    @classmethod
    def _is_registered(cls, provider: str) -> str:
        if provider not in PROVIDERS:
            raise ValueError(f"unknown provider {provider!r}; choose from {', '.join(PROVIDERS)}")
        return provider


class News:
    """`queries` says what to ask for each ticker; `where` is the dotted key of the settings, for messages."""

    def __init__(self, settings: NewsSettings, queries: dict[str, str], archive: Path, where: str) -> None:
        self._settings = settings
        self._queries = queries
        self._where = where
        self._provider = open_provider(settings.provider)
        self._archive = Store(archive)
        self._store = Store(study_root() / STORE)

    def collect(self, wanted: Span) -> None:
        """Fetch what neither the archive nor the store holds. An early stop is an error, so that DVC runs it again."""
        with self._store.locked():
            self._store.take(self._archive, self._archive.files())
            if not any(feed.open_requests(wanted, _now()) for feed in self._feeds(self._archive).values()):
                return  # newer replies in the store must not change an archive that is complete
            feeds = list(self._feeds(self._store).values())
            try:
                if self._settings.fetch:
                    self._fetch(feeds, wanted)
            except InputError as error:
                raise InputError(f"{error.message}\n{self._how_to_go_on(feeds, wanted)}") from None
            finally:
                self._archive.take(self._store, [file for feed in feeds for file in feed.files(wanted)])

    def read(self, exchange_zone: str) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
        """Texts, coverage and notes."""
        feeds = self._feeds(self._archive)
        texts, coverage = [], []
        for ticker, query in self._queries.items():
            coverage += [(ticker, *span) for span in feeds[query].coverage()]
            texts += [
                (past_midnight(article.known_at, exchange_zone), ticker, article.title, article.description)
                for article in feeds[query].articles()
            ]
        if not texts:
            raise InputError(
                f"The archive holds no {self._provider.name} news for these tickers. Check {self._where}.queries and "
                f"the dates, and that {self._where}.fetch is true. Only seeking-alpha-finance and google-news22 "
                "reach far into the past."
            )
        pages = [page for feed in feeds.values() for page in feed.pages.values()]
        notes = {
            "news replies": len(pages),
            "unreadable articles": sum(page.unreadable for page in pages),
            "tickers without news": sorted(set(self._queries) - {ticker for _, ticker, *_ in texts}),
        }
        table = pd.DataFrame(texts, columns=["published_at", "ticker", "title", "description"])
        table = table.assign(text=join_wording(table["title"], table["description"]), score=None)
        spans = pd.DataFrame(coverage, columns=list(tables.COVERAGE))
        return tables.conform(table, tables.TEXTS), tables.conform(spans, tables.COVERAGE), notes

    def _feeds(self, store: Store) -> dict[str, Feed]:
        return {query: Feed(self._provider, query, store) for query in dict.fromkeys(self._queries.values())}

    def _fetch(self, feeds: list[Feed], wanted: Span) -> None:
        """Oldest first across all tickers, so that an early stop leaves a shorter study and not fewer tickers."""
        left = {feed: feed.open_requests(wanted, _now()) for feed in feeds}
        if not any(left.values()):
            return
        gateway = Gateway(self._provider, self._settings.budget, self._settings.per_second, self._store.root)
        with progress_bar("News", unit="request") as bar:
            while waiting := [feed for feed in feeds if left[feed]]:
                bar.total = bar.n + sum(map(len, left.values()))
                feed = min(waiting, key=lambda feed: left[feed][0].span.start)
                gateway.wait_for_turn()
                for request in feed.open_requests(wanted, _now())[:1]:  # planned again: a look-back ends now
                    self._ask(gateway, feed, request)
                left[feed] = feed.open_requests(wanted, _now())
                bar.update()
        say(f"Sent {gateway.sent} requests to {self._provider.name}.")

    def _ask(self, gateway: Gateway, feed: Feed, request: Request) -> None:
        asked = f"{self._settings.path or self._provider.path}?{urlencode(self._provider.params(request))}"
        body = gateway.get(asked)
        reply = self._store.add(self._provider.name, request, asked, datetime.datetime.now(datetime.UTC), body)
        try:
            feed.add(reply)
        except UselessReplyError as error:
            raise InputError(
                f"{self._provider.name} answered {asked} with {error}. It is kept in {STORE / reply.file}. "
                "The API may have changed or may not reach that far back: check news.path and the dates, "
                "or choose another news.provider."
            ) from error

    def _how_to_go_on(self, feeds: list[Feed], wanted: Span) -> str:
        if not any(feed.files(wanted) for feed in feeds):
            return "No news has been collected for these dates yet."
        left = [request for feed in feeds for request in feed.open_requests(wanted, _now())]
        reached = max(wanted.start, min((request.span.start for request in left), default=wanted.end))
        return (
            f"Everything fetched is kept: {(reached - wanted.start) // DAY} of {wanted.length // DAY} days are done "
            f"for every ticker, up to {reached:%Y-%m-%d}, and at least {len(left)} requests are left. "
            f"Run the same command to resume. To study what there is, set {self._where}.fetch to false, "
            "and sizes.first_test to a day before that date."
        )


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)
