from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.stages import run_stage, run_to_features
from tests.studies import set_params
from tickertone import tables
from tickertone.cli.forecast import save_csv
from tickertone.errors import InputError
from tickertone.forecasting.display import describe_outlook
from tickertone.forecasting.outlook import PRICES, Outlook, open_models
from tickertone.params import load_params
from tickertone.paths import Paths

PATHS = Paths("demo")


def outlook(train=True, **changes):
    if changes:
        set_params(Path("params.yaml"), changes)
        run_to_features()
    if train:
        run_stage("train", "ridge", "sentiment")
    return Outlook.make(load_params(), open_models(load_params()))


def test_forecasts_fall_on_the_next_trading_day_at_each_stocks_own_quote(tiny):
    raw = tables.read_table(PATHS.raw / "prices.parquet")
    raw[["open", "high", "low", "close"]] *= 10.0 ** raw["ticker"].factorize()[0][:, None]  # unlike adj_close
    tables.write_table(raw, PATHS.raw / "prices.parquet")
    made = outlook(target="gap")

    rows = made.rows.set_index("ticker")
    assert set(zip(rows["date"], rows["for_date"], strict=True)) == {
        (pd.Timestamp("2023-12-29"), pd.Timestamp("2024-01-02"))
    }
    assert np.allclose(rows["price"], raw.groupby("ticker")["close"].last()[rows.index], rtol=0.05)
    assert ((rows["price_low"] < rows["price"]) & (rows["price"] < rows["price_high"])).all()
    assert set(rows["data"]) == {"simulated"}
    assert "demo (simulated)" in describe_outlook(made) and "ridge: open by day" in describe_outlook(made)


@pytest.mark.parametrize("change", [{"excess": True}, {"target": "open_to_close"}])
def test_a_target_without_a_price_gives_returns_and_the_reason(tiny, change):
    made = outlook(**change)
    assert made.rows[PRICES].isna().all(axis=None) and made.rows["y_pred"].notna().all()
    assert "These are returns, not prices: " in describe_outlook(made)


def test_a_ticker_that_stops_early_does_not_pass_for_fresh(tiny):
    raw = tables.read_table(PATHS.raw / "prices.parquet")
    gone = raw["ticker"].iloc[0]
    tables.write_table(raw[(raw["ticker"] != gone) | (raw["date"] <= "2023-12-22")], PATHS.raw / "prices.parquet")
    made = outlook(excess=False)

    row = made.rows.set_index("ticker").loc[gone]
    assert (row["for_date"], row["days_behind"]) == (pd.Timestamp("2023-12-26"), 4)
    screen = describe_outlook(made)
    assert screen.count(gone) == 1 and f"stops early: {gone} (2023-12-22)" in screen
    assert "Prices reach 2023-12-29, but these inputs stop on 2023-12-22" in describe_outlook(made, [gone.lower()])


def test_the_verdict_is_the_models_own_whatever_the_metrics_say(tiny):
    tables.write_json({"models": {"ridge": {"beats_no_change": True}}}, Path("metrics/verdicts.json"))
    assert outlook().rows["beats_no_change"].all()

    file = PATHS.predictions("ridge", "sentiment")
    predictions = tables.read_table(file)
    tables.write_table(predictions.assign(y_pred=-predictions["y_pred"]), file)
    assert not outlook(train=False).rows["beats_no_change"].any()
    file.unlink()
    assert "no verdict" in describe_outlook(outlook(train=False))


def test_what_is_missing_or_does_not_fit_is_refused_by_name(tiny):
    with pytest.raises(InputError, match=r"ridge-sentiment.* is missing"):
        outlook(train=False)
    with pytest.raises(InputError, match="'lstm' is not one of the study's models"):
        open_models(load_params(), ["lstm"])
    with pytest.raises(InputError, match="no forecast for NOPE"):
        outlook().of_tickers(["NOPE"])
    with pytest.raises(InputError, match="target=close_to_close"):
        outlook(train=False, target="gap")


def test_days_that_the_model_was_trained_on_are_not_forecast(tiny):
    outlook()
    with pytest.raises(InputError, match="ends on 2023-09-15, and ridge was trained up to 2023-12-29"):
        outlook(train=False, **{"datasets.demo.end": "2023-09-15"})


def test_a_large_study_fits_a_screen(tiny):
    made = outlook()
    reach = {"ridge": 1, "boosted": 1, "arima": 1, "lstm": 1, "gru": 1, "stgnn": 7}
    keys = [(model, f"T{number}", day + 1) for model in reach for number in range(88) for day in range(reach[model])]
    rows = pd.DataFrame(keys, columns=["model", "ticker", "horizon"])
    rows = rows.merge(made.rows[:1].drop(columns=rows.columns), how="cross")
    rows["for_date"] += pd.to_timedelta(rows["horizon"], unit="D")

    lines = describe_outlook(replace(made, rows=rows)).splitlines()
    assert len(lines) <= 32 and max(map(len, lines)) <= 120
    assert "stgnn: close by day, from 2023-12-29" in lines


def test_text_in_the_csv_is_inert(tmp_path):
    save_csv(pd.DataFrame({"ticker": ["=1+1"], "y_pred": [-0.5]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "ticker,y_pred\n'=1+1,-0.5\n"
