"""Dates and times as written: a wall-clock reading and, where the cell gives one, its zone."""

import datetime
import re
import zoneinfo
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tickertone.errors import InputError
from tickertone.sources.files.days import read_days
from tickertone.sources.files.sheets import BLANKS, Sheet, as_text

_STAMP = (
    r"^(?:(?P<day>.*?)(?:t|[ ,_]+(?:at |- )?))??(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?P<zone>.*?)(?P<year> \d{4})?$"
)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(\d\d?):?([0-5]\d)?(?: ?[(\[].*| [a-z]{3,4})?")
# Summer abbreviations name the region: written by mistake in winter, their fixed offset would be an hour early.
_ABBREVIATIONS = {
    **dict.fromkeys(["z", "utc", "gmt", "ut"], "+00"),
    **{"est": "-05", "pst": "-08", "mst": "-07", "cet": "+01", "jst": "+09", "hkt": "+08", "sgt": "+08"},
    **dict.fromkeys(["et", "edt"], "America/New_York"),
    **dict.fromkeys(["ct", "cdt"], "America/Chicago"),
    **dict.fromkeys(["pt", "pdt"], "America/Los_Angeles"),
    **{"mdt": "America/Denver", "cest": "Europe/Berlin"},
}
_SUMMARY = r"(?:grand |sub)?(?:totals?|sum|summe|average|mean|highest|lowest|source|downloaded|exported|#|\*)"
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones() - {"localtime", "Factory"}}


def find_zone(spelling: str) -> datetime.tzinfo | None:
    spelling = spelling.strip(" ()[]").lower()
    spelling = _ABBREVIATIONS.get(spelling, spelling).lower()
    if offset := _OFFSET.fullmatch(spelling):
        size = datetime.timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return datetime.timezone(-size if offset[1] == "-" else size) if int(offset[2]) <= 14 else None
    return zoneinfo.ZoneInfo(_zone_names()[spelling]) if spelling in _zone_names() else None


def check_zone(spelling: str) -> None:
    if find_zone(spelling) is None:
        raise InputError(f"Unknown time zone {spelling!r}. Use a name such as America/New_York or UTC, or +05:30.")


def to_utc(wall: pd.Series, zones: pd.Series | str) -> pd.Series:
    """Wall-clock readings as UTC, without a zone. Where a clock change allows two instants, the later one."""
    utc = wall.copy()
    for spelling, readings in [(zones, wall)] if isinstance(zones, str) else wall.groupby(zones):
        zone, skipped = find_zone(spelling), pd.Timedelta(hours=1)
        summer, winter = (
            readings.dt.tz_localize(zone, np.full(len(readings), flag), skipped).dt.tz_convert(None)
            for flag in (True, False)
        )
        utc[readings.index] = np.maximum(summer, winter)
    return utc


def to_wall(utc: pd.Series, zone: str) -> pd.Series:
    return utc.dt.tz_localize("UTC").dt.tz_convert(find_zone(zone)).dt.tz_localize(None)


def is_dated(sheet: Sheet, cells: pd.Series) -> pd.Series:
    """False for rows with a blank date, for totals and footnotes, and for a row of units below the header."""
    text = as_text(cells).str.lower()
    dated = ~(text.isin(BLANKS) | text.str.match(_SUMMARY))
    if len(text) and not re.search(r"\d", " ".join(map(str, sheet.table.iloc[0]))):
        dated.iloc[0] = False
    return dated


def read_stamps(sheet: Sheet, cells: pd.Series, order: str | None) -> pd.DataFrame:
    """Columns `wall` (midnight for a bare date, NaT where blank) and `zone` ("" where none is written)."""
    if cells.dtype.kind == "M" and cells.dt.tz is None:
        return pd.DataFrame({"wall": cells.dt.ceil("us").dt.as_unit("us"), "zone": ""})
    text = as_text(cells).str.lower()
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("\u2212", "-")
    text = text.mask(text.isin(BLANKS), "").str.replace(r"^((?:19|20)\d{6})\.0$", r"\1", regex=True)
    text = text.str.replace(r"^((?:19|20)\d{6})[t ]?(\d\d)(\d\d)(\d\d)(z?)$", r"\1 \2:\3:\4\5", regex=True)

    counted = text.str.fullmatch(r"(?:\d{5}|\d{9,19})(?:[.,]\d+)?|\d\.\d+e\+?\d\d")
    stamps = pd.concat(
        [_read_counts(sheet, text[counted], cells), _read_written(sheet, text[~counted], cells, order)]
    ).sort_index()
    return stamps.astype({"wall": "datetime64[us]", "zone": "str"})


def read_dates(sheet: Sheet, cells: pd.Series, order: str | None, exchange_zone: str) -> pd.Series:
    """Calendar dates as written. A time in UTC, other than midnight, is first put on the exchange's clock."""
    stamps = read_stamps(sheet, cells, order)
    wall = stamps["wall"]
    in_utc = stamps["zone"].isin([zone for zone in stamps["zone"].unique() if find_zone(zone) == datetime.UTC])
    return wall.mask(in_utc & (wall != wall.dt.normalize()), to_wall(wall, exchange_zone)).dt.normalize()


def _read_counts(sheet: Sheet, text: pd.Series, cells: pd.Series) -> pd.DataFrame:
    """A spreadsheet's days since 1899, or Unix time in the unit that its size shows."""
    rounded = text.str.contains("e") & (text.str.len() < 14)
    sheet.refuse(rounded, cells, "is a time that a spreadsheet has rounded. Export it again with all its digits.")
    count = text.str.replace(",", ".").astype("float64")
    serial = count < 1e5
    seconds = count / np.select([count < 1e11, count < 1e14, count < 1e17], [1, 1e3, 1e6], 1e9)
    seconds = seconds.mask(serial, (count * 86_400).round() + _SPREADSHEET_EPOCH.timestamp())
    sheet.refuse(seconds > 4.1e9, cells, "is not a date. Write it like 2024-01-31, or delete the row.")
    wall = (seconds * 1e3).round().astype("int64").astype("datetime64[ms]").dt.as_unit("us")
    return pd.DataFrame({"wall": wall, "zone": np.where(serial, "", "utc")})


def _read_written(sheet: Sheet, text: pd.Series, cells: pd.Series, order: str | None) -> pd.DataFrame:
    matches = pc.extract_regex(pa.array(text, pa.large_string()), _STAMP)
    parts = pa.table(matches.flatten(), names=matches.type.names).to_pandas().set_axis(text.index).fillna("")
    timed = parts["hour"].ne("")
    hour, minute, second = (
        parts[name].str.replace(",", ".").mask(parts[name].eq(""), "0").astype("float64")
        for name in ("hour", "minute", "second")
    )
    twelve_hour = parts["half"].ne("")
    impossible = (hour > 24) | (minute > 59) | (second >= 61) | (twelve_hour & (hour > 12) & parts["half"].eq("a"))
    sheet.refuse(impossible, cells, "has an impossible time of day. Correct it, or delete the row.")
    hour = hour.mask(twelve_hour, hour % 12 + 12 * parts["half"].eq("p"))
    clock = ((hour * 3600 + minute * 60 + second) * 1e6).round().astype("int64").astype("timedelta64[us]")

    day = (parts["day"] + parts["year"]).where(timed, text)
    if (undated := timed & day.eq("")).any():
        # Finviz lists the newest first, on a 12-hour clock, and dates only the first headline of each day.
        follows = twelve_hour & timed.shift(fill_value=False) & (clock <= clock.shift())
        sheet.refuse(undated & ~follows, cells, "is a time without a date. Give the row its date.")
        day = day.mask(undated).ffill()
    return pd.DataFrame({"wall": read_days(sheet, day, cells, order) + clock, "zone": parts["zone"]})
