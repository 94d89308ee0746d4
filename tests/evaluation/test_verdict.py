import numpy as np
import pytest

from tests.evaluation.panels import forecast_pair
from tickertone.evaluation.verdict import Gain, measure_gain, verdicts
from tickertone.params import Evaluate

QUICK = Evaluate(resamples=200, seed=0)


def judge(candidate, control):
    return verdicts({"model": measure_gain(candidate, control, "squared_error", QUICK)})["model"]


@pytest.mark.parametrize(("days", "tickers"), [(60, 30), (250, 10)])
def test_helps_is_rare_when_nothing_helps(days, tickers):
    rng = np.random.default_rng(0)
    assert np.mean([judge(*forecast_pair(rng, days, tickers))["verdict"] == "helps" for _ in range(600)]) <= 0.05


def test_a_detectable_gain_is_found_about_four_times_in_five():
    rng = np.random.default_rng(0)
    results = [judge(*forecast_pair(rng, skill=0.045)) for _ in range(200)]
    gain, detectable = (np.mean([result[key] for result in results]) for key in ("gain", "detectable"))
    assert gain == pytest.approx(detectable, rel=0.15)
    assert 0.7 < np.mean([result["verdict"] == "helps" for result in results]) < 0.9


def test_what_is_detectable_does_not_fall_when_both_forecasts_are_near_zero():
    rng = np.random.default_rng(0)

    timid = [judge(*forecast_pair(rng, noise=0.001)) for _ in range(30)]
    bold = [judge(*forecast_pair(rng, noise=0.01)) for _ in range(30)]
    assert np.mean([test["detectable"] for test in timid]) == pytest.approx(
        np.mean([test["detectable"] for test in bold]), rel=0.2
    )
    assert min(test["detectable"] for test in timid) > 0.01


def test_gain_is_the_share_of_loss_removed():
    candidate, control = forecast_pair(np.random.default_rng(0))
    candidate, control = candidate.assign(y_pred=candidate["y_true"] / 2), control.assign(y_pred=0.0)
    assert (judge(candidate, control)["gain"], judge(candidate, control)["verdict"]) == (pytest.approx(0.75), "helps")
    assert (judge(control, candidate)["gain"], judge(control, candidate)["verdict"]) == (pytest.approx(-3), "hurts")
    assert (judge(control, control)["p_value"], judge(control, control)["verdict"]) == (1, "inconclusive")


def test_there_is_no_verdict_under_sixty_days():
    assert judge(*forecast_pair(np.random.default_rng(0), days=59, skill=0.5))["verdict"] is None
    assert judge(*forecast_pair(np.random.default_rng(0), days=60, skill=0.5))["verdict"] == "helps"


def test_a_gain_within_the_spread_of_seeds_does_not_count():
    candidate, control = forecast_pair(np.random.default_rng(0), skill=0.2)
    unsteady = candidate.assign(
        y_pred_seed0=candidate["y_true"], y_pred_seed1=2 * candidate["y_pred"] - candidate["y_true"]
    )
    assert (judge(candidate, control)["verdict"], judge(unsteady, control)["verdict"]) == ("helps", "inconclusive")


def test_trying_more_models_raises_the_bar():
    borderline, nothing = (Gain(gain, 0.01, 50, 0.0, 300, 3000, 0.03) for gain in (0.022, 0.0))
    alone, among_three = verdicts({"a": borderline})["a"], verdicts({"a": borderline, "b": nothing, "c": nothing})["a"]
    assert (alone["verdict"], among_three["verdict"]) == ("helps", "inconclusive")
    assert among_three["p_corrected"] == pytest.approx(3 * alone["p_value"])
    assert among_three["detectable"] > alone["detectable"]
