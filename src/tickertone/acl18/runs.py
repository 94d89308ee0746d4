"""Choosing on the validation period, and only then forecasting the test period."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import pandas as pd
from scipy.special import ndtr

from tickertone.acl18 import protocol
from tickertone.acl18.inputs import Configuration, Inputs
from tickertone.acl18.scores import validation_scores
from tickertone.features.forms import FORMS
from tickertone.graphs.edges import correlation_edges
from tickertone.models import BASELINES, create_model
from tickertone.models.core import fits
from tickertone.params import CONTROL, Params
from tickertone.progress import progress_bar

_SCOUTS = ("ridge", "boosted")  # quick models, which choose the inputs for all
_BEST_FEW = 3


@dataclass(frozen=True)
class Chances:
    """Chances of a rise, as samples by seeds."""

    validation: pd.DataFrame
    test: pd.DataFrame | None


def benchmark_params(params: Params) -> Params:
    """The user's scorer and model settings, with all that the protocol fixes put in force."""
    stocknet = params.datasets["stocknet"]
    sizes = {"lookback": protocol.LOOKBACK, "seeds": protocol.SEEDS, "first_test": protocol.TEST_START.date()}
    whole = {
        "tickers": None,
        "start": None,
        "end": protocol.END.date(),
        "sizes": stocknet.sizes.model_copy(update=sizes),
    }
    fixed = {"pooled": True, "sizes": "dataset", "threshold": 0}
    train = {name: {key: fixed.get(key, value) for key, value in block.items()} for name, block in params.train.items()}
    study = {"dataset": "stocknet", "variant": "sentiment", "target": "close_to_close", "excess": False}
    return params.model_copy(
        update=study | {"datasets": {"stocknet": stocknet.model_copy(update=whole)}, "train": train}
    )


def choose_inputs(inputs: Inputs, outcomes: pd.DataFrame) -> tuple[Configuration, list[dict[str, Any]]]:
    """The configuration with the best mean validation MCC (the plainest, in a tie), and the figures of all."""
    tried = {}
    configurations = [Configuration(*choices) for choices in product([False, True], repeat=4)]
    for configuration in progress_bar("Choosing inputs", configurations, unit="configuration"):
        table = inputs.table(configuration, with_text=True)
        tried[configuration] = {
            name: validation_scores(chances(name, inputs, configuration, table, False, 1).validation, outcomes)
            for name in _SCOUTS
        }
    best = max(tried, key=lambda configuration: sum(scores["mcc"] for scores in tried[configuration].values()))
    return best, [asdict(configuration) | {"validation": scores} for configuration, scores in tried.items()]


def run_models(
    names: Sequence[str], inputs: Inputs, configuration: Configuration, test: bool
) -> dict[str, dict[str, Chances]]:
    """By variant and model."""
    tables = {variant: inputs.table(configuration, variant != CONTROL) for variant in (CONTROL, "sentiment")}
    arms = [("majority", CONTROL), *product(names, tables)]
    results: dict[str, dict[str, Chances]] = {variant: {} for variant in tables}
    for name, variant in progress_bar("Training", arms, unit="model"):
        results[variant][name] = chances(name, inputs, configuration, tables[variant], test, protocol.SEEDS)
    return results


def chances(
    name: str, inputs: Inputs, configuration: Configuration, table: pd.DataFrame, test: bool, seeds: int
) -> Chances:
    model, with_text = create_model(name, inputs.params), "text_tone" in table
    table = inputs.nodes(table, with_text) if model.on_graph else table
    train, validation, tested = protocol.split(table)
    edges = correlation_edges(train, inputs.params.graph) if model.on_graph else None
    tweets = inputs.tweet_graph(configuration, with_text) if model.reads_texts else None
    fit = fits.Fit(model, FORMS[model.form].fit(train, fits.input_columns(model, table)), table, edges, tweets)

    def chance(rows: pd.DataFrame) -> pd.Series:
        forecast = fit.forecast(rows).query("horizon == 1").set_index(["ticker", "date"])
        return forecast.get("p_up", ndtr(forecast["y_pred"] / forecast["scale"]))

    examples = fit.examples(train, protocol.VALIDATION_START), fit.examples(validation, protocol.TEST_START)
    parts = [validation, tested] if test else [validation]
    by_seed = [[chance(rows) for rows in parts] for _ in model.fit_seeds(*examples, fits.seeds(model)[:seeds])]
    first, *second = (pd.concat(part, axis=1, ignore_index=True) for part in zip(*by_seed, strict=True))
    return Chances(first, second[0] if second else None)


def choose_ensemble(models: Mapping[str, Chances], outcomes: pd.DataFrame) -> tuple[list[str], Chances, int]:
    """The mean of all models or of the best few, whichever has the better validation MCC, and how many were tried."""

    def mcc(forecasts: Chances) -> float:
        return validation_scores(forecasts.validation, outcomes)["mcc"]

    ranked = sorted((name for name in models if name not in BASELINES), key=lambda name: -mcc(models[name]))
    candidates = {
        members: _mean([models[name] for name in members]) for members in (tuple(ranked), tuple(ranked[:_BEST_FEW]))
    }
    best = max(candidates, key=lambda members: mcc(candidates[members]))
    return list(best), candidates[best], len(candidates)


def _mean(members: Sequence[Chances]) -> Chances:
    """Seed by seed. A model without seeds gives its one forecast to each."""

    def mean(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        seeds = range(max(part.shape[1] for part in parts))
        return pd.concat(part.reindex(columns=seeds).ffill(axis=1) for part in parts).groupby(["ticker", "date"]).mean()

    tests = [member.test for member in members if member.test is not None]
    return Chances(mean([member.validation for member in members]), mean(tests) if tests else None)
