import datetime
import time
from collections import Counter
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickertone.errors import InputError
from tickertone.sources.files.instants import read_instants
from tickertone.sources.files.options import Reading
from tickertone.sources.files.sheets import Sheet

NEW_YORK = "America/New_York"


def known(*stamps, timezone=None, exchange=NEW_YORK, header="date"):
    table = pd.DataFrame({header: stamps})
    sheet = Sheet(Path("news.csv"), table, np.arange(len(table)) + 2)
    instants = read_instants(sheet, table[header], Reading(timezone=timezone), exchange, Counter())
    return instants.dt.strftime("%Y-%m-%d %H:%M:%S").tolist()


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-01-16T14:30:00Z",
        "2024-01-16 14:30:00.000+00:00",
        "2024-01-16T20:00+0530",
        "2024-01-16 09:30:00-05",
        "Tue, 16 Jan 2024 14:30:00 GMT",
        "Tue Jan 16 14:30:00 +0000 2024",
        "January 16th, 2024 at 9:30 a.m. ET",
        "1/16/2024 9:30 AM EST",
        "2024-01-16 09:30:00 EDT",
        "16.01.2024 15:30 Europe/Berlin",
        "20240116T143000Z",
        "1705415400",
        1705415400000,
        1705415400.0,
        1705415400 * 10**9,
        pd.Timestamp("2024-01-16 09:30", tz=NEW_YORK),
    ],
)
def test_spellings_of_one_instant(stamp):
    assert known(stamp) == ["2024-01-16 14:30:00"]


@pytest.mark.parametrize(
    "stamp", ["2024-01-16 09:30", "2024-01-16 09:30 CST", "45307.3958333", pd.Timestamp("2024-01-16 09:30")]
)
def test_a_time_without_a_clear_zone_needs_one(stamp):
    with pytest.raises(InputError, match=r"news\.csv row 2.*--timezone"):
        known(stamp)
    assert known(stamp, timezone=NEW_YORK) == ["2024-01-16 14:30:00"]


def test_a_stamp_or_a_header_with_a_zone_overrules_the_option():
    assert known("2024-01-16 14:30Z", timezone="Asia/Tokyo") == ["2024-01-16 14:30:00"]
    assert known("2024-01-16 14:30", timezone="Asia/Tokyo", header="created_utc") == ["2024-01-16 14:30:00"]


def test_clock_changes_take_the_later_instant():
    assert known("2024-11-03 01:30", "2024-03-10 02:30", timezone=NEW_YORK) == [
        "2024-11-03 06:30:00",
        "2024-03-10 07:30:00",
    ]


@pytest.mark.parametrize(
    ("stamp", "options", "expected"),
    [
        ("2024-01-16", {}, "2024-01-17 04:59:59"),
        ("2024-01-16 00:00:00", {}, "2024-01-17 04:59:59"),
        ("2024-01-16T00:00:00Z", {}, "2024-01-17 04:59:59"),
        ("2024-01-15T19:00:00-05:00", {}, "2024-01-17 04:59:59"),
        ("2024-01-16T05:00:00Z", {}, "2024-01-17 04:59:59"),
        ("2024-01-16T00:00:00+09:00", {}, "2024-01-17 04:59:59"),
        ("2024-01-16T00:00:00-08:00", {}, "2024-01-17 07:59:59"),
        ("2024-01-16", {"timezone": "America/Los_Angeles"}, "2024-01-17 07:59:59"),
        ("2024-01-16", {"exchange": "Asia/Tokyo"}, "2024-01-16 14:59:59"),
        ("2024-01-16T00:00:00Z", {"exchange": "Asia/Tokyo"}, "2024-01-16 23:59:59"),
        ("2024-11-03", {}, "2024-11-04 04:59:59"),
        ("2024-03-05T05:00:00Z", {"exchange": "Europe/Berlin"}, "2024-03-06 04:59:59"),
        ("2024-01-16T00:00:01Z", {}, "2024-01-16 00:00:01"),
    ],
)
def test_a_date_or_a_midnight_counts_from_the_end_of_its_day(stamp, options, expected):
    assert known(stamp, **options) == [expected]


def test_only_a_mass_of_pacific_midnights_are_dates():
    midnights, real = ["2024-01-16T08:00:00Z", "2024-07-16T07:00:00Z"], ["2024-01-16T12:34:56Z"]
    assert known(*midnights, *real) == ["2024-01-17 07:59:59", "2024-07-17 06:59:59", "2024-01-16 12:34:56"]
    assert known(*midnights, *real * 50)[:2] == ["2024-01-16 08:00:00", "2024-07-16 07:00:00"]


@pytest.mark.parametrize("stamp", ["2 hours ago", "Today 09:30AM", "Jan 16", "2024-01-16 25:00Z", "1.70542E+12", "12"])
def test_stamps_that_name_no_instant_are_refused(stamp):
    with pytest.raises(InputError, match=r"news\.csv row 3"):
        known("2024-01-16", stamp, timezone="UTC")


def test_the_machine_s_zone_does_not_matter(monkeypatch):
    stamps = ["2024-01-16", "1705415400", "2024-01-16 09:30 EST", "45307"]
    expected = known(*stamps)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Pacific/Auckland")
        time.tzset()
        elsewhere = known(*stamps)
    time.tzset()
    assert elsewhere == expected


moments = st.datetimes(datetime.datetime(2005, 1, 1), datetime.datetime(2030, 1, 1), timezones=st.just(datetime.UTC))  # noqa: DTZ001


@given(
    st.lists(moments.map(lambda moment: moment.replace(microsecond=0)), min_size=1, max_size=8),
    st.sampled_from([NEW_YORK, "Asia/Kolkata", "Europe/Dublin", "Australia/Sydney", "America/Sao_Paulo"]),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S", "%d %b %Y %I:%M:%S %p", "%Y/%m/%d"]),
)
def test_no_text_is_known_before_it_was_written(instants, zone, spelling):
    stamps = [instant.astimezone(ZoneInfo(zone)).strftime(spelling) for instant in instants]
    for instant, result in zip(instants, known(*stamps, timezone=zone), strict=True):
        assert pd.Timedelta(0) <= pd.Timestamp(result, tz="UTC") - instant < pd.Timedelta(days=2)


@given(st.text("0123456789-/.:+ TZeapmJan", max_size=24))
def test_any_cell_is_read_or_refused(stamp):
    try:
        known(stamp, timezone="UTC")
    except InputError as error:
        assert "news.csv row 2" in error.message
