"""One query's replies: what they hold, which spans they cover, and what is left to ask."""

import datetime
import json
import re
from dataclasses import replace
from pathlib import Path

from tickertone.sources.rapidapi.provider import MALFORMED, Article, Outcome, Page, Provider, Request
from tickertone.sources.rapidapi.spans import Span, union
from tickertone.sources.rapidapi.store import Reply, Store

_URL_NOISE = re.compile(r"^https?://(www\.)?|[?&](utm_\w+|ocid|cmpid|mod|ref|guccounter)=[^&#]*|#.*")


class UselessReplyError(Exception):
    """The reply answers nothing, so its request is still open."""


class Feed:
    def __init__(self, provider: Provider, query: str, store: Store) -> None:
        self.provider = provider
        self.query = query
        self.pages: dict[Request, Page] = {}  # in the order fetched
        self._files: dict[Request, Path] = {}
        self._outcomes: dict[Request, Outcome] = {}  # by the request for page 1
        for reply in store.replies(provider.name, query):
            try:
                self.add(reply)
            except UselessReplyError:
                continue

    def add(self, reply: Reply) -> None:
        """Take in a reply. Where two clones made the same request, the first reply stands."""
        request = reply.request
        try:
            page = self.provider.read(json.loads(reply.body), request)
        except MALFORMED as error:
            raise UselessReplyError(f"a reply of an unexpected shape ({type(error).__name__}: {error})") from error
        if self.provider.ignores_dates(request, page):
            raise UselessReplyError("news from other dates than those asked for")
        self.pages.setdefault(request, page)
        self._files.setdefault(request, reply.file)
        first = replace(request, page=1)
        chain: list[Page] = []
        while following := self.pages.get(replace(first, page=len(chain) + 1)):
            chain.append(following)
        if chain:
            self._outcomes[first] = self.provider.assess(first, chain)

    def files(self, wanted: Span) -> list[Path]:
        return [file for request, file in self._files.items() if request.span.overlaps(wanted)]

    def open_requests(self, wanted: Span, now: datetime.datetime) -> list[Request]:
        """What is known to be still needed. Replies to these may call for more."""
        planned = [
            Request(self.query, span)
            for gap in wanted.without(request.span for request in self._outcomes)
            for span in self.provider.spans(gap, now)
            if span.overlaps(gap)
        ]
        follow_ups = [request for outcome in self._outcomes.values() for request in outcome.follow_ups]
        follow_ups = [request for request in follow_ups if request.span.overlaps(wanted)]
        if self.provider.looks_back:
            follow_ups = self._from_now(follow_ups, wanted, now)
        return [request for request in dict.fromkeys(follow_ups + planned) if request not in self.pages]

    def _from_now(self, follow_ups: list[Request], wanted: Span, now: datetime.datetime) -> list[Request]:
        """A look-back that was put off can only end now, and is dropped once it no longer reaches its span."""
        still_open = []
        for request in follow_ups:
            length = request.span.length
            moved = Span(now - length, now)
            answered = any(it.span.length == length and it.span.end >= request.span.end for it in self._outcomes)
            if not answered and moved.overlaps(request.span) and moved.overlaps(wanted):
                still_open.append(replace(request, span=moved))
        return still_open

    def coverage(self) -> list[Span]:
        """The spans collected whole. Silence before the first article may be the end of the provider's history."""
        first = min((article.known_at for page in self.pages.values() for article in page.articles), default=None)
        if first is None:
            return []
        covered = (outcome.covered for outcome in self._outcomes.values() if outcome.covered)
        return union(Span(max(span.start, first), span.end) for span in covered)

    def articles(self) -> list[Article]:
        """Each story once, oldest first. Words and stamp always come from the same copy.

        A story that was edited under its old stamp keeps the words fetched first; one that was stamped again keeps
        its earliest stamp.
        """
        by_stamp: dict[tuple[str, datetime.datetime], Article] = {}
        for page in self.pages.values():
            for article in page.articles:
                by_stamp.setdefault((_URL_NOISE.sub("", article.url).rstrip("/"), article.known_at), article)
        by_title: dict[tuple[str, str], Article] = {}
        for (url, _), article in sorted(by_stamp.items(), key=lambda entry: entry[0][::-1]):
            by_title.setdefault((url, " ".join(article.title.casefold().split())), article)
        return list(by_title.values())
