from pathlib import Path

import pandas as pd

from tests.sources.live.conftest import rapidapi, yahoo  # noqa: F401
from tests.sources.live.datasets import block, spans
from tests.studies import set_params
from tickertone.forecasting.growth import grow
from tickertone.params import load_params
from tickertone.sources import open_source


def grown():
    grow(load_params())
    return open_source(load_params()).read()


def test_a_live_dataset_grows_by_finished_days_and_asks_again_for_a_late_bar(tiny, set_clock, yahoo):  # noqa: F811
    set_params(Path("params.yaml"), {"dataset": "mine", "datasets.mine": block(start="2024-06-03")})
    set_clock("2024-07-03 13:59")  # an early close, whose bar is still settling
    assert grown().prices["date"].max() == pd.Timestamp("2024-07-02")

    set_clock("2024-07-03 14:00")
    bars = yahoo.bars["BBB"]
    yahoo.bars["BBB"] = bars[bars["date"] < "2024-07-03"]
    data = grown()
    assert list(data.prices.query("date >= '2024-07-03'")["ticker"]) == ["AAA"]
    assert spans(data, "AAA")[-1][1] == "2024-07-03 17:00"

    yahoo.bars["BBB"] = bars
    assert list(grown().prices.query("date >= '2024-07-03'")["ticker"]) == ["AAA", "BBB"]
