"""Real-Time News Data: keyword search of Google News, looking back from now, without paging."""

import datetime
from typing import Any

from tickertone.sources.rapidapi.provider import Article, Outcome, Page, Provider, Request
from tickertone.sources.rapidapi.spans import DAY, Span
from tickertone.sources.rapidapi.stamps import google_instant

_LOOK_BACKS = {DAY: "1d", 7 * DAY: "7d", 28 * DAY: "1m", 365 * DAY: "1y"}
_LIMIT = 500
_FULL_REPLY = 90  # Google's feed may stop near 100, whatever the limit


class RealTimeNews(Provider):
    name = "real-time-news-data"
    listing = "Real-Time News Data, by OpenWeb Ninja"
    path = "/search"
    by_keyword = True
    looks_back = True

    def spans(self, gap: Span, now: datetime.datetime) -> list[Span]:
        length = min((length for length in _LOOK_BACKS if now - length <= gap.start), default=max(_LOOK_BACKS))
        return [Span(now - length, now)]

    def params(self, request: Request) -> dict[str, str | int]:
        place = {"country": "US", "lang": "en", "language": "en"}  # the vendor and its clients spell it differently
        return {"query": request.query, "limit": _LIMIT, "time_published": _LOOK_BACKS[request.span.length], **place}

    def items(self, body: Any) -> list[Any]:
        if body["status"] != "OK":
            raise ValueError("the status is not OK")
        stories = body.get("data") or []
        return [item for story in stories for item in (story, *(story.get("sub_articles") or []))]

    def article(self, item: Any) -> Article:
        known_at = google_instant(item["published_datetime_utc"])
        return Article(item["link"], known_at, item["title"], item.get("snippet") or "")

    def assess(self, request: Request, pages: list[Page]) -> Outcome:
        span = request.span
        if pages[0].size < _FULL_REPLY:
            return Outcome(span)
        shorter = [length for length in _LOOK_BACKS if length < span.length][-1:]
        return Outcome(follow_ups=tuple(Request(request.query, Span(span.end - it, span.end)) for it in shorter))


PROVIDER = RealTimeNews()
