"""Training and forecasting fold by fold. Every model goes through this loop, and sees only what it is handed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.features.folds import Fold, walk_forward_folds
from tickertone.features.forms import FORMS
from tickertone.features.sentiment import TEXT
from tickertone.features.windows import Examples, Windows
from tickertone.models.core.calibration import calibrate
from tickertone.models.core.interface import Model
from tickertone.progress import progress_bar, say

SEED = "y_pred_seed"  # prefix of the columns that hold each seed's forecast


def train_model(model: Model, features_file: Path, model_folder: Path, predictions_file: Path) -> None:
    """Save each fit with its scaler and loss curve, and write the out-of-sample forecasts."""
    table = tables.read_table(features_file)
    study = {key: value for key, value in table.attrs.items() if key != "format"}
    table.attrs = {}  # pandas would copy them at every step
    trainer = _Trainer(model, table, model_folder)
    predictions, left_out = trainer.walk_forward(study["exchange"])
    for ticker, folds in left_out.items():
        say(f"Left out {ticker} in fold {', '.join(map(str, folds))}: too little history (sizes.min_history).")
    tables.write_table(predictions, predictions_file, **study, left_out=left_out)
    settings = {"settings": model.settings.model_dump(), "sizes": model.sizes.model_dump(mode="json")}
    tables.write_manifest({**study, **settings, "inputs": trainer.columns, "left_out": left_out}, model_folder)


@dataclass
class _Trainer:
    model: Model
    table: pd.DataFrame
    folder: Path

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.model.price_inputs, *(column for column in self.table if column.startswith(TEXT)))

    @property
    def seeds(self) -> range:
        return range(self.model.sizes.seeds if self.model.seeded else 1)

    def walk_forward(self, exchange: str) -> tuple[pd.DataFrame, dict[str, list[int]]]:
        """The forecasts, and for each ticker with too little history the folds that it missed."""
        sizes = self.model.sizes
        samples = self.table[(self.table["streak"] >= sizes.lookback) & self.table["y"].notna()]
        folds = self._folds(samples, exchange)
        tested, realised, left_out = [], [], defaultdict(list)
        for number, fold in enumerate(folds):
            parts = fold.split(samples)
            eligible = self._eligible(*parts[:2])
            for ticker in sorted(set(self.table["ticker"]) - eligible):
                left_out[ticker].append(number)
            parts = tuple(part[part["ticker"].isin(eligible)] for part in parts)
            if parts[1].empty or parts[2].empty:
                continue
            validation, test = self._fit_fold(number, len(folds), *parts)
            realised = realised or [validation]  # the first fold has no earlier test errors
            past = pd.concat(realised)
            calibrated = calibrate(test, past[past["label_end"] < fold.test_start])
            tested.append(test.combine_first(calibrated).assign(fold=number, horizon=1))
            realised.append(test)
        if not tested:
            raise self._too_little_history(samples)

        seeds = [f"{SEED}{seed}" for seed in self.seeds] if len(self.seeds) > 1 else []
        columns = ["ticker", "date", "horizon", "y_true", "y_pred", "p_up", "low", "high", "fold", "end_price", *seeds]
        predictions = pd.concat(tested).rename(columns={"y": "y_true"})[columns]
        return predictions.sort_values(["date", "ticker"], ignore_index=True), dict(left_out)

    def _folds(self, samples: pd.DataFrame, exchange: str) -> list[Fold]:
        if samples.empty:
            raise self._too_little_history(samples)
        first, last = min(samples["date"].min(), pd.Timestamp(self.model.sizes.first_test)), samples["date"].max()
        return walk_forward_folds(TradingCalendar(exchange, first, last).days, self.model.sizes, last)

    def _eligible(self, train: pd.DataFrame, validation: pd.DataFrame) -> set[str]:
        history = train["ticker"].value_counts()
        eligible = set(history.index[history >= self.model.sizes.min_history])
        return eligible if self.model.pooled else eligible & set(validation["ticker"])

    def _fit_fold(self, number: int, count: int, *parts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The validation and the test rows, with their forecasts."""
        groups = {"pooled": parts}
        if not self.model.pooled:
            groups = {
                name: tuple(part[part["ticker"] == name] for part in parts) for name in parts[0]["ticker"].unique()
            }
        forecasts = []
        with progress_bar(f"Fold {number + 1} of {count}", total=len(groups) * len(self.seeds), unit="fit") as bar:
            for name, (train, validation, test) in groups.items():
                folder = self.folder / f"fold{number}" / quote(name, safe="")
                forecasts.append(self._fit_group(train, validation, test, folder, bar.update))
        rows = pd.concat(forecasts)
        return rows.loc[parts[1].index], rows.loc[parts[2].index]

    def _fit_group(
        self,
        train: pd.DataFrame,
        validation: pd.DataFrame,
        test: pd.DataFrame,
        folder: Path,
        tick: Callable[[], object],
    ) -> pd.DataFrame:
        form = FORMS[self.model.form](train, self.columns)
        own_rows = self.table[self.table["ticker"].isin(train["ticker"].unique())]
        values = form.inputs(own_rows)

        def windows(rows: pd.DataFrame) -> Windows:
            return Windows(self.columns, values, own_rows.index.get_indexer(rows.index), self.model.sizes.lookback)

        rows, chances = pd.concat([validation, test]), []
        for seed in self.seeds:
            curve = self.model.fit(*(Examples(windows(part), form.targets(part)) for part in (train, validation)), seed)
            (folder / f"seed{seed}").mkdir(parents=True, exist_ok=True)
            self.model.save(folder / f"seed{seed}")
            curve.to_csv(folder / f"seed{seed}" / "curve.csv", index=False)
            rows[f"{SEED}{seed}"] = form.log_returns(self.model.predict(windows(rows)), rows)
            chances.append(self.model.rise_probability(windows(rows)))
            tick()
        tables.write_table(form.statistics().reset_index(), folder / "scaler.parquet")
        rows["y_pred"] = rows.filter(like=SEED).mean(axis=1, skipna=False)
        if not np.isfinite(rows["y_pred"]).all():
            raise InputError(f"Training diverged in {folder}. Lower the model's learning rate.")
        return rows if chances[0] is None else rows.assign(p_up=np.mean(np.array(chances), axis=0))

    def _too_little_history(self, samples: pd.DataFrame) -> InputError:
        sizes = self.model.sizes
        span = f"{samples['date'].min().date()} to {samples['date'].max().date()}" if len(samples) else "no day"
        return InputError(
            f"No ticker has enough history to test. After warm-up and a lookback of {sizes.lookback} days, prices and "
            f"text cover {span}. A fold needs {sizes.min_history} training and {sizes.validation_days} validation days "
            f"before its test days, which start on {sizes.first_test}. Add data, or change the dataset's `sizes`."
        )
