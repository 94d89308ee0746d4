import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.bars import OHLC, check_bars


def bars(closes=(100, 101, 102, 101, 103, 104), **columns):
    close = np.array(closes, dtype=float)
    days = pd.bdate_range("2024-01-08", periods=len(close))
    table = {"date": days, "ticker": "ACME", "open": close, "high": close * 1.01, "low": close * 0.99, "close": close}
    place = {"file": "acme.csv", "row": np.arange(len(close)) + 2}
    return pd.DataFrame({**table, "adj_close": close, "volume": 1000.0, **place, **columns})


def raw_across_split(ratio, day=3):
    table = bars()
    table.loc[: day - 1, OHLC] *= ratio
    table.loc[: day - 1, "volume"] /= ratio
    return table


def assert_is_clean(checked):
    pd.testing.assert_frame_equal(checked, tables.conform(bars(), tables.PRICES))


def test_order_null_rows_and_equal_repeats_do_not_matter():
    null = bars().head(1).assign(date=pd.Timestamp("2024-01-05"), **dict.fromkeys([*OHLC, "adj_close", "volume"]))
    checked, counts = check_bars(pd.concat([bars()[::-1], null, bars().head(2)]), "test")
    assert_is_clean(checked)
    assert counts == {"bars without a close": 1, "equal repeats of a bar": 2}


def test_repeats_that_disagree_are_named():
    later = bars().iloc[[2]].assign(volume=5.0, file="again.csv", row=9)
    with pytest.raises(InputError, match=r"(?s)2024-01-10.*acme.csv row 4.*again.csv row 9.*--keep-last"):
        check_bars(pd.concat([bars(), later]), "test")


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("close", 0),
        ("open", -1),
        ("open", 0),
        ("high", 90),
        ("low", 110),
        ("close", 150),
        ("volume", -1),
        ("high", np.inf),
    ],
)
def test_impossible_bars_are_named(column, value):
    table = bars()
    table.loc[1, column] = value
    with pytest.raises(InputError, match=r"acme\.csv row 3: the bar of ACME on 2024-01-09 is impossible"):
        check_bars(table, "test")


def test_rounding_noise_is_repaired():
    table = bars(high=np.array([100, 101, 102, 101, 103, 104]) - 0.004)
    checked, counts = check_bars(table, "test")
    assert checked["high"].equals(checked["close"])
    assert counts == {"highs or lows widened by a rounding error": 6}


def test_closes_alone_are_enough():
    checked, _ = check_bars(bars()[["date", "ticker", "close"]], "test")
    assert checked["adj_close"].equals(checked["close"])
    assert checked[["open", "high", "low", "volume"]].isna().all(axis=None)


def test_a_hole_in_adj_close_makes_no_false_return():
    checked, _ = check_bars(bars([100] * 4, adj_close=[np.nan, 80, np.nan, 80]), "test")
    assert checked["adj_close"].tolist() == [80] * 4


@given(
    st.sampled_from([1.25, 1.5, 2, 3, 4, 10, 50, 1 / 2, 1 / 8]),
    st.integers(1, 5),
    st.sampled_from(["adj", "column", "both"]),
)
def test_raw_bars_across_a_split_come_out_on_one_basis(ratio, day, witness):
    table = raw_across_split(ratio, day)
    if witness != "adj":
        table["split"] = np.where(table.index == day, ratio, 1)
    if witness == "column":
        table["adj_close"] = np.nan
    checked, counts = check_bars(table, "test")
    assert_is_clean(checked)
    assert counts == {"splits put on one basis": 1}


def test_a_split_column_beside_adjusted_prices_changes_nothing():
    assert_is_clean(check_bars(bars(split=[0, 0, 0, 10, 0, 0]), "test")[0])


def test_a_split_leaves_other_tickers_alone():
    checked, _ = check_bars(pd.concat([raw_across_split(10).assign(ticker="ZED"), bars()]), "test")
    assert_is_clean(checked.head(6))


@pytest.mark.parametrize(("ratio", "option"), [(10, "10"), (2, "2"), (1.5, "1.5"), (1 / 8, "1/8")])
def test_a_split_that_nothing_confirms_is_refused(ratio, option):
    with pytest.raises(InputError, match=rf"acme.csv row 5.*--split ACME:2024-01-11:{option} "):
        check_bars(raw_across_split(ratio).assign(adj_close=np.nan), "test")


def test_a_real_crash_can_be_loaded():
    crash = bars([100, 101, 102, 50, 49, 51])
    panic = crash.assign(volume=[1000, 1000, 1000, 30_000, 9000, 4000])
    for checked, _ in (check_bars(panic, "t"), check_bars(crash.assign(split=1), "t"), check_bars(crash, "t", True)):
        assert checked["close"].tolist() == crash["close"].tolist()
