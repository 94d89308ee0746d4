import numpy as np
import pandas as pd
import pytest

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.features.indicators import STATIONARY, indicators
from tickertone.features.targets import targets
from tickertone.features.windows import Windows
from tickertone.paths import Paths

PATHS = Paths("demo")
FRIDAY, TUESDAY, THURSDAY = pd.to_datetime(["2024-01-12", "2024-01-16", "2024-01-18"]).as_unit("us")
CALENDAR = TradingCalendar("XNYS", FRIDAY, THURSDAY)
PRICES = pd.DataFrame(
    [
        (FRIDAY, "A", 99.0, 100.0, 98.0),  # a dividend of 2% goes ex on Tuesday
        (TUESDAY, "A", 105.0, 110.0, 110.0),
        (THURSDAY, "A", 111.0, 112.0, 112.0),
        (FRIDAY, "B", 10.0, 10.0, 10.0),
        (TUESDAY, "B", 10.0, 10.0, 10.0),
    ],
    columns=["date", "ticker", "open", "close", "adj_close"],
)


@pytest.mark.parametrize(
    ("target", "ratio", "end_price"),
    [("close_to_close", 110 / 98, 110), ("gap", 105 / 98, 105), ("open_to_close", 110 / 105, 110)],
)
def test_targets_across_a_holiday_and_a_dividend(target, ratio, end_price):
    table = targets(PRICES, CALENDAR, target, excess=False)
    row = table.loc[FRIDAY, "A"]
    assert (row["y"], row["end_price"], row["label_end"]) == (pytest.approx(np.log(ratio)), end_price, TUESDAY)
    assert np.isnan(table.loc[TUESDAY, "A"]["y"])  # Wednesday has no bar
    assert targets(PRICES, CALENDAR, target, excess=True).loc[FRIDAY, "A"]["y"] == pytest.approx(np.log(ratio) / 2)


def test_stationary_inputs_ignore_a_later_split(tiny):
    bars = tables.read_table(PATHS.prepared / "prices.parquet").query("ticker == 'SIMAW'")
    split = bars.assign(adj_close=bars["adj_close"] / 10, volume=bars["volume"] * 10)
    pd.testing.assert_frame_equal(indicators(bars)[list(STATIONARY)], indicators(split)[list(STATIONARY)])


def test_the_control_differs_only_in_holding_no_text(tiny):
    with_text, control = (tables.read_table(PATHS.features(variant)) for variant in ("sentiment", "no_sentiment"))
    assert set(with_text) - set(control) == {"text_tone", "text_evidence", "text_count"}
    pd.testing.assert_frame_equal(with_text[control.columns], control)


def test_a_window_ends_on_its_own_day():
    windows = Windows(("day",), np.arange(6.0)[:, None], np.array([2, 5]), lookback=3)
    assert windows.gather()[:, :, 0].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert windows.summary().tolist() == [[2, 0.5], [5, 3.5]]
