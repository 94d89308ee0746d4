"""The first paper's 40 fits: 10 tickers, 2 cells and 2 variants, for 11 epochs of 512 windows of 60 days"""

import multiprocessing
import os
from functools import partial
from itertools import product

import numpy as np

from contests.common import params, timed, use_an_empty_cache
from tickertone.features.windows import Examples, Windows

_EPOCHS = 11  # the fewest that the paper's patience of 10 allows
_TICKERS, _LOOKBACK, _BATCH, _TRAIN, _VALIDATION = 10, 60, 32, 512, 60
_ARMS = list(product(("LSTM", "GRU"), (9, 12)))  # the cell, and the inputs without and with sentiment


def _examples(inputs: int, ticker: int) -> tuple[Examples, Examples]:
    """Noise, since equal epochs take equally long whatever the values."""
    rng, days = np.random.default_rng(ticker), _LOOKBACK + _TRAIN + _VALIDATION
    values, y = rng.standard_normal((days, inputs), np.float32), rng.standard_normal(days, np.float32)
    parts = np.split(np.arange(_LOOKBACK, days), [_TRAIN])
    return tuple(Examples(Windows(("",) * inputs, values, ends, _LOOKBACK), y[ends]) for ends in parts)


def ours() -> dict:
    """As the `train` stage spreads them, with nothing compiled beforehand."""
    from copy import copy

    import joblib

    from tickertone.models import create_model
    from tickertone.workers import spread

    use_an_empty_cache()
    import tickertone.models.core.keras_loop  # noqa: F401

    def fit_all() -> None:
        sizes = {"lookback": _LOOKBACK, "batch": _BATCH, "epochs": _EPOCHS, "patience": _EPOCHS}
        for cell, inputs in _ARMS:
            model = create_model(cell.lower(), params())
            model.sizes = model.sizes.model_copy(update=sizes)
            parts = [_examples(inputs, ticker) for ticker in range(_TICKERS)]
            list(spread(lambda model, part: copy(model).fit_seeds(*part, [0]), model, parts, joblib.cpu_count()))

    return {"s": timed(fit_all)}


def keras_loop(back_end: str, arms: list = _ARMS) -> dict:
    """One compiled model serves all tickers."""
    os.environ["KERAS_BACKEND"] = back_end
    import keras
    from keras.layers import Dense, Dropout

    def fit_all() -> None:
        for cell, inputs in arms:
            layer = getattr(keras.layers, cell)
            stack = [layer(100, return_sequences=True), Dropout(0.2), layer(50), Dropout(0.2)]
            model = keras.Sequential([keras.Input((_LOOKBACK, inputs)), *stack, Dense(25, "relu"), Dense(1)])
            model.compile("adam", "mse", steps_per_execution=_TRAIN // _BATCH if back_end == "tensorflow" else 1)
            start = model.get_weights()
            for ticker in range(_TICKERS):
                train, validation = ((part.windows.gather(), part.y) for part in _examples(inputs, ticker))
                model.set_weights(start)
                model.fit(*train, _BATCH, _EPOCHS, 0, validation_data=validation, validation_batch_size=_VALIDATION)

    return {"s": timed(fit_all)}


def pytorch(arms: list = _ARMS) -> dict:
    import torch
    from torch import nn

    torch.set_flush_denormal(True)

    def fit(cell: str, inputs: int, ticker: int) -> None:
        first, second = (getattr(nn, cell)(*sizes, batch_first=True) for sizes in ((inputs, 100), (100, 50)))
        dropout, head = nn.Dropout(0.2), nn.Sequential(nn.Linear(50, 25), nn.ReLU(), nn.Linear(25, 1))
        network = nn.ModuleList([first, second, dropout, head])
        optimizer = torch.optim.Adam(network.parameters(), fused=True)
        (x, y), validation = (
            [*map(torch.tensor, (part.windows.gather(), part.y))] for part in _examples(inputs, ticker)
        )

        def loss(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
            return nn.functional.mse_loss(head(dropout(second(dropout(first(x)[0]))[0][:, -1]))[:, 0], y)

        for _ in range(_EPOCHS):
            network.train()
            for batch in torch.randperm(len(y)).split(_BATCH):
                optimizer.zero_grad()
                loss(x[batch], y[batch]).backward()
                optimizer.step()
            network.eval()
            with torch.no_grad():
                loss(*validation)

    return {"s": timed(lambda: [fit(*arm, ticker) for arm in arms for ticker in range(_TICKERS)])}


def _on_one_core(core: int, loop, arms: list) -> dict:
    os.sched_setaffinity(0, {core})
    os.environ["OMP_NUM_THREADS"] = "1"
    return loop(arms)


def in_two_processes(loop) -> dict:
    """No longer a plain loop: each variant has a core of its own."""
    cores = sorted(os.sched_getaffinity(0))
    with multiprocessing.Pool(2) as pool:
        halves = pool.starmap(_on_one_core, [(cores[half], loop, _ARMS[half::2]) for half in range(2)])
    return {"s": max(half["s"] for half in halves)}


CONTESTANTS = {
    "Keras on TensorFlow": partial(keras_loop, "tensorflow"),
    "Keras on JAX": partial(keras_loop, "jax"),
    "PyTorch": pytorch,
    "PyTorch, in two processes": partial(in_two_processes, pytorch),
    "Keras on JAX, in two processes": partial(in_two_processes, partial(keras_loop, "jax")),
    "tickertone": ours,
}
