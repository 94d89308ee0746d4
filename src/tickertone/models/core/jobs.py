"""One fold's training for one group of tickers. A job reads and writes no file of the study, so it runs anywhere."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.features.folds import Fold
from tickertone.features.forms import FORMS
from tickertone.features.windows import TweetGraph
from tickertone.models.core import fits
from tickertone.models.core.importance import permutation_importance
from tickertone.models.core.interface import Model


@dataclass(frozen=True)
class Material:
    """What all of a model's jobs share. The model is untrained."""

    model: Model
    table: pd.DataFrame
    tweets: TweetGraph | None


@dataclass(frozen=True)
class Job:
    fold: Fold
    parts: tuple[pd.Index, ...]  # the table's training, validation and test rows
    edges: Mapping[str, np.ndarray] | None


@dataclass(frozen=True)
class Fitted:
    forecasts: pd.DataFrame  # for the validation and the test rows
    files: dict[str, bytes]  # the scaler, and each seed's model and curve
    explanations: list[dict[str, dict[str, float]]]  # for each seed


def run_job(material: Material, job: Job) -> Iterator[Fitted | None]:
    """None after each seed, for a progress bar, and then the result."""
    model, table = copy(material.model), material.table
    train, validation, test = (table.loc[rows] for rows in job.parts)
    form = FORMS[model.form].fit(train, fits.input_columns(model, table))
    fit, seeds = fits.Fit(model, form, table, job.edges, material.tweets), fits.seeds(model)
    examples = fit.examples(train, job.fold.validation_start), fit.examples(validation, job.fold.test_start)
    by_seed, explanations = [], []
    with TemporaryDirectory() as scratch:
        tables.write_table(form.statistics(), Path(scratch, fits.SCALER))
        for seed, curve in zip(seeds, model.fit_seeds(*examples, seeds), strict=True):
            (folder := Path(scratch, f"seed{seed}")).mkdir()
            model.save(folder)
            curve.to_csv(folder / "curve.csv", index=False)
            forecasts = (fit.forecast(rows) for rows in (validation, test) if not rows.empty)
            by_seed.append(pd.concat(forecasts, ignore_index=True))
            if model.on_graph and not test.empty:
                importance = permutation_importance(fit, test, seed)
                explanations.append({"importance": importance, **model.explain(fit.windows(test))})
            yield None
        files = {
            str(path.relative_to(scratch)): path.read_bytes() for path in Path(scratch).rglob("*") if path.is_file()
        }
    yield Fitted(fits.mean_over_seeds(by_seed), files, explanations)
