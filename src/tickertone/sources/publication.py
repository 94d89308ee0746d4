"""What holds for a text from any source: when a date without a time counts as known, and which words are scored."""

import datetime
from zoneinfo import ZoneInfo

import pandas as pd

PACIFIC_MIDNIGHTS = (datetime.time(7), datetime.time(8))  # in UTC, summer and winter
_PACIFIC = ZoneInfo("America/Los_Angeles")
_PUBLISHER_CLOCKS = (datetime.UTC, ZoneInfo("America/New_York"))
_LAST_SECOND = datetime.time(23, 59, 59)


def past_midnight(stamp: datetime.datetime, exchange_zone: str) -> datetime.datetime:
    """The stamp in UTC. A midnight, as written or on a publisher's or the exchange's clock, is a date in disguise.

    It counts from the latest end of that day: on that clock, in the stamp's zone or at the exchange.
    """
    exchange, moment = ZoneInfo(exchange_zone), _in_utc(stamp)
    ends = [
        _day_end(wall, zone)
        for wall in (stamp, *map(moment.astimezone, (*_PUBLISHER_CLOCKS, exchange)))
        if wall.time() == datetime.time()
        for zone in (wall.tzinfo, stamp.tzinfo, exchange)
    ]
    return max([moment, *ends])


def past_pacific_midnight(stamp: datetime.datetime) -> datetime.datetime:
    """Google gives older stories a date only, written as midnight Pacific. They count from the end of that day."""
    moment = _in_utc(stamp)
    return _day_end(moment, _PACIFIC) if moment.time() in PACIFIC_MIDNIGHTS else moment


def prose(cells: pd.Series) -> pd.Series:
    """Stripped text, "" where an export has spelled out that there is none."""
    text = cells.str.strip()
    return text.mask(text.isin(["nan", "NaN", "null", "NULL", "None", "N/A", "#N/A"]), "")


def join_wording(title: pd.Series, description: pd.Series) -> pd.Series:
    """The title, then the description as a sentence of its own, unless it only repeats the title."""
    title, description = prose(title), prose(description)
    description = description.mask(description == title, "")
    stop = title.str.contains("[.!?:…]$").map({True: " ", False: ". "}).astype("str")
    return title + stop.where(title.ne("") & description.ne(""), "") + description


def _day_end(day: datetime.datetime, zone: datetime.tzinfo | None) -> datetime.datetime:
    return _in_utc(datetime.datetime.combine(day.date(), _LAST_SECOND, zone))


def _in_utc(stamp: datetime.datetime) -> datetime.datetime:
    """The later instant, where a clock change allows two."""
    return max(stamp.replace(fold=fold).astimezone(datetime.UTC) for fold in (0, 1))
