"""Forecasting from a trained model's folder, which holds all it needs: settings, scalers, weights, graph and errors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.features.folds import FINAL
from tickertone.features.forms import FORMS
from tickertone.features.windows import TweetGraph
from tickertone.models import model_class
from tickertone.models.core import fits
from tickertone.models.core.calibration import calibrate
from tickertone.models.core.shrinkage import shrink
from tickertone.models.core.walk_forward import ERRORS
from tickertone.params import Sizes
from tickertone.paths import Paths
from tickertone.progress import say

_MUST_MATCH = ("data", "exchange", "decision", "target", "excess", "text", "controls", "topics", "tweet_graph")
_RESTATED = 0.1  # more than dividends move an adjusted close between two trainings
_RETRAIN = "Undo the change, or run `dvc repro` to train it again."


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self._folder, self.manifest = folder, tables.read_manifest(folder)
        kind = model_class(self.manifest["model"])
        self._model = kind(kind.Settings(**self.manifest["settings"]), Sizes(**self.manifest["sizes"]))

    def input_file(self, paths: Paths, variant: str) -> Path:
        return fits.input_file(self._model, paths, variant)

    def read_inputs(self, paths: Paths, variant: str) -> tuple[pd.DataFrame, TweetGraph | None]:
        return fits.read_inputs(self._model, paths, variant)

    def forecast(self, table: pd.DataFrame, tweets: TweetGraph | None) -> pd.DataFrame:
        """The final model's forecasts from each ticker's last day that has a whole window."""
        latest = table[table["streak"] >= self._model.sizes.lookback].groupby("ticker").tail(1)
        known = latest[latest["ticker"].isin(self._tickers(FINAL))]
        if known.empty:
            raise InputError(
                f"The model in {self._folder} knows {', '.join(self._tickers(FINAL))}, and the data has "
                f"{self._model.sizes.lookback} unbroken days for none of them. {_RETRAIN}"
            )
        if others := sorted({*table["ticker"].unique(), *self._tickers(FINAL)} - set(known["ticker"])):
            say(f"{self.manifest['model']} has no forecast for {', '.join(others)}: new to it, or too little data.")
        return self.predict(table, tweets, known, FINAL)

    def predict(self, table: pd.DataFrame, tweets: TweetGraph | None, rows: pd.DataFrame, fold: str) -> pd.DataFrame:
        """One fold's forecasts for `rows` of `table`: log returns by ticker, date and horizon."""
        self._check(table)
        forecasts = []
        for group, tickers in fits.groups(self._model, self._tickers(fold)).items():
            if not (own_rows := rows[rows["ticker"].isin(tickers)]).empty:
                forecasts.append(self._forecast_group(table, tweets, own_rows, self._folder / fold / group))
        errors = tables.read_table(self._folder / fold / ERRORS)
        calibrated = calibrate(
            shrink(pd.concat(forecasts, ignore_index=True), errors.attrs.get("shrinkage", {})), errors
        )
        keys = ["ticker", "date", "horizon"]
        return calibrated[[*keys, "y_pred", "p_up", "low", "high"]].sort_values(keys, ignore_index=True)

    def _forecast_group(
        self, table: pd.DataFrame, tweets: TweetGraph | None, rows: pd.DataFrame, folder: Path
    ) -> pd.DataFrame:
        form = FORMS[self._model.form].from_statistics(tables.read_table(folder / fits.SCALER))
        fit, by_seed = fits.Fit(self._model, form, table, tweets=tweets), []
        for seed in fits.seeds(self._model):
            self._model.load(folder / f"seed{seed}")
            by_seed.append(fit.forecast(rows))
        return fits.mean_over_seeds(by_seed)

    def _tickers(self, fold: str) -> list[str]:
        if fold not in self.manifest["tickers"]:
            raise InputError(f"{self._folder} has no {fold} model: its validation days held no data.")
        return list(self.manifest["tickers"][fold])

    def _check(self, table: pd.DataFrame) -> None:
        ours, theirs = _flat(self.manifest), _flat(table.attrs)
        for key in ours | theirs:
            if (trained := ours.get(key)) != (given := theirs.get(key)):
                raise InputError(f"The model in {self._folder} has {key}={trained}, and the data {given}. {_RETRAIN}")
        if odd := sorted(
            set(self.manifest["inputs"]) ^ set(fits.input_columns(self._model, table)).intersection(table)
        ):
            raise InputError(f"The model in {self._folder} and the data differ in the inputs {odd}. {_RETRAIN}")
        for ticker, (date, close) in self.manifest["last_closes"].items():
            now = table["close"][(table["ticker"] == ticker) & (table["date"] == date)]
            if ((now / close - 1).abs() > _RESTATED).any():
                raise InputError(
                    f"The model in {self._folder} learnt price levels, and those of {ticker} have been restated since, "
                    "as by a split. Run `dvc repro` to train it again."
                )


def _flat(study: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that must match, with nested ones as `outer.inner`."""
    (flat,) = pd.json_normalize({key: study[key] for key in _MUST_MATCH if key in study}).to_dict("records")
    return {str(key): value for key, value in flat.items()}
