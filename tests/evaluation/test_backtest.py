import numpy as np
import pandas as pd
import pytest

from tickertone.calendar import TradingCalendar
from tickertone.evaluation.backtest import backtest
from tickertone.features.targets import traded_returns
from tickertone.params import Evaluate

CALENDAR = TradingCalendar("XNYS", pd.Timestamp("2021-01-04"), pd.Timestamp("2023-12-29"))
DATES = CALENDAR.closes["2021":"2023"].index


def run(opens, closes, forecasts, cost_bps):
    """Each argument is days by tickers."""

    def long(values):
        table = pd.DataFrame(values, dtype=float)
        return table.set_axis(DATES[: len(table)]).stack().rename_axis(["date", "ticker"])

    prices = pd.DataFrame({"open": long(opens), "close": long(closes), "adj_close": long(closes)})
    days = traded_returns(prices.dropna(subset="close").reset_index(), CALENDAR).reset_index()
    rows = long(forecasts).rename("y_pred").reset_index().assign(horizon=1)
    result = backtest({("m", "v"): rows}, days, Evaluate(cost_bps=cost_bps, resamples=200, seed=0))
    return result["models"]["m"]["v"] | {"equal_weight": result["equal_weight"]}


def test_a_case_worked_out_by_hand():
    # From one open to the next, A gains 10% and then 20%; B loses 10% and then nothing.
    opens = {"A": [1, 100, 110, 132], "B": [1, 50, 45, 45]}
    result = run(opens, {"A": [7] * 4, "B": [9] * 4}, {"A": [0.02, -0.01], "B": [0.01, 0.01]}, cost_bps=100)

    # Long A and short B earns 10%, which leaves weights of 0.55 / 1.1 and -0.45 / 1.1; the reverse then loses 10%.
    second_trade = (0.5 + 0.5) + (0.5 + 0.45 / 1.1)
    first, second = 0.1 - 0.01, -0.1 - 0.01 * second_trade
    expected = {
        "return": (1 + first) * (1 + second) - 1,
        "sharpe": 252**0.5 * (first + second) / (first - second),
        "drawdown": -second,
        "turnover": (1 + second_trade) / 2,
        "break_even_bps": 0,
    }
    assert {name: result["long_short"][name] for name in expected} == pytest.approx(expected, abs=1e-9)
    # Both stocks earn 0 and drift to 0.55 and 0.45. Long-only then moves all into B; holding goes back to halves.
    assert result["long_only"]["return"] == pytest.approx(0.99 * (1 - 0.01 * 1.1) - 1)
    assert result["equal_weight"]["return"] == pytest.approx(0.99 * (1.1 - 0.01 * 0.1) - 1)
    assert result["equal_weight"]["break_even_bps"] == pytest.approx(0.1 / 1.1 * 10_000)


def test_knowing_the_gap_earns_nothing_and_knowing_the_session_does():
    gap, session = np.random.default_rng(0).normal(0, 0.01, (2, len(DATES), 10))
    closes = np.exp((gap + session).cumsum(axis=0))
    of_gap, of_session = (run(closes / np.exp(session), closes, known[1:], 0)["long_short"] for known in (gap, session))
    assert of_gap["sharpe_low"] < 0 < of_gap["sharpe_high"] and of_session["sharpe_low"] > 10


def test_without_opens_it_enters_at_the_next_close_and_a_lone_stock_follows_its_sign():
    result = run({"A": [np.nan] * 3}, {"A": [10, 20, 15]}, {"A": [-0.01]}, cost_bps=0)
    assert (result["long_short"]["return"], result["long_only"]["return"]) == (0.25, 0)


def test_a_halted_stock_is_sold_when_it_trades_again_and_not_bought_meanwhile():
    bars = {"A": [1, 100, np.nan, 50, 50]}
    assert run(bars, bars, {"A": [1, 1, 1]}, cost_bps=0)["long_only"]["return"] == -0.5
