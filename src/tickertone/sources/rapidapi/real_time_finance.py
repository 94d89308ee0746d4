"""Real-Time Finance Data: a ticker's latest headlines on Google Finance, without dates or paging."""

import datetime
from typing import Any

from tickertone.sources.rapidapi.provider import Article, Outcome, Page, Provider, Request
from tickertone.sources.rapidapi.spans import DAY, Span
from tickertone.sources.rapidapi.stamps import google_instant

_REACH = 3 * DAY  # the list also holds a few stories that are weeks old, which vouch for nothing


class RealTimeFinance(Provider):
    name = "real-time-finance-data"
    listing = "Real-Time Finance Data, by OpenWeb Ninja"
    path = "/stock-news"
    looks_back = True

    def spans(self, gap: Span, now: datetime.datetime) -> list[Span]:
        return [Span(now - _REACH, now)]

    def params(self, request: Request) -> dict[str, str | int]:
        return {"symbol": request.query, "language": "en"}

    def items(self, body: Any) -> list[Any]:
        return body["data"]["news"]

    def article(self, item: Any) -> Article:
        return Article(item["article_url"], google_instant(item["post_time_utc"] + "Z"), item["article_title"])

    def assess(self, request: Request, pages: list[Page]) -> Outcome:
        span = request.span
        oldest = min((article.known_at for article in pages[0].articles), default=span.end)
        return Outcome(Span(max(span.start, oldest), span.end))


PROVIDER = RealTimeFinance()
