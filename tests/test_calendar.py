from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickertone.calendar import TradingCalendar

CALENDARS = {
    code: TradingCalendar(code, pd.Timestamp("2023-01-01"), pd.Timestamp("2023-12-31"))
    for code in ("XNYS", "XASX", "XHKG", "XLON")
}


@pytest.mark.parametrize(
    ("new_york_time", "at_close", "at_open"),
    [
        ("2023-03-07 08:59:59", "2023-03-07", "2023-03-06"),
        ("2023-03-07 09:00:00", "2023-03-07", "2023-03-07"),
        ("2023-03-07 15:59:59", "2023-03-07", "2023-03-07"),
        ("2023-03-07 16:00:00", "2023-03-08", "2023-03-07"),
        ("2023-03-12 12:00:00", "2023-03-13", "2023-03-10"),  # the Sunday on which clocks change
        ("2023-11-23 12:00:00", "2023-11-24", "2023-11-22"),  # Thanksgiving
        ("2023-11-24 13:30:00", "2023-11-27", "2023-11-24"),  # after an early close
    ],
)
def test_the_first_forecast_that_may_use_a_text(new_york_time, at_close, at_open):
    instant = pd.Series([pd.Timestamp(new_york_time, tz="America/New_York").tz_convert("UTC")])
    assert CALENDARS["XNYS"].trading_day(instant)[0] == pd.Timestamp(at_close)
    assert CALENDARS["XNYS"].decision_day(instant, "open")[0] == pd.Timestamp(at_open)


@given(
    st.sampled_from(list(CALENDARS)),
    st.sampled_from(["close", "open"]),
    st.datetimes(datetime.fromisoformat("2023-01-01"), datetime.fromisoformat("2023-12-31")),
)
def test_a_text_goes_to_the_first_decision_after_it(exchange, decision, moment):
    calendar, instant = CALENDARS[exchange], pd.Timestamp(moment, tz="UTC")
    day, times = calendar.decision_day(pd.Series([instant]), decision)[0], calendar.decision_times(decision)
    assert times.shift(1)[day] <= instant < times[day]
