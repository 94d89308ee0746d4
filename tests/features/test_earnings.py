import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.features.earnings import EARNINGS, earnings_features

FIRST, LAST = pd.Timestamp("2021-01-04"), pd.Timestamp("2023-12-29")
CALENDAR = TradingCalendar("XNYS", FIRST, LAST)
DAYS = CALENDAR.days[(CALENDAR.days >= FIRST) & (CALENDAR.days <= LAST)]
PRICES = pd.concat([pd.DataFrame({"date": DAYS, "ticker": ticker, "close": 100.0}) for ticker in ("NA", "B")])
THURSDAYS = pd.date_range("2021-01-28", periods=8, freq="91D")  # the fourth is 2021-10-28, the last 2022-10-27


def reports(eps, dates=THURSDAYS):
    return pd.DataFrame({"date": pd.to_datetime(dates[: len(eps)]), "ticker": "NA", "eps": eps})


def features(earnings, decision="close"):
    return earnings_features(earnings, PRICES, CALENDAR, decision).xs("NA", level="ticker")


def known_days(earnings, decision="close"):
    days = features(earnings, decision)["eps"].dropna().index.strftime("%Y-%m-%d")
    return (days[0], days[-1]) if len(days) else None


def test_the_last_four_quarters_and_their_change_in_a_year():
    table = features(reports([1, 2, 3, 4, 5, 6, 7, 8]))
    assert table.loc["2021-10-29"].to_dict() == {
        "earnings_yield": 0.1,
        "earnings_change": 0,
        "earnings_missing": 0,
        "earnings_change_missing": 1,
        "eps": 10,
        "pe": 10,
    }
    assert table.loc["2022-10-28"].tolist() == pytest.approx([0.26, 0.16, 0, 0, 26, 100 / 26])


@pytest.mark.parametrize(("decision", "first"), [("close", "2021-10-29"), ("open", "2021-10-28")])
def test_known_from_the_end_of_the_announcement_day_until_stale(decision, first):
    assert known_days(reports([1, 1, 1, 1]), decision) == (first, "2022-03-25")


@pytest.mark.parametrize(
    ("fourth", "decision", "first"),
    [
        ("2021-10-30", "close", "2021-11-01"),
        ("2021-10-31", "open", "2021-10-29"),
        ("2021-11-01", "open", "2021-11-01"),
    ],
)
def test_around_a_weekend(fourth, decision, first):
    assert known_days(reports([1, 1, 1, 1], [*THURSDAYS[:3], fourth]), decision)[0] == first


@pytest.mark.parametrize("exchange", ["XNZE", "XHKG", "XLON"])
def test_the_day_ends_at_the_exchange(exchange):
    calendar = TradingCalendar(exchange, FIRST, LAST)
    prices = pd.DataFrame({"date": pd.date_range("2021-10-27", periods=3), "ticker": "NA", "close": 100.0})
    for decision, missing in [("close", [1, 1, 0]), ("open", [1, 0, 0])]:
        assert earnings_features(reports([1] * 4), prices, calendar, decision)["earnings_missing"].tolist() == missing


@pytest.mark.parametrize(
    "dates",
    [
        ["2021-01-28", "2021-04-29", "2021-10-28", "2022-01-27"],
        ["2021-03-30", "2021-08-05", "2021-11-05", "2022-03-29"],
        ["2021-01-28", "2021-05-28", "2021-06-01", "2021-10-28"],
        ["2021-01-28", "2021-07-28", "2022-01-28", "2022-07-28"],
    ],
    ids=["skipped", "skipped after a late annual report", "reported twice", "half-yearly"],
)
def test_four_reports_that_are_not_four_quarters(dates):
    assert known_days(reports([1, 1, 1, 1], dates)) is None


def test_a_late_annual_report_is_still_a_quarter():
    assert known_days(reports([1] * 4, ["2021-07-29", "2021-10-28", "2022-03-15", "2022-04-28"]))[0] == "2022-04-29"


def test_no_change_across_a_skipped_quarter():
    dates = [*THURSDAYS[:4], *(THURSDAYS[4:] + pd.Timedelta(days=91))]
    last = features(reports([1] * 4 + [2] * 4, dates)).loc["2023-02-01"]
    assert (last["eps"], last["earnings_change"], last["earnings_change_missing"]) == (8, 0, 1)


@pytest.mark.parametrize(
    ("eps", "expected"), [([-1, -1, -1, 1], -0.02), ([0.1, 0.2, -0.3, 0], 0), ([-90, -90, -90, -90], -1)]
)
def test_without_a_profit_there_is_a_yield_and_no_pe(eps, expected):
    day = features(reports(eps)).loc["2021-11-01"]
    assert (day["earnings_yield"], day["earnings_missing"]) == (expected, 0)
    assert np.isnan(day["pe"])


@pytest.mark.parametrize("earnings", [tables.empty_table(tables.EARNINGS), reports([1] * 8).assign(ticker="OTHER")])
def test_without_earnings_every_row_is_missing(earnings):
    prices = PRICES.sample(frac=1, random_state=0)
    table = earnings_features(earnings, prices, CALENDAR, "close")
    assert table.index.equals(pd.MultiIndex.from_frame(prices[["date", "ticker"]]))
    assert (table.filter(like=EARNINGS) == [0, 0, 1, 1]).all(axis=None)
    assert table[["eps", "pe"]].isna().all(axis=None)


def test_eps_as_reported_before_a_split_draws_a_warning(capsys):
    features(reports([1] * 8))
    assert capsys.readouterr().err == ""
    features(reports([10] * 6 + [1] * 2))
    assert "the P/E of NA is under 3" in capsys.readouterr().err


histories = st.lists(st.tuples(st.sampled_from([3, 182, *range(80, 102)]), st.integers(-9, 9)), min_size=8, max_size=14)


def from_history(history, start):
    gaps, eps = zip(*history, strict=True)
    return reports(eps, start + pd.to_timedelta(np.cumsum(gaps), unit="D"))


@given(histories, histories, st.integers(3, 7), st.sampled_from(["close", "open"]), st.sampled_from([1, 8, 0.25]))
def test_later_reports_prices_and_splits_change_no_earlier_ratio(history, future, report, decision, split):
    earnings = from_history(history, FIRST)
    day = DAYS[earnings["date"][report] >= DAYS][-1]
    today = CALENDAR.decision_times(decision)[day].tz_convert(CALENDAR.zone).tz_localize(None).normalize()
    past = earnings[earnings["date"] < today]
    other = pd.concat([from_history([(0, 50), *future], today), past.assign(eps=past["eps"] / split)])
    other_prices = PRICES.assign(close=np.where(PRICES["date"] <= day, 100 / split, 7.0))

    before, after = (
        earnings_features(*inputs, CALENDAR, decision)
        .drop(columns="eps")
        .query("date <= @day", local_dict={"day": day})
        for inputs in [(earnings, PRICES), (other, other_prices)]
    )
    assert before.equals(after)
    assert np.isfinite(before.filter(like=EARNINGS)).all(axis=None)


def test_real_earnings(shared, capsys):
    folder = shared / "data" / "semis"
    prices = pd.concat(
        pd.read_csv(file, parse_dates=["Date"]).rename(columns=str.lower).assign(ticker=file.stem)
        for file in (folder / "prices").glob("*.csv")
    )
    calendar = TradingCalendar("XNYS", prices["date"].min(), prices["date"].max())
    table = earnings_features(pd.read_csv(folder / "earnings.csv", parse_dates=["date"]), prices, calendar, "close")
    missing = table[table["earnings_missing"] == 1].reset_index()
    assert set(missing["ticker"]) == {"INTC", "QCOM", "TXN"} and missing["date"].min() > pd.Timestamp("2023-12-01")
    assert table["pe"].groupby("ticker").median().between(8, 70).all()
    assert capsys.readouterr().err == ""
