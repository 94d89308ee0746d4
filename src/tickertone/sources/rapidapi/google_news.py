"""Google News (google-news22): keyword search in a range of days, ranked by relevance, without paging."""

from typing import Any

from tickertone.sources.rapidapi.provider import Article, DatedProvider, Outcome, Page, Request
from tickertone.sources.rapidapi.spans import DAY
from tickertone.sources.rapidapi.stamps import google_instant

_LIMIT = 100
_FULL_REPLY = 90  # Google's feed stops near 100, whatever the limit


class GoogleNews(DatedProvider):
    name = "google-news22"
    listing = "Google News, by Bonai"
    path = "/v1/search"
    by_keyword = True
    window = 16 * DAY

    def params(self, request: Request) -> dict[str, str | int]:
        first, last = self.days(request.span)
        return {"q": request.query, "country": "us", "language": "en", "limit": _LIMIT, "from": first, "to": last}

    def items(self, body: Any) -> list[Any]:
        return body["data"]

    def article(self, item: Any) -> Article:
        return Article(item["url"], google_instant(item["date"]), item["title"], item.get("description") or "")

    def more(self, body: Any, request: Request) -> bool | None:
        return body["total"] > len(body["data"]) if isinstance(body.get("total"), int) else None

    def assess(self, request: Request, pages: list[Page]) -> Outcome:
        span, page = request.span, pages[0]
        if self.off_dates(request, page):
            return Outcome()
        if page.size < _FULL_REPLY and not page.more:
            return Outcome(span)
        if span.length <= DAY:
            return Outcome()
        halves = span.cut(DAY * max(1, round(span.length / DAY / 2)))
        return Outcome(follow_ups=tuple(Request(request.query, half) for half in halves))


PROVIDER = GoogleNews()
