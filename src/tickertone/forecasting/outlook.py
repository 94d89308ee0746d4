"""What the saved models say about the trading days after each ticker's last input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.forecasting.skill import beat_no_change
from tickertone.models.core.saved import SavedModel
from tickertone.params import Params
from tickertone.paths import Paths
from tickertone.progress import some
from tickertone.text.preparation import calendar_for

RETURNS = ["y_pred", "low", "high"]
PRICES = ["price", "price_low", "price_high"]
SETUP = ["variant", "decision", "target", "excess"]  # with the model, these say what a forecast is of
_COLUMNS = [
    *("ticker", "model", "date", "horizon", "for_date", "last_close", *PRICES, "p_up", *RETURNS),
    *("days_behind", "trained_to", "beats_no_change", *SETUP, "data"),
]


def open_models(params: Params, names: Sequence[str] = ()) -> dict[str, SavedModel]:
    """The named models, or all of the study's, in the chosen variant."""
    if strangers := [name for name in names if name not in params.models]:
        raise InputError(
            f"{strangers[0]!r} is not one of the study's models. Choose from {', '.join(params.models)}, "
            "or add it to `models` in params.yaml and run `dvc repro`."
        )
    paths = Paths(params.dataset)
    return {name: SavedModel(paths.model(name, params.variant)) for name in names or params.models}


def why_no_price(params: Params) -> str | None:
    if params.excess:
        return "an excess return leaves out the market's move"
    return "open_to_close starts from an open that is not known yet" if params.target == "open_to_close" else None


@dataclass(frozen=True)
class Outlook:
    """`rows` has one row per model, ticker and horizon; `prices` are the bars that they were made from."""

    params: Params
    rows: pd.DataFrame
    prices: pd.DataFrame
    calendar: TradingCalendar

    @classmethod
    def make(cls, params: Params, models: dict[str, SavedModel]) -> Self:
        paths = Paths(params.dataset)
        prices = tables.read_table(paths.prepared / "prices.parquet")
        calendar = calendar_for(prices, params.data.exchange)
        for name, model in models.items():
            if (last := f"{prices['date'].max():%Y-%m-%d}") < (seen := model.manifest["trained_to"]):
                raise InputError(
                    f"The data ends on {last}, and {name} was trained up to {seen}, so it knows what came next. "
                    "Undo the change, or run `dvc repro` to train it again. data/predictions has its past forecasts."
                )
        rows = _returns(params, models)

        day = calendar.days.get_indexer(rows["date"])
        rows["for_date"] = calendar.days[day + rows["horizon"]]
        rows["days_behind"] = calendar.days.get_loc(prices["date"].max()) - day
        rows = rows.join(prices.set_index(["ticker", "date"])["close"].rename("last_close"), on=["ticker", "date"])
        rows[PRICES] = np.nan if why_no_price(params) else np.exp(rows[RETURNS]).mul(rows["last_close"], axis=0)

        rows["beats_no_change"] = rows["model"].map(beat_no_change(params)).astype("boolean")
        rows = rows.assign(**params.model_dump(include=set(SETUP)), data=params.data.origin)
        return cls(params, rows[_COLUMNS], prices, calendar)

    def of_tickers(self, tickers: Sequence[str]) -> pd.DataFrame:
        """Their rows; with none named, all rows."""
        wanted, known = {ticker.upper() for ticker in tickers}, sorted(self.rows["ticker"].unique())
        if unknown := sorted(wanted - set(known)):
            raise InputError(f"There is no forecast for {some(unknown)}. Choose from {some(known)}.")
        return self.rows[self.rows["ticker"].isin(wanted or known)]


def _returns(params: Params, models: dict[str, SavedModel]) -> pd.DataFrame:
    paths, forecasts = Paths(params.dataset), []
    for name, model in models.items():
        rows = model.forecast(*model.read_inputs(paths, params.variant))
        rows = rows.assign(model=name, trained_to=model.manifest["trained_to"])
        forecasts.append(rows.sort_values(["ticker", "horizon"]))
    return pd.concat(forecasts, ignore_index=True).astype(dict.fromkeys([*RETURNS, "p_up"], "float64"))
