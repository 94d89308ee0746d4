"""When a text became known. Wherever a stamp leaves room, the answer is the latest moment that it allows."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from tickertone.sources.files.options import Reading
from tickertone.sources.files.sheets import Sheet
from tickertone.sources.files.stamps import find_zone, read_stamps, to_utc, to_wall

_LAST_SECOND = pd.Timedelta(hours=23, minutes=59, seconds=59)
_PACIFIC = "America/Los_Angeles"
_PACIFIC_MIDNIGHTS = pd.to_timedelta([7, 8], unit="h")
_MASS = 0.1  # real stamps fall on those two seconds about once in a hundred


def read_instants(
    sheet: Sheet, cells: pd.Series, reading: Reading, exchange_zone: str, counts: Counter[str]
) -> pd.Series:
    """UTC instants, NaT where blank. A bare date or a midnight counts from the end of its day."""
    stamps = read_stamps(sheet, cells, reading.date_order)
    wall = stamps["wall"]
    zones = _zones(sheet, cells, stamps, reading.timezone, exchange_zone)
    utc = to_utc(wall, zones)

    # Each clock on which a stamp reads midnight gives it a day, and that day may end in any of three zones.
    clocks = [(wall, exchange_zone), (utc, "UTC"), (to_wall(utc, exchange_zone), exchange_zone)]
    midnights = [(clock[clock == clock.dt.normalize()], zone) for clock, zone in clocks]
    timed = wall.notna() & (wall != wall.dt.normalize())
    pacific = (utc - utc.dt.normalize()).isin(_PACIFIC_MIDNIGHTS) & timed
    if pacific.sum() >= max(2, _MASS * timed.sum()):  # how Google News writes a bare date
        midnights.append((utc[pacific].dt.normalize(), _PACIFIC))

    known = utc.copy()
    for days, zone in midnights:
        for ending_in in (zones[days.index], exchange_zone, zone) if len(days) else ():
            known[days.index] = np.maximum(known[days.index], to_utc(days + _LAST_SECOND, ending_in))
    counts["dates without a time, counted from the end of the day"] += int((known > utc).sum())
    return known.dt.tz_localize("UTC")


def _zones(sheet: Sheet, cells: pd.Series, stamps: pd.DataFrame, timezone: str | None, exchange_zone: str) -> pd.Series:
    """Each stamp's own zone, else the header's, else the user's. A bare date needs none."""
    wall, zones = stamps["wall"], stamps["zone"]
    if re.search(r"(?i:(?<![a-z])(utc|gmt))(?![\w+-])|[a-z](UTC|Utc)$", str(cells.name)):
        timezone = "UTC"
    unknown = zones.isin([zone for zone in zones.unique() if find_zone(zone) is None])
    garbled = unknown & ~zones.str.fullmatch("[a-z]{0,5}")
    sheet.refuse(garbled, cells, "is not a date and time. Write it like 2024-01-31T09:30:00-05:00, or delete the row.")
    if timezone is None:
        problem = (
            "has a time of day but no time zone, or one that is not clear. Pass --timezone with the zone that the "
            "file was written in, such as --timezone America/New_York or --timezone UTC."
        )
        sheet.refuse(unknown & (wall > wall.dt.normalize()), cells, problem)
    return zones.mask(unknown, timezone or exchange_zone)
