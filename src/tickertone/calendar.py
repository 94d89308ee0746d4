"""Trading days and decision times."""

from typing import Literal

import exchange_calendars
import pandas as pd

from tickertone.errors import InputError

BEFORE_OPEN = pd.Timedelta(minutes=30)
_MARGIN = pd.Timedelta(days=45)  # longer than any exchange's holiday


def check_exchange(exchange: str) -> None:
    if exchange not in exchange_calendars.get_calendar_names():
        known = ", ".join(exchange_calendars.get_calendar_names(include_aliases=False))
        raise InputError(f"Unknown exchange {exchange!r}. Use one of these codes (XNYS is New York): {known}.")


class TradingCalendar:
    """An exchange's trading days around a period, with their opens and closes in UTC, early closes included."""

    def __init__(self, exchange: str, first: pd.Timestamp, last: pd.Timestamp) -> None:
        check_exchange(exchange)
        start, end = (pd.Timestamp(moment.date()) for moment in (first - _MARGIN, last + _MARGIN))
        try:
            calendar = exchange_calendars.get_calendar(exchange, start=start, end=end)
        except ValueError as error:
            raise InputError(
                f"The {exchange} calendar does not cover {first.date()} to {last.date()}: {error}"
            ) from error
        self.zone = str(calendar.tz)
        self.days = pd.DatetimeIndex(calendar.sessions, freq=None).as_unit("us")
        self.opens = pd.Series(calendar.opens.dt.as_unit("us").array, index=self.days)
        self.closes = pd.Series(calendar.closes.dt.as_unit("us").array, index=self.days)

    def decision_times(self, decision: Literal["close", "open"]) -> pd.Series:
        """For each day, when its forecast is made: at its close, or 30 minutes before the next open."""
        return self.closes if decision == "close" else (self.opens.shift(-1) - BEFORE_OPEN).dropna()

    def trading_day(self, instants: pd.Series) -> pd.Series:
        """The first day whose close comes after each instant."""
        return self.decision_day(instants, "close")

    def decision_day(self, instants: pd.Series, decision: Literal["close", "open"]) -> pd.Series:
        """The first day whose forecast may use what became known at each instant."""
        times = self.decision_times(decision)
        return pd.Series(times.index[times.searchsorted(instants, side="right")], index=instants.index)
