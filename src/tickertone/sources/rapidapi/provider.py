"""What an adapter says about its API: how to ask, how to read a reply, and what that reply can vouch for."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from tickertone.sources.rapidapi.spans import DAY, Span

# What reading JSON of an unexpected shape raises.
MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


@dataclass(frozen=True)
class Request:
    """One page of one query's news in one span."""

    query: str
    span: Span
    page: int = 1


@dataclass(frozen=True)
class Article:
    url: str  # or the provider's id
    known_at: datetime.datetime
    title: str
    description: str = ""


@dataclass(frozen=True)
class Page:
    articles: list[Article]
    unreadable: int  # items without a title or a usable time
    more: bool | None  # whether the reply says that more items exist; None if it does not say

    @property
    def size(self) -> int:
        return len(self.articles) + self.unreadable


@dataclass(frozen=True)
class Outcome:
    """What a request's pages hold whole, and the requests that would get the rest."""

    covered: Span | None = None
    follow_ups: tuple[Request, ...] = ()


class Provider(ABC):
    name: ClassVar[str]  # the host is <name>.p.rapidapi.com
    listing: ClassVar[str]  # what to search for on rapidapi.com
    path: ClassVar[str]
    by_keyword: ClassVar[bool] = False  # asked for a company's name, not its ticker
    looks_back: ClassVar[bool] = False  # takes no dates: every span ends at the moment of asking

    @abstractmethod
    def spans(self, gap: Span, now: datetime.datetime) -> list[Span]:
        """The spans to ask for, to fill as much of the gap as the API can reach."""

    @abstractmethod
    def params(self, request: Request) -> dict[str, str | int]: ...

    @abstractmethod
    def items(self, body: Any) -> list[Any]: ...

    @abstractmethod
    def article(self, item: Any) -> Article: ...

    @abstractmethod
    def assess(self, request: Request, pages: list[Page]) -> Outcome:
        """`pages` are the replies from page 1, which `request` asked for, onwards."""

    def more(self, body: Any, request: Request) -> bool | None:
        return None

    def ignores_dates(self, request: Request, page: Page) -> bool:
        """Whether the reply shows that asking for other dates would be a waste."""
        return False

    def read(self, body: Any, request: Request) -> Page:
        """Raises one of `MALFORMED` unless the reply has the expected shape."""
        items = self.items(body)
        if not isinstance(items, list):
            raise TypeError("the items are not a list")
        articles = list(self._readable(items))
        if items and not articles:
            raise ValueError("no item has a title and a time with a zone")
        return Page(articles, len(items) - len(articles), self.more(body, request))

    def _readable(self, items: list[Any]) -> Iterable[Article]:
        for item in items:
            try:
                article = self.article(item)
                if article.title.strip() and isinstance(article.url, str) and isinstance(article.description, str):
                    yield article
            except MALFORMED:
                continue


class DatedProvider(Provider):
    """An API that takes a range of whole days. Their zone, and whether the last one counts, are not documented."""

    window: ClassVar[datetime.timedelta]

    def spans(self, gap: Span, now: datetime.datetime) -> list[Span]:
        return gap.cut(self.window)

    def days(self, span: Span) -> tuple[str, str]:
        """The first and last day to ask for: one more on each side."""
        return (span.start - DAY).date().isoformat(), (span.end + DAY).date().isoformat()

    def off_dates(self, request: Request, page: Page) -> bool:
        """Whether most of the page lies outside the days asked for, in any zone."""
        near = Span(request.span.start - 3 * DAY, request.span.end + 3 * DAY)
        return 2 * sum(not near.start <= article.known_at < near.end for article in page.articles) > len(page.articles)

    def ignores_dates(self, request: Request, page: Page) -> bool:
        return request.page == 1 and page.size >= 10 and self.off_dates(request, page)
