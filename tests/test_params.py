from pathlib import Path

import pytest

from tests.stages import run_stage
from tests.studies import set_params
from tickertone.errors import InputError
from tickertone.params import load_params


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"varient": "sentiment"}, "varient: unknown param; did you mean variant"),
        ({"decision": "noon"}, "decision: Input should be 'close' or 'open', not 'noon'"),
        ({"excess": "yes"}, "excess: Input should be a valid boolean"),
        ({"datasets.demo.tickers": ["NA", True]}, "tickers.1: True must be text. Put it in quotes"),
        ({"models": "ridge"}, "models: Input should be a valid list"),
        ({"models": ["ridge", "ridge"]}, "names a model twice"),
        ({"models": ["lasso"]}, "no model 'lasso'. Choose from ridge"),
        ({"datasets.demo.signal": 2}, r"datasets.demo.signal: .* less than or equal to 0.95"),
        ({"datasets.demo.signl": 0}, "did you mean signal"),
        ({"datasets.demo.sizes.epochs": 1.5}, "sizes.epochs: Input should be a valid integer"),
        ({"datasets.demo.sizes.first_test": "2030-01-01"}, "must lie between start"),
        ({"datasets.demo.exchange": "MOON"}, "Unknown exchange 'MOON'"),
        ({"datasets.demo.source": "ftp"}, "Choose from simulated"),
        ({"topics.keywords": {"=1+1": ["x"]}}, "must start with a letter or a digit"),
        ({"train.ridge.alpha": 1}, "train.ridge.alpha: unknown param"),
        ({"train.ridge.form": "levels", "excess": True}, "Set train.ridge.form=returns"),
        ({"train.ridge.form": "levels", "target": "open_to_close"}, "Set train.ridge.form=returns"),
        ({"datasets.demo.tickers": ["SIMAW"], "excess": True}, "two tickers or more"),
    ],
    ids=str,
)
def test_bad_params_are_named(tiny, changes, message):
    set_params(Path("params.yaml"), changes)
    with pytest.raises(InputError, match=message):
        run_stage("check")


def test_values_as_dvc_rewrites_them_keep_their_type(tiny):
    file = Path("params.yaml")
    file.write_text(file.read_text().replace("tickers:", "tickers: [ON, NA, NO] #", 1).replace("0.00015", "1e-05"))
    assert load_params().data.tickers == ["ON", "NA", "NO"]
    assert load_params().fit_scorer.finetuned.learning_rate == 0.00001


def test_a_missing_or_broken_file_is_named(tmp_path):
    with pytest.raises(InputError, match="root of a tickertone study"):
        load_params(tmp_path / "params.yaml")
    (tmp_path / "params.yaml").write_text("models: [ridge")
    with pytest.raises(InputError, match="not valid YAML"):
        load_params(tmp_path / "params.yaml")
