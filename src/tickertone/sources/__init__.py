"""Where prices and text come from. A new source is one module and one line in `SOURCES`."""

from importlib import import_module

from tickertone.errors import InputError
from tickertone.params import Params
from tickertone.sources.base import Source

SOURCES = {
    "simulated": "tickertone.sources.simulated",
    "stocknet": "tickertone.sources.stocknet",
    "live": "tickertone.sources.live",
    "files": "tickertone.sources.files",
}


def open_source(params: Params) -> Source:
    """The chosen dataset's source, with its settings checked."""
    if params.data.source not in SOURCES:
        raise InputError(
            f"datasets.{params.dataset}.source is {params.data.source!r}. Choose from {', '.join(SOURCES)}."
        )
    source: type[Source] = import_module(SOURCES[params.data.source]).SOURCE
    return source(params.dataset, params.data)
