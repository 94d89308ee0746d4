import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.evaluation.diagnostics import diagnose
from tickertone.paths import Paths
from tickertone.sources.base import MarketData

CALENDAR = TradingCalendar("XNYS", pd.Timestamp("2023-01-03"), pd.Timestamp("2023-12-29"))
CELLS = pd.MultiIndex.from_product([list("ABCD"), CALENDAR.closes["2023":"2023"].index], names=["ticker", "date"])
SESSION, NOISE = (pd.Series(draws, CELLS) for draws in np.random.default_rng(0).standard_normal((2, len(CELLS))))


def diagnosed(days_late=0, scale=0.3):
    """One text a day, which half reports the session of `days_late` trading days before."""
    close = np.exp(SESSION.groupby("ticker").cumsum() / 100)
    prices = pd.DataFrame({"open": close / np.exp(SESSION / 100), "close": close, "adj_close": close}).reset_index()
    texts = prices[["ticker"]].assign(published_at=prices["date"].map(CALENDAR.opens), text="$A")
    texts.loc[::4, "text"] = "$A $B $C $D"
    span = {"ticker": list("ABCD"), "start": CALENDAR.closes["2022-12-30"], "end": CALENDAR.closes["2023-12-29"]}
    notes = {"texts": {"kept": 900, "copy of an earlier text": 100}}
    scores = scale * (SESSION.groupby("ticker").shift(days_late, fill_value=0) + NOISE).reset_index(drop=True)
    return diagnose(MarketData(prices, texts, coverage=pd.DataFrame(span), notes=notes), scores, CALENDAR, False)


def test_well_timed_texts_raise_no_warning():
    found = diagnosed()
    assert (found["warnings"], found["copies"], found["spam"]) == ([], 0.1, 0.25)
    assert found["coverage"] == {"days_collected": 1000, "with_text": 1}
    by_day = {"groups": CELLS.codes[1], "use_correction": False}
    fit = sm.OLS(SESSION, sm.add_constant(SESSION + NOISE)).fit(cov_type="cluster", cov_kwds=by_day)
    own_day = found["lead_and_lag"]["open_to_close"][5]
    assert own_day == pytest.approx({"days": 0, "r": fit.rsquared**0.5, "t": fit.tvalues.iloc[1]})


@pytest.mark.parametrize(
    ("days_late", "words"), [(-1, "1 trading day later.*leak"), (2, "2 trading days earlier.*late")]
)
def test_wrong_times_are_called_out(days_late, words):
    assert pd.Series(diagnosed(days_late)["warnings"]).str.contains(words).tolist() == [True]


def test_one_class_that_takes_nearly_all_is_called_out():
    assert "100% of the texts neutral" in diagnosed(scale=0.01)["warnings"][0]


def test_the_planted_effect_shows_on_the_next_day_without_a_warning(tiny):
    found = tables.read_json(Paths("demo").sentiment / "diagnostics.json")
    assert found["warnings"] == [] and found["lead_and_lag"]["close_to_close"][6]["r"] > 0.3
