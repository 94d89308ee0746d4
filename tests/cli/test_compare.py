import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tests.evaluation.panels import forecast_pair
from tickertone.cli import main

CANDIDATE, CONTROL = forecast_pair(np.random.default_rng(0), days=80, tickers=3, skill=0.4)


@pytest.fixture
def compare(tmp_path):
    def run(candidate, *options, **csv_options):
        candidate.to_csv(tmp_path / "candidate.csv", index=False, **csv_options)
        CONTROL.to_parquet(tmp_path / "control.parquet")
        files = [str(tmp_path / name) for name in ("candidate.csv", "control.parquet")]
        return CliRunner().invoke(main, ["compare", *files, *options], catch_exceptions=False)

    return run


def test_the_verdict_in_json_and_in_words(compare):
    result = json.loads(compare(CANDIDATE, "--json").stdout)
    errors = [((table["y_pred"] - table["y_true"]) ** 2).mean() for table in (CANDIDATE, CONTROL)]
    assert (result["verdict"], result["gain"]) == ("helps", pytest.approx(1 - errors[0] / errors[1]))
    assert 0 < result["low"] < result["gain"] < result["high"] and result["p_value"] < 0.05 and result["detectable"] > 0
    assert compare(CANDIDATE).stdout.startswith("helps: gain +")


def test_order_spelling_and_longer_horizons_change_nothing(compare):
    untidy = pd.concat([CANDIDATE.assign(horizon=1), CANDIDATE.assign(horizon=2, y_pred=1.0)])[::-1]
    result = compare(untidy.rename(columns=str.upper), "--json", sep=";", decimal=",", date_format="%d.%m.%Y")
    assert result.stdout == compare(CANDIDATE, "--json").stdout


def test_rows_in_one_file_only_are_counted(compare):
    assert "6 only in the control" in compare(CANDIDATE[6:]).stderr


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        (CANDIDATE.drop(columns="y_pred"), "has no column y_pred"),
        (pd.concat([CANDIDATE, CANDIDATE[:1]]), "row 242: 'T0' already has a forecast"),
        (CANDIDATE.assign(y_pred=CANDIDATE["y_pred"].mask(CANDIDATE.index == 3)), "row 5: '' is not a usable y_pred"),
        (CANDIDATE.assign(y_true=-CANDIDATE["y_true"]), "y_true differs"),
        (CANDIDATE.assign(ticker="X" + CANDIDATE["ticker"]), "share no ticker and date"),
        (CANDIDATE.assign(y_true=100.0), "as prices are"),
    ],
)
def test_bad_files_are_named(compare, candidate, message):
    result = compare(candidate)
    assert result.exit_code == 1 and message in result.stderr
