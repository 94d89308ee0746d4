"""When a text became known. Wherever a stamp leaves room, the answer is the latest moment that it allows."""

import re
from collections import Counter

import pandas as pd

from tickertone.sources.files.options import Reading
from tickertone.sources.files.sheets import Sheet
from tickertone.sources.files.stamps import find_zone, read_stamps, to_utc
from tickertone.sources.publication import PACIFIC_MIDNIGHTS, past_midnight, past_pacific_midnight

_MASS = 0.1  # real stamps fall on those two seconds about once in a hundred


def read_instants(
    sheet: Sheet, cells: pd.Series, reading: Reading, exchange_zone: str, counts: Counter[str]
) -> pd.Series:
    """UTC instants, NaT where blank. A bare date or a midnight counts from the end of its day."""
    stamps = read_stamps(sheet, cells, reading.date_order)
    wall = stamps["wall"]
    zones = _zones(sheet, cells, stamps, reading.timezone, exchange_zone)
    utc = to_utc(wall, zones)

    # Zones differ by whole quarters of an hour, so no other stamp is a midnight on any clock.
    rounded = pd.DataFrame({"wall": wall, "zone": zones})[wall == wall.dt.floor("15min")]
    distinct = rounded.drop_duplicates()
    written = [clock.to_pydatetime().replace(tzinfo=find_zone(zone)) for clock, zone in distinct.to_numpy()]
    ends = [past_midnight(stamp, exchange_zone) for stamp in written]
    timed = wall.notna() & (wall != wall.dt.normalize())
    pacific = utc[rounded.index].dt.time.isin(PACIFIC_MIDNIGHTS) & timed[rounded.index]
    if pacific.sum() >= max(2, _MASS * timed.sum()):  # how Google News writes a bare date
        marked = zip(ends, written, pacific[distinct.index], strict=True)
        ends = [max(end, past_pacific_midnight(stamp)) if dated else end for end, stamp, dated in marked]

    known = utc.copy()
    distinct = distinct.assign(end=pd.to_datetime(ends, utc=True).tz_convert(None).as_unit("us"))
    known[rounded.index] = rounded.merge(distinct, how="left")["end"].to_numpy()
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
