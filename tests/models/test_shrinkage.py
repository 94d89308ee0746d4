import numpy as np
import pandas as pd
import pytest

from tests.stages import train_arms
from tickertone import tables
from tickertone.models.core.shrinkage import PRIOR, shrink, shrinkage
from tickertone.paths import Paths


def realised(slope, days=2000, tickers=5, size=0.5):
    rng = np.random.default_rng(0)
    forecast, noise = size * rng.standard_normal(days * tickers), rng.standard_normal(days * tickers)
    rows = {"y_pred": 0.02 * forecast, "y": 0.02 * (slope * forecast + noise), "date": np.arange(days).repeat(tickers)}
    return pd.DataFrame(rows).assign(scale=0.02, horizon=1)


@pytest.mark.parametrize(("slope", "share"), [(-1, 0.1), (0, 0.1), (0.3, 0.3), (0.8, 0.8), (2, 1)])
def test_with_much_evidence_the_share_is_the_slope_within_bounds(slope, share):
    assert shrinkage(realised(slope))["1"] == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize("size", [0, 0.001])
def test_with_little_evidence_the_share_is_the_prior(size):
    assert shrinkage(realised(0, days=60, size=size))["1"] == pytest.approx(max(PRIOR, 0.1), abs=0.02)


def test_copies_of_one_stock_are_no_further_evidence():
    one = realised(1, days=60, tickers=1, size=0.1)
    assert shrinkage(pd.concat([one] * 50, ignore_index=True)) == pytest.approx(shrinkage(one))


def test_each_seed_shrinks_too_and_a_new_horizon_follows_the_first():
    forecasts = pd.DataFrame({"horizon": [1, 2, 3], "y_pred": 1.0, "y_pred_seed0": 2.0, "p_up": 0.7})
    shrunk = shrink(forecasts, {"1": 0.5, "2": 0.25})
    assert shrunk.drop(columns="horizon").to_numpy().tolist() == [[0.5, 1, 0.7], [0.25, 0.5, 0.7], [0.5, 1, 0.7]]


def test_a_model_keeps_most_of_a_real_signal_and_a_baseline_is_left_alone(tiny):
    arms = [("ridge", "sentiment"), ("majority", "no_sentiment")]
    train_arms(arms)
    ridge, majority = (tables.read_table(Paths("demo").predictions(*arm)).attrs["shrinkage"] for arm in arms)
    assert ridge["fold1"]["1"] > 0.7 and majority["fold1"] == {}
