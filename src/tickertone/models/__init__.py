"""Forecasting models. A new one is a module named after it, one line in `MODELS`, and its block under `train`."""

from importlib import import_module

from tickertone.errors import InputError
from tickertone.models.core.interface import Model
from tickertone.params import CONTROL, Params, parse_section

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
    return params.variant != CONTROL and any(model_class(name).reads_texts for name in params.models)


def create_model(name: str, params: Params) -> Model:
    """An untrained model, with its settings checked against the study."""
    kind = model_class(name)
    model = kind(parse_section(kind.Settings, params.train.get(name, {}), f"train.{name}"), params.data.sizes)
    if model.form == "levels" and (params.excess or params.target == "open_to_close"):
        raise InputError(
            f"train.{name}.form=levels forecasts a price from the last close, which says nothing about "
            f"{'an excess return' if params.excess else 'open_to_close'}. Set train.{name}.form=returns."
        )
    return model
