import re

import pandas as pd
import pytest
from click.testing import CliRunner

from tests.stages import run_stage, run_to_features
from tests.studies import set_params
from tickertone import tables
from tickertone.cli import main
from tickertone.paths import Paths

PATHS = Paths("demo")


def explain(*arguments):
    return CliRunner().invoke(main, ["explain", *arguments], color=True)


def test_it_shows_the_calls_the_curve_and_only_texts_known_in_time(with_texts):
    raw = tables.read_table(PATHS.raw / "texts.parquet")
    raw = raw[~raw["published_at"].between("2023-10-18 20:00Z", "2023-10-19 23:00Z")]
    added = pd.DataFrame({"text": ["$SIMAW in time \x1b]0;x\x07", "$SIMAW too late"]})
    added["published_at"] = pd.to_datetime(["2023-10-19 19:59Z", "2023-10-19 20:00Z"])
    tables.write_table(tables.conform(pd.concat([raw, added]), tables.TEXTS), PATHS.raw / "texts.parquet")
    run_to_features()
    run_stage("train", "mix_lstm", "sentiment")

    output = explain("mix_lstm", "--ticker", "simaw", "--date", "2023-10-19").output
    rows = tables.read_table(PATHS.predictions("mix_lstm", "sentiment")).query("ticker == 'SIMAW'")
    missed, called = map(int, re.search(r"rose +(\d+) +(\d+)", output).groups())
    assert (missed + called, called) == ((rows["y_true"] > 0).sum(), len(rows.query("y_true > 0 and p_up > 0.5")))
    assert "validation accuracy" in output and output.count("kept") == 1
    assert "in time" in output and "too late" not in output and "\x1b" not in output
    assert explain("mix_lstm").output.count("chance of a rise") == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lstm"], "not one of the study's models"),
        (["ridge", "--ticker", "X"], "Choose from SIMAW"),
        (["ridge", "--date", "2023-10-21"], "Choose a trading day from 2023-08-01"),
    ],
)
def test_bad_choices_are_named(tiny, arguments, message):
    run_stage("train", "ridge", "sentiment")
    result = explain(*arguments)
    assert result.exit_code == 1 and message in result.output


def test_a_ticker_with_its_own_model_gets_its_own_curve(tiny):
    set_params(tiny / "params.yaml", {"train.ridge.pooled": False})
    run_stage("train", "ridge", "sentiment")
    assert "fold1/SIMCB/seed0/curve.csv" in explain("ridge", "--ticker", "SIMCB").output
