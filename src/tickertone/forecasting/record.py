"""The track record: logged forecasts against what then happened."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.evaluation.metrics import metrics
from tickertone.features.targets import targets
from tickertone.forecasting.log import KEY
from tickertone.forecasting.outlook import SETUP
from tickertone.params import Params

_SCORES = ["days", "rows", "rmse", "r2", "accuracy", "interval_coverage"]


def in_time(logged: pd.DataFrame, calendar: TradingCalendar) -> pd.Series:
    """Whether each forecast was written before the next open, when every target starts to be known."""
    return logged["written_at"] < calendar.opens.shift(-1).reindex(logged["date"]).array


@dataclass(frozen=True)
class Record:
    """`scores` is by model and horizon. The other fields count the logged forecasts that it leaves out."""

    scores: pd.DataFrame
    late: int
    waiting: int
    other_setups: int

    @classmethod
    def score(cls, log: pd.DataFrame, prices: pd.DataFrame, params: Params, prices_at: pd.Timestamp) -> Self:
        """Returns are compared with returns, all from one set of bars, so a later split changes nothing."""
        setup = pd.Series(params.model_dump(include=set(SETUP)))[SETUP]
        ours = log[(log[SETUP] == setup).all(axis=1)]
        rows = ours.sort_values("written_at", kind="stable").drop_duplicates(KEY)
        days = pd.concat([prices["date"], rows["date"]])
        calendar = TradingCalendar(params.data.exchange, days.min(), days.max())
        timely = rows[in_time(rows, calendar)]

        finished = prices[prices["date"].map(calendar.closes) <= prices_at]
        scores = {}
        for horizon, forecasts in timely.groupby("horizon"):
            outcomes = targets(finished, calendar, params.target, params.excess, horizon=horizon)
            known = forecasts.join(outcomes[["y", "end_price"]], on=["date", "ticker"]).dropna(subset="y")
            for model, own in known.rename(columns={"y": "y_true"}).groupby("model"):
                scores[model, horizon] = metrics(own)
        table = pd.DataFrame(
            [{"model": model, "horizon": horizon, **found} for (model, horizon), found in sorted(scores.items())],
            columns=["model", "horizon", *_SCORES],
        )
        return cls(table, len(rows) - len(timely), len(timely) - int(table["rows"].sum()), len(log) - len(ours))
