"""The stamps in providers' replies."""

import datetime

from tickertone.sources.publication import past_pacific_midnight


def instant(stamp: str) -> datetime.datetime:
    moment = datetime.datetime.fromisoformat(stamp)
    if moment.tzinfo is None:
        raise ValueError(f"{stamp} has no zone")
    return moment.astimezone(datetime.UTC)


def google_instant(stamp: str) -> datetime.datetime:
    return past_pacific_midnight(instant(f"{stamp}T08:00Z" if len(stamp) == len("2024-01-31") else stamp))
