"""Seeking Alpha Finance: one publisher's news by ticker, with history, newest first."""

import datetime
from dataclasses import replace
from typing import Any

from tickertone.sources.rapidapi.provider import MALFORMED, Article, DatedProvider, Outcome, Page, Request
from tickertone.sources.rapidapi.spans import DAY, Span
from tickertone.sources.rapidapi.stamps import instant

_FULL_PAGE = 35  # pages hold about 40 items


class SeekingAlpha(DatedProvider):
    name = "seeking-alpha-finance"
    listing = "Seeking Alpha Finance, by Tipsters"
    path = "/v1/symbols/news"
    window = 92 * DAY

    def params(self, request: Request) -> dict[str, str | int]:
        first, last = self.days(request.span)
        ticker = {"ticker_slug": request.query.lower(), "category": "all"}
        return {**ticker, "date_start": first, "date_end": last, "page_number": request.page}

    def items(self, body: Any) -> list[Any]:
        return body["data"]

    def article(self, item: Any) -> Article:
        fields = item["attributes"]
        return Article(str(item["id"]), instant(fields["publishOn"]), fields["title"], fields.get("content") or "")

    def more(self, body: Any, request: Request) -> bool | None:
        try:
            return request.page < body["meta"]["page"]["totalPages"]
        except MALFORMED:
            return None

    def assess(self, request: Request, pages: list[Page]) -> Outcome:
        span, last = request.span, pages[-1]
        if self.off_dates(request, pages[0]):
            return Outcome()
        seen = {article.url for page in pages[:-1] for article in page.articles}
        ran_dry = all(article.url in seen for article in last.articles)
        if last.more is False or (ran_dry and (len(pages) == 1 or pages[-2].size < _FULL_PAGE)):
            return Outcome(span)
        oldest = (pages[-2] if ran_dry else last).articles[-1].known_at
        if oldest < span.start:
            return Outcome(span)
        edge = min(oldest + datetime.timedelta(seconds=1), span.end)  # the next page may share the oldest stamp
        covered, rest = Span(edge, span.end), Span(span.start, edge)
        if not ran_dry:
            return Outcome(covered, (replace(request, page=len(pages) + 1),))
        # Nothing after a full page may mean that paging goes no deeper, so ask for the earlier days afresh.
        return Outcome(covered, (Request(request.query, rest),) if self.days(rest) != self.days(span) else ())


PROVIDER = SeekingAlpha()
