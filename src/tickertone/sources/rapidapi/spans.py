"""Arithmetic on half-open spans of time."""

import datetime
import math
from collections.abc import Iterable
from typing import NamedTuple

DAY = datetime.timedelta(days=1)


class Span(NamedTuple):
    """[start, end), in UTC."""

    start: datetime.datetime
    end: datetime.datetime

    @property
    def length(self) -> datetime.timedelta:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def cut(self, longest: datetime.timedelta) -> list["Span"]:
        starts = [self.start + piece * longest for piece in range(math.ceil(self.length / longest))]
        return [Span(start, min(start + longest, self.end)) for start in starts]

    def without(self, others: Iterable["Span"]) -> list["Span"]:
        joined = union(other for other in others if other.overlaps(self))
        starts = [self.start, *(other.end for other in joined)]
        ends = [*(other.start for other in joined), self.end]
        return union(map(Span, starts, ends))


def union(spans: Iterable[Span]) -> list[Span]:
    """The same time in as few spans as possible, in order."""
    joined: list[Span] = []
    for span in sorted(span for span in spans if span.start < span.end):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined
