import numpy as np
import pandas as pd
import pytest

from tickertone.calendar import TradingCalendar
from tickertone.sources.simulated import SimulationSettings, phrases, simulate
from tickertone.sources.simulated.companies import MOST_COMPANIES, fictional_companies

START, END = pd.Timestamp("2021-01-01"), pd.Timestamp("2023-12-31")
CALENDAR = TradingCalendar("XNYS", START, END)


def market(signal, companies=10):
    return simulate(SimulationSettings(signal=signal, spillover=0, companies=companies, seed=0), CALENDAR, START, END)


@pytest.fixture(scope="module", params=[0.0, 0.4])
def planted(request):
    data = market(request.param)
    returns = np.log(data.prices.pivot(index="date", columns="ticker", values="close")).diff()
    return request.param, data, returns


def correlation(first, second):
    return first.stack().corr(second.stack())


def test_only_the_words_reveal_the_effect(planted):
    signal, data, returns = planted
    good, bad = ("|".join(phrases.REMARKS[sign] + phrases.DESCRIPTIONS[sign]) for sign in (1, -1))
    texts = data.texts.assign(date=CALENDAR.trading_day(data.texts["published_at"]))
    texts["sign"] = texts["text"].str.contains(good).astype(int) - texts["text"].str.contains(bad)
    tone, count = (texts.pivot_table("sign", "date", "ticker", how, fill_value=0) for how in ("sum", "count"))
    assert 0.6 * signal - 0.03 < correlation(tone, returns.shift(-1)) < signal + 0.03
    for clue, moves in [(tone, returns), (count, returns.shift(-1)), (returns, returns.shift(-1))]:
        assert abs(correlation(clue, moves)) < 0.05


def test_prices_look_like_a_market(planted):
    _, data, returns = planted
    assert returns.corr().to_numpy().min() > 0.1
    assert correlation(returns.abs(), returns.abs().shift(1)) > 0.05
    assert returns.abs().max(axis=None) < 0.5  # the split is not a fall
    assert data.earnings.groupby("ticker").size().min() == 12


def test_the_seed_fixes_everything_and_the_signal_moves_no_text():
    first, again, null = market(0.3, 2), market(0.3, 2), market(0.0, 2)
    assert first.prices.equals(again.prices) and not first.prices.equals(null.prices)
    assert first.texts.equals(null.texts)


def test_companies_have_their_own_tickers_and_names():
    companies = fictional_companies(MOST_COMPANIES)
    assert len({each.ticker for each in companies}) == len({each.alias for each in companies}) == MOST_COMPANIES
