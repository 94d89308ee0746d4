import datetime
import json

import numpy as np
import pandas as pd
import pytest

from tests.sources.live.datasets import utc
from tests.sources.live.server import Answer
from tests.sources.live.yahoo_stand_in import random_bars
from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.yahoo import PORT_VARIABLE, fetch_earnings, fetch_prices

START, END = datetime.date(2024, 1, 2), datetime.date(2024, 6, 28)
SERVER_ERROR = {"chart": {"result": None, "error": {"code": "Internal Server Error", "description": "Try later"}}}
OUTAGES = {
    "dropped connection": Answer(0),
    "error page": Answer(503, "<html>Service unavailable</html>"),
    "error page under 200": Answer(200, "<html>Will be right back</html>"),
    "error in JSON": Answer(500, SERVER_ERROR),
}


def test_prices_arrive_unchanged_with_both_end_days(yahoo):
    expected = pd.concat([bars[bars["date"].between(str(START), str(END))] for bars in yahoo.bars.values()])
    found = fetch_prices(["AAA", "BBB"], START, END, "XNYS").sort_values(["ticker", "date"], ignore_index=True)
    pd.testing.assert_frame_equal(found, tables.conform(expected, tables.PRICES))


@pytest.mark.parametrize(
    ("now", "last"),
    [
        ("2024-07-02 18:00", "2024-07-01"),
        ("2024-07-02 20:10", "2024-07-01"),
        ("2024-07-02 21:00", "2024-07-02"),
        ("2024-07-03 18:00", "2024-07-03"),  # an early close
    ],
)
def test_only_finished_days_are_kept(monkeypatch, now, last):
    monkeypatch.setattr(pd.Timestamp, "now", lambda tz=None: utc(now))
    assert fetch_prices(["AAA"], START, None, "XNYS")["date"].max() == pd.Timestamp(last)


def test_a_last_bar_with_volume_and_no_prices_is_left_out(yahoo):
    bars = yahoo.bars["AAA"]
    bars.loc[bars["date"] == str(END), ["open", "high", "low", "close", "adj_close"]] = np.nan
    assert fetch_prices(["AAA"], START, END, "XNYS")["date"].max() == pd.Timestamp("2024-06-27")


def test_an_impossible_bar_is_named_and_a_crash_is_real(yahoo):
    bars = yahoo.bars["AAA"]
    bars.loc[bars["date"] >= "2024-03-01", ["open", "high", "low", "close", "adj_close"]] /= 2
    assert fetch_prices(["AAA"], START, END, "XNYS")["close"].pct_change().min() < -0.45
    bars.loc[bars["date"] == "2024-03-05", "high"] = 1
    with pytest.raises(InputError, match=r"(?s)AAA on 2024-03-05 is impossible.*Yahoo's own data"):
        fetch_prices(["AAA"], START, END, "XNYS")


def test_an_asian_bar_keeps_its_local_date_and_needs_its_own_exchange(yahoo):
    yahoo.add(random_bars("0700.HK", "2024-01-02", "2024-06-28", "XHKG"))
    yahoo.zones["0700.HK"] = "Asia/Hong_Kong"
    assert list(fetch_prices(["0700.HK"], START, END, "XHKG")["date"]) == list(yahoo.bars["0700.HK"]["date"])
    with pytest.raises(InputError, match=r"Asia/Hong_Kong.*Set `exchange`"):
        fetch_prices(["0700.HK"], START, END, "XNYS")


def test_a_share_class_is_asked_with_a_dash_and_keeps_its_name(yahoo):
    yahoo.add(random_bars("BRK-B", "2024-01-02", "2024-06-28"))
    assert set(fetch_prices(["BRK.B"], START, END, "XNYS")["ticker"]) == {"BRK.B"}


def test_an_unknown_symbol_is_named_without_retries(waits):
    for _ in range(3):  # yfinance takes another route after its second failed probe
        with pytest.raises(InputError, match="does not know the symbol NOPE"):
            fetch_prices(["AAA", "NOPE"], START, END, "XNYS")
    assert waits == []


def test_a_period_without_bars_is_not_an_unknown_symbol():
    with pytest.raises(InputError, match="knows AAA but has no prices for it from 2020-01-02"):
        fetch_prices(["AAA"], datetime.date(2020, 1, 2), datetime.date(2020, 6, 1), "XNYS")


def test_a_period_without_finished_days_is_refused():
    with pytest.raises(InputError, match="no finished trading day"):
        fetch_prices(["AAA"], datetime.date(2024, 1, 6), datetime.date(2024, 1, 7), "XNYS")


def test_throttling_is_named_after_growing_waits(yahoo, waits):
    yahoo.interfere = lambda call: Answer(429, "Too Many Requests")
    with pytest.raises(InputError, match="throttling"):
        fetch_prices(["AAA"], START, END, "XNYS")
    assert waits == [4, 8, 16]


@pytest.mark.parametrize("ticker", ["AAA", "NEVERSEEN"])
@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_is_not_an_unknown_symbol(yahoo, waits, outage, ticker):
    fetch_prices(["AAA"], START, END, "XNYS")  # yfinance now remembers its zone
    yahoo.interfere = lambda call: OUTAGES[outage]
    with pytest.raises(InputError, match="down or cannot be reached"):
        fetch_prices([ticker], START, END, "XNYS")


@pytest.mark.parametrize("failure", [Answer(429, "Too Many Requests"), *OUTAGES.values()])
def test_a_passing_failure_is_outwaited(yahoo, waits, failure):
    yahoo.interfere = lambda call: None if waits else failure
    assert len(fetch_prices(["AAA"], START, END, "XNYS")) == 124


def test_earnings_are_the_reported_ones_on_the_day_of_the_exchange(yahoo):
    yahoo.earnings["AAA"] += [("2024-06-20 08:00", None), ("2024-07-25 16:00", 2.0)]
    found = fetch_earnings("AAA", END, "XNYS")
    assert dict(zip(found["date"].astype(str), found["eps"], strict=True)) == {"2024-01-25": 1.25, "2024-04-25": -0.5}
    assert list(fetch_earnings("AAA", END, "XTKS")["date"].astype(str)) == ["2024-01-26", "2024-04-26"]


@pytest.mark.parametrize(
    "page", [Answer(200, "<p>Nothing</p>"), Answer(200, "<table><tr><td>1</td></tr></table>"), Answer(429), Answer(0)]
)
def test_earnings_that_fail_are_empty(yahoo, page):
    yahoo.earnings["AAA"] = page
    pd.testing.assert_frame_equal(fetch_earnings("AAA", END, "XNYS"), tables.empty_table(tables.EARNINGS))


def test_the_stand_in_is_named_by_a_port_only(monkeypatch):
    monkeypatch.setenv(PORT_VARIABLE, "eighty")
    with pytest.raises(InputError, match="must be a port number"):
        fetch_prices(["AAA"], START, END, "XNYS")


@pytest.mark.parametrize(
    ("sample", "ticker", "exchange"),
    [("AAPL", "AAPL", "XNYS"), ("AAPL_split", "AAPL", "XNYS"), ("ALL.AX",) * 2 + ("XASX",)],
)
def test_recorded_replies(yahoo, shared, sample, ticker, exchange):
    body = (shared / f"samples/replies/yahoo_chart_{sample}.json").read_bytes()
    result = json.loads(body)["chart"]["result"][0]
    days = pd.to_datetime(result["timestamp"], unit="s", utc=True).tz_convert(result["meta"]["exchangeTimezoneName"])
    yahoo.interfere = lambda call: Answer(200, body) if "chart" in call.path else None
    prices = fetch_prices([ticker], days[0].date(), days[-1].date(), exchange)
    assert list(prices["date"].dt.date) == list(days.date)
    assert np.allclose(prices["close"], result["indicators"]["quote"][0]["close"])
