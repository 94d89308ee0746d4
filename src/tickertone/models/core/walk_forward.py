"""Training and forecasting fold by fold. Every model goes through this loop, and sees only what it is handed."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.features.folds import FINAL, Fold, sample_rows, study_folds, with_history
from tickertone.features.windows import TweetGraph
from tickertone.graphs.files import read_edges
from tickertone.models.core import fits
from tickertone.models.core.calibration import calibrate, error_sizes
from tickertone.models.core.interface import Model
from tickertone.models.core.jobs import Fitted, Job, Material, run_job
from tickertone.models.core.shrinkage import shrink, shrinkage
from tickertone.paths import Paths
from tickertone.progress import progress_bar, say
from tickertone.workers import spread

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
        folds = study_folds(samples, exchange, self.model.sizes)
        tested: list[pd.DataFrame] = []
        realised: list[pd.DataFrame] = []
        for name, forecasts in self._train(self._plan(folds, samples)).items():
            fold, number = folds[name], list(folds).index(name)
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

    def _plan(self, folds: dict[str, Fold], samples: pd.DataFrame) -> dict[tuple[str, str], Job]:
        """By fold and group of tickers."""
        jobs: dict[tuple[str, str], Job] = {}
        for number, (name, fold) in enumerate(folds.items()):
            train, validation, test = parts = self._eligible_parts(fold, samples[["ticker", "date", "label_end"]])
            if name != FINAL:
                for ticker in sorted(set(self.universe) - set(test["ticker"])):
                    self.left_out[ticker].append(number)
            if validation.empty or (test.empty if name != FINAL else not jobs):
                continue
            self.tickers[name] = sorted(train["ticker"].unique())
            for group, tickers in fits.groups(self.model, self.tickers[name]).items():
                edges = read_edges(self.graph_file(name), tickers) if self.model.on_graph else None
                jobs[name, group] = Job(fold, tuple(part.index[part["ticker"].isin(tickers)] for part in parts), edges)
        return jobs

    def _eligible_parts(self, fold: Fold, samples: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
        parts = fold.split(samples)
        eligible = with_history(parts[0], self.model.sizes.min_history)
        if not self.model.pooled:
            eligible &= set(parts[1]["ticker"])
        return tuple(part[part["ticker"].isin(eligible)] for part in parts)

    def _train(self, jobs: dict[tuple[str, str], Job]) -> dict[str, pd.DataFrame]:
        """Save the fits, and give each fold's forecasts for its validation and test rows."""
        model, forecasts, places = self.model, defaultdict(list), iter(jobs)
        threads = joblib.cpu_count() if model.thread_safe else 1
        with (
            closing(
                spread(run_job, Material(model, self.table, self.tweets), jobs.values(), threads, model.uses_gpu)
            ) as done,
            progress_bar("Training", total=len(jobs) * len(fits.seeds(model)), unit="fit") as bar,
        ):
            for fitted in done:
                if fitted is None:
                    bar.update()
                    continue
                name, group = next(places)
                self._keep(fitted, self.folder / name / group)
                forecasts[name].append(fitted.forecasts)
        return {name: pd.concat(parts, ignore_index=True) for name, parts in forecasts.items()}

    def _keep(self, fitted: Fitted, folder: Path) -> None:
        if not np.isfinite(fitted.forecasts["y_pred"]).all():
            raise InputError(f"Training diverged in {folder.parent}. Lower the model's learning rate.")
        for file, content in fitted.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        for figures in fitted.explanations:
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
