"""Training and forecasting fold by fold. Every model goes through this loop, and sees only what it is handed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.features.folds import FINAL, Fold, sample_rows, study_folds, with_history
from tickertone.features.forms import FORMS
from tickertone.features.windows import TweetGraph
from tickertone.graphs.files import read_edges
from tickertone.models.core import fits
from tickertone.models.core.calibration import calibrate, error_sizes
from tickertone.models.core.importance import permutation_importance
from tickertone.models.core.interface import Model
from tickertone.models.core.shrinkage import shrink, shrinkage
from tickertone.paths import Paths
from tickertone.progress import progress_bar, say

ERRORS = "errors.parquet"
_COLUMNS = ["ticker", "date", "horizon", "y_true", "y_pred", "p_up", "low", "high", "fold", "end_price"]


def train_model(model: Model, paths: Paths, name: str, variant: str) -> None:
    """Save a fit for each fold and a final one, and write the folds' out-of-sample forecasts."""
    table, tweets = fits.read_inputs(model, paths, variant)
    study = {key: value for key, value in table.attrs.items() if key != "format"}
    table.attrs = {}  # pandas would copy them at every step
    trainer = _Trainer(
        model, table, tweets, paths.model(name, variant), partial(paths.graph, variant), study["universe"]
    )
    predictions = trainer.walk_forward(study["exchange"])

    for ticker, folds in trainer.left_out.items():
        say(f"Left out {ticker} in fold {', '.join(map(str, folds))}: too few days with prices and text.")
    explanations = {kind: pd.DataFrame(figures).mean().to_dict() for kind, figures in trainer.explanations.items()}
    notes = {"left_out": trainer.left_out, "explanations": explanations, "shrinkage": trainer.shrinkage}
    tables.write_table(predictions, paths.predictions(name, variant), **study, **notes)
    saved = {
        "model": name,
        "settings": model.settings.model_dump(),
        "sizes": model.sizes.model_dump(mode="json"),
        "inputs": fits.input_columns(model, table),
        "tickers": trainer.tickers,
        "last_closes": _last_closes(table) if model.form == "levels" else {},
        "trained_to": f"{table['label_end'][table['y'].notna()].max():%Y-%m-%d}",
    }
    tables.write_manifest({**study, **saved, "left_out": trainer.left_out}, trainer.folder)


def _last_closes(table: pd.DataFrame) -> dict[str, tuple[str, float]]:
    """By these, a saved model can tell that a split has restated the price levels that it learnt."""
    return {row.ticker: (f"{row.date:%Y-%m-%d}", row.close) for row in table.groupby("ticker").tail(1).itertuples()}


@dataclass
class _Trainer:
    model: Model
    table: pd.DataFrame
    tweets: TweetGraph | None
    folder: Path
    graph_file: Callable[[str], Path]  # by fold
    universe: list[str]
    tickers: dict[str, list[str]] = field(default_factory=dict)  # by fold
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # the folds each ticker missed
    shrinkage: dict[str, dict[str, float]] = field(default_factory=dict)  # by fold and horizon
    explanations: dict[str, list[dict[str, float]]] = field(default_factory=lambda: defaultdict(list))

    def walk_forward(self, exchange: str) -> pd.DataFrame:
        samples = sample_rows(self.table, self.model.sizes.lookback)
        tested: list[pd.DataFrame] = []
        realised: list[pd.DataFrame] = []
        for number, (name, fold) in enumerate(study_folds(samples, exchange, self.model.sizes).items()):
            train, validation, test = self._eligible_parts(fold, samples)
            if name != FINAL:
                for ticker in sorted(set(self.universe) - set(test["ticker"])):
                    self.left_out[ticker].append(number)
            if validation.empty or (test.empty if name != FINAL else not tested):
                continue
            self.tickers[name] = sorted(train["ticker"].unique())
            forecasts = self._fit_fold(name, fold, train, validation, test)
            in_test = forecasts["date"] >= fold.test_start
            realised = realised or [forecasts[~in_test]]  # the first fold has no earlier test errors
            past = pd.concat(realised)
            past = past[past["label_end"] < fold.test_start]
            shares = self.shrinkage[name] = shrinkage(past) if self.model.shrunk else {}
            errors = error_sizes(shrink(past, shares))
            tables.write_table(errors, self.folder / name / ERRORS, shrinkage=shares)
            if name != FINAL:
                tested.append(calibrate(shrink(forecasts[in_test], shares), errors).assign(fold=number))
                realised.append(forecasts[in_test])
        if not tested:
            raise self._too_little_history(samples)

        predictions = pd.concat(tested).dropna(subset="y").rename(columns={"y": "y_true"})
        columns = [*_COLUMNS, *predictions.filter(like=fits.SEED)]
        return predictions[columns].sort_values(["date", "ticker", "horizon"], ignore_index=True)

    def _eligible_parts(self, fold: Fold, samples: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
        parts = fold.split(samples)
        eligible = with_history(parts[0], self.model.sizes.min_history)
        if not self.model.pooled:
            eligible &= set(parts[1]["ticker"])
        return tuple(part[part["ticker"].isin(eligible)] for part in parts)

    def _fit_fold(self, name: str, fold: Fold, *parts: pd.DataFrame) -> pd.DataFrame:
        """The forecasts for the validation and the test rows."""
        groups, seeds, forecasts = fits.groups(self.model, self.tickers[name]), fits.seeds(self.model), []
        with progress_bar(f"Training {name}", total=len(groups) * len(seeds), unit="fit") as bar:
            for group, tickers in groups.items():
                train, validation, test = (part[part["ticker"].isin(tickers)] for part in parts)
                form = FORMS[self.model.form].fit(train, fits.input_columns(self.model, self.table))
                tables.write_table(form.statistics(), self.folder / name / group / fits.SCALER)
                edges = read_edges(self.graph_file(name), tickers) if self.model.on_graph else None
                fit = fits.Fit(self.model, form, self.table, edges, self.tweets)
                examples = fit.examples(train, fold.validation_start), fit.examples(validation, fold.test_start)
                by_seed = []
                for seed, curve in zip(seeds, self.model.fit_seeds(*examples, seeds), strict=True):
                    self._save(curve, self.folder / name / group / f"seed{seed}")
                    by_seed.append(pd.concat(fit.forecast(rows) for rows in (validation, test) if not rows.empty))
                    if self.model.on_graph and not test.empty:
                        self._explain(fit, test, seed)
                    bar.update()
                forecasts.append(fits.mean_over_seeds([table.reset_index(drop=True) for table in by_seed]))
        table = pd.concat(forecasts, ignore_index=True)
        if not np.isfinite(table["y_pred"]).all():
            raise InputError(f"Training diverged in {self.folder / name}. Lower the model's learning rate.")
        return table

    def _save(self, curve: pd.DataFrame, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.model.save(folder)
        curve.to_csv(folder / "curve.csv", index=False)

    def _explain(self, fit: fits.Fit, test: pd.DataFrame, seed: int) -> None:
        figures = {"importance": permutation_importance(fit, test, seed), **self.model.explain(fit.windows(test))}
        for kind, values in figures.items():
            self.explanations[kind].append(values)

    def _too_little_history(self, samples: pd.DataFrame) -> InputError:
        sizes = self.model.sizes
        span = f"{samples['date'].min().date()} to {samples['date'].max().date()}" if len(samples) else "no day"
        return InputError(
            f"No ticker has enough history to test. After warm-up and a lookback of {sizes.lookback} days, prices and "
            f"text cover {span}. A fold needs {sizes.min_history} training and {sizes.validation_days} validation days "
            f"before its test days, which start on {sizes.first_test}. Add data, or change the dataset's `sizes`."
        )
