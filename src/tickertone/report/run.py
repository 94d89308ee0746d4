"""The outputs of one run, read from the workspace or from any experiment or commit."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.git import experiments
from tickertone.params import CONTROL, Params, load_params
from tickertone.paths import METRICS, Paths
from tickertone.text.preparation import calendar_for
from tickertone.text.scoring import TEXT_SCORES, scores_from

USED_PARAMS = METRICS / "params-used.yaml"


class Run:
    """It never reads `params.yaml`, which may have changed since. An experiment's name means the newest so named."""

    def __init__(self, root: Path = Path(), revision: str | None = None) -> None:
        self.root, self.revision = root.resolve(), revision
        self._scratch = TemporaryDirectory() if revision else None
        self._metrics: dict[str, dict[str, Any]] = {}
        self.about = self.metrics("verdicts")
        self.paths, self.models = Paths(self.about["dataset"]), list(self.about["models"])
        self.variant = self.about["variant"]
        self.variants = list(dict.fromkeys([self.variant, CONTROL]))

    def file(self, path: Path) -> Path:
        """Where this run's version of a file or folder can be read."""
        if not self._scratch:
            return tables.existing(self.root / path)
        if not (copy := Path(self._scratch.name, path)).exists():
            from dvc.api import DVCFileSystem

            named = (commit for commit, name in experiments(self.root).items() if name == self.revision)
            with TemporaryDirectory(dir=self._scratch.name) as unfinished:
                try:
                    files = DVCFileSystem(str(self.root), next(named, self.revision))
                    files.get(f"/{path.as_posix()}", f"{unfinished}/whole", recursive=True)
                except Exception as error:  # DVC, Git and each kind of remote have their own
                    raise InputError(
                        f"Cannot read {path} of {self.revision} ({error}). Check that name, and `dvc fetch` its data."
                    ) from error
                copy.parent.mkdir(parents=True, exist_ok=True)
                Path(unfinished, "whole").rename(copy)
        return copy

    def metrics(self, name: str) -> dict[str, Any]:
        if name not in self._metrics:
            self._metrics[name] = tables.read_json(self.file(METRICS / f"{name}.json"))
        return self._metrics[name]

    def table(self, path: Path) -> pd.DataFrame:
        table = tables.read_table(self.file(path))
        table.attrs = {}  # pandas would copy them at every step
        return table

    def scores(self, model: str, variant: str | None = None) -> dict[str, Any]:
        return self.metrics("scores")["models"][model][variant or self.variant]

    def next_day(self, model: str, variant: str | None = None) -> pd.DataFrame:
        """The model's test forecasts one day ahead."""
        return self.table(self.paths.predictions(model, variant or self.variant)).query("horizon == 1")

    @cached_property
    def params(self) -> Params:
        return load_params(self.file(USED_PARAMS))

    @cached_property
    def tickers(self) -> list[str]:
        return sorted(self.scores("no_change", CONTROL)["per_ticker"])

    @cached_property
    def prices(self) -> pd.DataFrame:
        return self.table(self.paths.prepared / "prices.parquet")

    def texts(self, ticker: str) -> pd.DataFrame:
        """Its texts, each with its `score` and the `date` of the first forecast that may use it."""
        texts = pd.read_parquet(self.file(self.paths.prepared / "texts.parquet"), filters=[("ticker", "==", ticker)])
        exchange = tables.read_table(self.file(self.paths.predictions("no_change", CONTROL))).attrs["exchange"]
        date = calendar_for(self.prices, exchange).decision_day(texts["published_at"], self.about["decision"])
        return texts.assign(date=date, score=scores_from(texts, self.file(self.paths.sentiment / TEXT_SCORES)))
