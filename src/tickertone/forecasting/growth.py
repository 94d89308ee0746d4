"""Extending a dataset to the last finished trading day."""

import datetime
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tickertone.calendar import TradingCalendar
from tickertone.forecasting import clock
from tickertone.params import Params
from tickertone.paths import Paths
from tickertone.progress import say
from tickertone.sources.files.adding import PARAMS
from tickertone.sources.files.block import with_end
from tickertone.sources.files.inputs import Inputs
from tickertone.sources.files.refreshing import refresh_fetched_prices
from tickertone.sources.files.storing import replace_file
from tickertone.sources.live import Live
from tickertone.sources.yahoo import SETTLING


@dataclass(frozen=True)
class Collected:
    """The moments up to which the dataset's prices and texts can be complete."""

    prices: pd.Timestamp
    texts: pd.Timestamp


def grow(params: Params) -> Collected:
    """Fetch what is new, and move the dataset's `end` in `params.yaml` if it would cut that off."""
    now = clock.now()
    calendar = TradingCalendar(params.data.exchange, now, now)
    day = calendar.days[calendar.closes + SETTLING <= now][-1]
    collected = Collected(now, now)
    match params.data.source:
        case "live":
            decided = calendar.decision_times(params.decision)[day]
            live = Live(params.dataset, params.data.model_copy(update={"end": day.date()}))
            live.catch_up(news_until=decided.to_pydatetime() if decided <= now else None)
        case "files":
            refresh_fetched_prices(params.dataset, day.date(), params.data.exchange)
            inputs = Inputs.load(Paths(params.dataset).inputs)
            collected = Collected(
                prices=min(now, _last_added([file.path for file in inputs.of_kind("prices")])),
                texts=min(now, _last_added([file.path for file in inputs.of_kind("texts")])),
            )
        case source:
            say(
                f"Dataset {params.dataset} ({source}) cannot grow, so its forecasts stay where they are. "
                "A live dataset can, and so can one made by `tickertone add`."
            )
            return collected
    _move_end(params, day.date())
    return collected


def _last_added(files: list[Path]) -> pd.Timestamp:
    """A user's files do not say when they were exported, but it was before `add` copied them."""
    return pd.Timestamp(max((file.stat().st_mtime for file in files if file.exists()), default=0), unit="s", tz="UTC")


def _move_end(params: Params, day: datetime.date) -> None:
    if params.data.end and params.data.end < day:
        replace_file(PARAMS, with_end(PARAMS.read_text(encoding="utf-8"), params.dataset, day).encode("utf-8"))
        say(f"Moved datasets.{params.dataset}.end from {params.data.end} to {day} in {PARAMS}.")
