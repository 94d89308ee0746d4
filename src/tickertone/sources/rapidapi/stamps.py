"""When a story became known. A date that is dressed up as a midnight counts from the end of its day."""

import datetime
from zoneinfo import ZoneInfo

from tickertone.sources.rapidapi.spans import DAY

_PACIFIC = ZoneInfo("America/Los_Angeles")
_PACIFIC_MIDNIGHTS = (datetime.time(7), datetime.time(8))  # in UTC, summer and winter
_PROVIDER_CLOCKS = (ZoneInfo("UTC"), ZoneInfo("America/New_York"))
_LAST_SECOND = datetime.time(23, 59, 59)


def instant(stamp: str) -> datetime.datetime:
    moment = datetime.datetime.fromisoformat(stamp)
    if moment.tzinfo is None:
        raise ValueError(f"{stamp} has no zone")
    return moment.astimezone(datetime.UTC)


def google_instant(stamp: str) -> datetime.datetime:
    """Google gives older stories a date only, written as midnight Pacific. They count from the end of that day."""
    moment = instant(f"{stamp}T08:00Z" if len(stamp) == len("2024-01-31") else stamp)
    if moment.time() not in _PACIFIC_MIDNIGHTS:
        return moment
    return datetime.datetime.combine(moment.date() + DAY, datetime.time(), _PACIFIC).astimezone(datetime.UTC)


def past_midnight(moment: datetime.datetime, exchange_zone: str) -> datetime.datetime:
    """Publishers pass bare dates on as midnights too. Such a day ends on its own clock or the exchange's, if later."""
    exchange = ZoneInfo(exchange_zone)
    ends = [
        datetime.datetime.combine(wall.date(), _LAST_SECOND, zone).astimezone(datetime.UTC)
        for wall in map(moment.astimezone, (*_PROVIDER_CLOCKS, exchange))
        if wall.time() == datetime.time()
        for zone in (wall.tzinfo, exchange)
    ]
    return max([moment, *ends])
