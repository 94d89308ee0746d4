"""Forecasting models. A new one is a module named after it, one line in `MODELS`, and its block under `train`."""

import math
from importlib import import_module

from tickertone.errors import InputError
from tickertone.models.core.interface import Model
from tickertone.params import WORDLESS, Params, parse_section

_HALF_LIVES = 7  # they leave under 1% of a score
BASELINES = ("no_change", "majority")  # always scored; they take no text and no settings
MODELS = (
    "ridge",
    "boosted",
    "arima",
    "lstm",
    "gru",
    "stgnn",
    "tweet_gnn",
    "mix_lstm",
    "mix_gru",
    "mix_bigru",
)


def model_class(name: str) -> type[Model]:
    if name not in (*BASELINES, *MODELS):
        raise InputError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    kind: type[Model] = import_module(f"{__name__}.{name}").MODEL
    return kind


def needs_embeddings(params: Params) -> bool:
    return params.variant not in WORDLESS and any(model_class(name).reads_texts for name in params.models)


def create_model(name: str, params: Params) -> Model:
    """An untrained model, with its settings checked against the study."""
    kind = model_class(name)
    model = kind(parse_section(kind.Settings, params.train.get(name, {}), f"train.{name}"), params.data.sizes)
    if model.form == "levels" and (params.excess or params.target == "open_to_close"):
        raise InputError(
            f"train.{name}.form=levels forecasts a price from the last close, which says nothing about "
            f"{'an excess return' if params.excess else 'open_to_close'}. Set train.{name}.form=returns."
        )
    reach = max(model.sizes.lookback, params.tweet_graph.days + 1) + math.ceil(_HALF_LIVES * params.score.half_life)
    if params.variant == "stale_text" and params.controls.stale_days < reach:
        raise InputError(
            f"{name}'s lookback and the decay of sentiment reach {reach} days back, so stale text would overlap the "
            f"real one. Set controls.stale_days={reach} or more."
        )
    return model
