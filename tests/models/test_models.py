import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.stages import run_stage
from tests.studies import PROJECT, set_params
from tickertone import tables
from tickertone.errors import InputError
from tickertone.features.windows import Examples, Windows
from tickertone.models import BASELINES, MODELS, create_model, model_class
from tickertone.models.core.calibration import calibrate, error_sizes
from tickertone.params import load_params
from tickertone.paths import Paths

PATHS = Paths("demo")


def examples(count, seed):
    """The target is the last day's second input, plus noise."""
    rng = np.random.default_rng(seed)
    values, ends = rng.standard_normal((count + 3, 2)).astype(np.float32), np.arange(3, count + 3)
    return Examples(Windows(("last_y", "text_tone"), values, ends, 4), values[ends, 1] + rng.normal(0, 0.3, count))


def train(model, changes=None):
    set_params(Path("params.yaml"), changes or {})
    run_stage("train", model, "sentiment")
    return tables.read_table(PATHS.predictions(model, "sentiment"))


@pytest.mark.parametrize(
    "name",
    [name for name in (*BASELINES, *MODELS) if not (model_class(name).on_graph or model_class(name).reads_texts)],
)
def test_a_model_learns_forgets_between_fits_and_reloads(tiny, tmp_path, name):
    model, test = create_model(name, load_params()), examples(200, 2)
    curve = model.fit(examples(3000, 0), examples(200, 1), seed=0)
    first = model.predict(test.windows)
    assert np.isfinite(curve["validation_loss"]).all()
    assert name in BASELINES or np.mean((first - test.y) ** 2) < 0.4

    model.save(tmp_path)
    model.fit(examples(3000, 0), examples(200, 1), seed=1)
    assert np.array_equal(first, model.predict(test.windows)) != model.seeded
    model.fit(examples(3000, 0), examples(200, 1), seed=0)
    assert np.array_equal(first, model.predict(test.windows))

    loaded = create_model(name, load_params())
    loaded.load(tmp_path)
    assert np.array_equal(first, loaded.predict(test.windows))


def test_seeds_trained_at_once_give_the_fits_they_give_alone(tiny):
    model, data, seeds = create_model("gru", load_params()), (examples(3000, 0), examples(200, 1)), range(3)
    together = [model.predict(data[1].windows) for _ in model.fit_seeds(*data, seeds)]
    for seed in seeds:
        model.fit(*data, seed)
        assert np.array_equal(together[seed], model.predict(data[1].windows))


@pytest.mark.parametrize(("name", "weights"), [("lstm", 73_501), ("gru", 55_901)])
def test_the_networks_have_the_papers_layers(name, weights):
    params = load_params(PROJECT / "params.yaml")
    params.train[name]["sizes"] = "paper"
    network = create_model(name, params).build(inputs=4)
    assert [type(layer).__name__ for layer in network.layers] == [name.upper(), "Dropout"] * 2 + ["Dense"] * 2
    assert (network.input_shape, network.count_params()) == ((None, 60, 4), weights)


def test_arima_recovers_an_autoregression(tiny):
    rng, series = np.random.default_rng(0), np.zeros(3001)
    for day in range(1, len(series)):
        series[day] = 0.5 * series[day - 1] + rng.standard_normal()
    ends = np.arange(3, 3000)
    history = Examples(Windows(("last_y",), series[:-1, None], ends, 4), series[ends + 1])
    model = create_model("arima", load_params())
    model.fit(history, history, seed=0)
    assert model.arrays["lag_weights"] == pytest.approx([0.5, 0, 0], abs=0.05)


def test_forecasts_are_complete_consistent_and_repeatable(tiny):
    predictions = train("boosted")
    assert not predictions.isna().any(axis=None)
    assert np.allclose(predictions["y_pred"], predictions[["y_pred_seed0", "y_pred_seed1"]].mean(axis=1), 0, 1e-15)
    assert ((predictions["p_up"] > 0.5) == (predictions["y_pred"] > 0)).all()
    assert 0.7 < predictions["y_true"].between(predictions["low"], predictions["high"]).mean() < 0.9
    folder = PATHS.model("boosted", "sentiment")
    assert {path.suffix for path in folder.rglob("*.*")} == {".json", ".csv", ".parquet", ".skops"}
    shutil.rmtree(folder)
    pd.testing.assert_frame_equal(predictions, train("boosted"), check_exact=True)


def test_the_papers_form_forecasts_each_ticker_on_its_own_scale(tiny):
    predictions = train("lstm", {"train.lstm.form": "levels", "train.lstm.pooled": False})
    assert predictions["y_pred"].abs().max() < 1
    fits = {path.name for path in (PATHS.model("lstm", "sentiment") / "fold0").iterdir()}
    assert fits - {"errors.parquet"} == set(predictions["ticker"])
    assert train("ridge", {"train.ridge.form": "levels"})["y_pred"].abs().median() < 0.03


def test_a_ticker_with_too_little_history_is_left_out_by_name(tiny, capsys):
    table = tables.read_table(PATHS.features("sentiment"))
    late = table[(table["ticker"] != "SIMAW") | (table["date"] >= "2023-06-15")].reset_index(drop=True)
    late["streak"] = late.groupby("ticker").cumcount() + 1
    tables.write_table(late, PATHS.features("sentiment"), **table.attrs)
    predictions = train("ridge")
    assert "Left out SIMAW in fold 0" in capsys.readouterr().err
    assert set(predictions.query("ticker == 'SIMAW'")["fold"]) == {1}


def test_no_history_at_all_says_what_is_needed(tiny):
    with pytest.raises(InputError, match="A fold needs 500 training and 25 validation days"):
        train("ridge", {"datasets.demo.sizes.min_history": 500})


def test_probabilities_and_intervals_match_normal_errors():
    realised = pd.DataFrame({"y": np.random.default_rng(0).normal(0, 0.02, 50_000), "y_pred": 0.0, "scale": 0.01})
    forecasts = pd.DataFrame({"y_pred": [0.0, 0.04, -0.04], "scale": 0.02, "horizon": 1})
    calibrated = calibrate(forecasts, error_sizes(realised.assign(horizon=1)))
    assert calibrated["p_up"].tolist() == pytest.approx([0.5, 0.841, 0.159], abs=0.005)
    assert calibrated["high"][0] == pytest.approx(1.2816 * 0.04, rel=0.02)
