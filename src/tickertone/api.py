"""Functions for notebooks. Bad input raises `tickertone.errors.InputError`."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.evaluation.comparison import compare_files
from tickertone.models import BASELINES
from tickertone.params import CONTROL
from tickertone.report.run import Run
from tickertone.text.scorers import scorer_by_name
from tickertone.text.scoring import score_raw

__all__ = ["compare", "load_predictions", "score_texts"]


def load_predictions(
    model: str, variant: str | None = None, *, study: str | Path = ".", revision: str | None = None
) -> pd.DataFrame:
    """A model's out-of-sample forecasts in a study's last run, or in the experiment, tag or commit `revision`.

    `variant` is by default the run's own; `no_sentiment` gives its control.
    """
    run = Run(Path(study).expanduser(), revision)
    if model not in (models := [*run.models, *BASELINES]):
        raise InputError(f"This run has no model {model!r}. Choose from {', '.join(models)}.")
    variants = [CONTROL] if model in BASELINES else run.variants
    if variant not in (None, *variants):
        raise InputError(f"This run has no variant {variant!r} of {model}. Choose from {', '.join(variants)}.")
    return tables.read_table(run.file(run.paths.predictions(model, variant or variants[0])))


def score_texts(texts: Iterable[str | None], model: str | Path, *, revision: str | None = None) -> pd.Series:
    """A score from -1 to 1 for each text, or NaN if it has no words. A Series keeps its index.

    `model` is a Hugging Face classifier's id or folder, or a study's `data/scorers/<dataset>`. In a study's root it may
    also be `finetuned`, `accurate` or `svm`.
    """
    column = texts if isinstance(texts, pd.Series) else pd.Series([texts] if isinstance(texts, str) else list(texts))
    return score_raw(column.astype("str").fillna(""), scorer_by_name(str(model), revision))


def compare(candidate: pd.DataFrame | str | Path, control: pd.DataFrame | str | Path) -> dict[str, Any]:
    """What `tickertone compare --json` prints, for two tables or files with `ticker`, `date`, `y_true` and `y_pred`."""
    with TemporaryDirectory() as scratch:
        return compare_files(
            _as_file(candidate, Path(scratch, "candidate")), _as_file(control, Path(scratch, "control"))
        )


def _as_file(forecasts: pd.DataFrame | str | Path, stem: Path) -> Path:
    """Tables then meet the same checks as files."""
    if not isinstance(forecasts, pd.DataFrame):
        if not (file := Path(forecasts).expanduser()).is_file():
            raise InputError(f"There is no file {file}.")
        return file
    in_index = [name for name in forecasts.index.names if name and name not in forecasts]
    table = forecasts.reset_index(in_index).rename(columns=str)
    as_text = dict.fromkeys(table.columns[table.dtypes == "object"], "str")  # Parquet refuses mixed types
    table.astype(as_text).to_parquet(file := stem.with_suffix(".parquet"), index=False)
    return file
