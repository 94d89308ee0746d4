"""Correlate the current dataset's mean sentiment with the returns around it. Run it after `dvc repro`."""

import pandas as pd
import statsmodels.api as sm

from tickertone.features.targets import targets
from tickertone.params import load_params
from tickertone.paths import Paths
from tickertone.sources.base import MarketData
from tickertone.text.preparation import calendar_for
from tickertone.text.scoring import recorded_scores

params = load_params()
paths = Paths(params.dataset)
data = MarketData.load(paths.prepared)
calendar = calendar_for(data.prices, params.data.exchange)
texts = data.texts.assign(score=recorded_scores(data.texts, params))

day = calendar.trading_day(texts["published_at"])
day_before = day.map(calendar.days.to_series().shift(1))
overnight = day_before.where(calendar.decision_day(texts["published_at"], "open") < day)

for label, date, target in [
    ("a day's text, that day", day_before, "close_to_close"),
    ("a day's text, the next day", day, "close_to_close"),
    ("overnight text, the gap", overnight, "gap"),
    ("overnight text, close to close", overnight, "close_to_close"),
    ("overnight text, open to close", overnight, "open_to_close"),
]:
    tone = texts.groupby([date.rename("date"), "ticker"])[["score"]].mean()
    rows = tone.join(targets(data.prices, calendar, target, excess=False)["y"]).dropna()
    by_day = {"groups": pd.factorize(rows.index.get_level_values("date"))[0]}
    fit = sm.OLS(rows["y"], sm.add_constant(rows["score"])).fit(cov_type="cluster", cov_kwds=by_day)
    print(f"{label:32} r {rows['score'].corr(rows['y']):+.3f}  t {fit.tvalues['score']:+.1f}")
