import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as reference

from tests.evaluation.panels import forecast_pair
from tests.studies import PROJECT
from tickertone.evaluation.answer import answer
from tickertone.evaluation.metrics import all_metrics
from tickertone.evaluation.study import evaluate
from tickertone.params import load_params


def complete(table):
    table = table.assign(p_up=0.5 + np.tanh(20 * table["y_pred"]) / 2, low=-0.03, high=0.03, end_price=50.0, horizon=1)
    table.attrs = {"left_out": {}}
    return table


def test_metrics_agree_with_scikit_learn():
    rows = complete(forecast_pair(np.random.default_rng(0), days=80, tickers=4, skill=0.2)[0])
    true, predicted = rows["y_true"], rows["y_pred"]
    rose, called = true > 0, predicted > 0
    prices = rows["end_price"], rows["end_price"] / np.exp(true) * np.exp(predicted)
    days = [day for _, day in rows.groupby("date")]
    expected = {
        "rmse": reference.root_mean_squared_error(true, predicted),
        "mae": reference.mean_absolute_error(true, predicted),
        "price_rmse": reference.root_mean_squared_error(*prices),
        "price_mae": reference.mean_absolute_error(*prices),
        "mape": reference.mean_absolute_percentage_error(*prices),
        "r2": 1 - reference.mean_squared_error(true, predicted) / reference.mean_squared_error(true, 0 * true),
        "accuracy": reference.accuracy_score(rose, called),
        "majority_rate": rose.value_counts(normalize=True).max(),
        "precision": reference.precision_score(rose, called),
        "recall": reference.recall_score(rose, called),
        "f1": reference.f1_score(rose, called),
        "mcc": reference.matthews_corrcoef(rose, called),
        "brier": reference.brier_score_loss(rose, rows["p_up"]),
        "ic": np.mean([stats.pearsonr(day["y_pred"], day["y_true"])[0] for day in days]),
        "rank_ic": np.mean([stats.spearmanr(day["y_pred"], day["y_true"])[0] for day in days]),
    }
    scores = all_metrics(rows)
    assert {name: scores["overall"][name] for name in expected} == pytest.approx(expected)
    first = rows[rows["ticker"] == "T0"]
    assert scores["per_ticker"]["T0"]["ic"] == pytest.approx(stats.pearsonr(first["y_pred"], first["y_true"])[0])


def words(candidate, control, tries=1, moves=None, **changes):
    params = load_params(PROJECT / "params.yaml").model_copy(update={"models": ["ridge"], **changes})
    tables = {
        ("no_change", "no_sentiment"): control.assign(y_pred=0.0),
        ("majority", "no_sentiment"): control.assign(y_pred=1e-4),
        ("ridge", "no_sentiment"): control,
        ("ridge", "sentiment"): candidate,
    }
    return " ".join(
        answer(evaluate({arm: complete(table) for arm, table in tables.items()}, params, tries, moves)).split()
    )


def test_helping_a_model_that_loses_to_no_change_does_not_read_as_success():
    candidate, control = forecast_pair(np.random.default_rng(0))
    said = words(candidate, control.assign(y_pred=control["y_pred"] * 8))
    assert "it does not beat no_change, so that is no evidence of a useful forecast" in said
    assert "Sentiment helps" not in said


@pytest.mark.parametrize(
    ("days", "skill", "sentence"),
    [
        (250, 0.3, "Sentiment helps ridge, which then beats no_change"),
        (250, 0.0, "There is no evidence that sentiment helps"),
        (40, 0.3, "There is no verdict"),
    ],
)
def test_the_answer_in_words(days, skill, sentence):
    assert sentence in words(*forecast_pair(np.random.default_rng(0), days, skill=skill))


def test_a_forecast_without_direction_has_no_correlation():
    rows = complete(forecast_pair(np.random.default_rng(0), days=20)[0].assign(y_pred=0.0))
    scores = all_metrics(rows)["overall"]
    assert (scores["r2"], scores["mcc"], scores["brier"]) == (0, 0, 0.25) and pd.isna(scores["ic"])


@pytest.mark.parametrize(("tries", "sentence"), [(2, "stands for ridge"), (10**15, "stands for no model")])
def test_many_tries_can_undo_a_finding(tries, sentence):
    assert sentence in words(*forecast_pair(np.random.default_rng(0), skill=0.3), tries)


def test_a_gap_result_is_also_given_without_the_days_of_move_reports():
    candidate, control = forecast_pair(np.random.default_rng(0))
    reported = candidate.index % 7 == 0
    candidate, control = candidate.assign(y_pred=candidate["y_true"] * reported), control.assign(y_pred=0.0)
    moves = candidate[["date", "ticker"]].assign(count=reported.astype(int))
    with_them, without = words(candidate, control, moves=moves, target="gap").split(
        "2,142 forecasts that followed none"
    )
    assert "helps" in with_them and "ridge +0.00% +0.00% to +0.00% - inconclusive" in without
    assert "followed none" not in words(candidate, control, moves=moves, decision="open", target="open_to_close")
