"""Where a study keeps its files. `dvc.yaml` names the same paths."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

METRICS = Path("metrics")
LABELLED = Path("data", "labels")  # users' labelled files


def study_root() -> Path:
    """The user's own checkout, even inside the temporary copy that runs a queued experiment."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def cache_folder() -> Path:
    """Downloads, scorers, scores and embeddings, shared by a user's studies. Deleting it costs only time."""
    folder = Path(os.environ.get("TICKERTONE_CACHE") or platformdirs.user_cache_dir("tickertone"))
    folder = study_root() / folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@dataclass(frozen=True)
class Paths:
    """One dataset's files, relative to the root of the study."""

    dataset: str

    def _folder(self, kind: str) -> Path:
        return Path("data", kind, self.dataset)

    @property
    def inputs(self) -> Path:
        return self._folder("inputs")

    @property
    def raw(self) -> Path:
        return self._folder("raw")

    @property
    def prepared(self) -> Path:
        return self._folder("prepared")

    @property
    def scorer(self) -> Path:
        return self._folder("scorers")

    @property
    def sentiment(self) -> Path:
        return self._folder("sentiment")

    @property
    def embeddings(self) -> Path:
        return self._folder("embeddings")

    @property
    def graphs(self) -> Path:
        return self._folder("graphs")

    @property
    def receipts(self) -> Path:
        return self._folder("receipts")

    @property
    def forecast(self) -> Path:
        return self._folder("forecasts") / "forecast.csv"

    @property
    def latest_forecast(self) -> Path:
        """What the commands write, beside the stage's own output."""
        return self._folder("forecasts") / "latest.csv"

    @property
    def forecast_log(self) -> Path:
        return Path("data", "forecast-log", f"{self.dataset}.jsonl")

    def features(self, variant: str) -> Path:
        return self._folder("features") / f"{variant}.parquet"

    def nodes(self, variant: str) -> Path:
        return self.graphs / f"{variant}.parquet"

    def graph(self, variant: str, fold: str) -> Path:
        return self.graphs / f"{variant}-{fold}.safetensors"

    def tweet_graph(self, variant: str) -> Path:
        return self.graphs / "tweets" / f"{variant}.safetensors"

    def model(self, model: str, variant: str) -> Path:
        return self._folder("models") / f"{model}-{variant}"

    def predictions(self, model: str, variant: str) -> Path:
        return self._folder("predictions") / f"{model}-{variant}.parquet"
