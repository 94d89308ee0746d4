"""The training loop of every Keras model, on JAX. It compiles once, however many folds, seeds and tickers follow."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
import pandas as pd

from tickertone.features.windows import Examples, Windows
from tickertone.models.core.stopping import Weights, train_until_no_better
from tickertone.params import Sizes
from tickertone.paths import cache_folder

os.environ["KERAS_BACKEND"] = "jax"  # Keras reads this when it is first imported

import jax
import keras

jax.config.update("jax_cpu_enable_async_dispatch", False)  # each thread then computes its own steps
# Each stage is a new process, and would otherwise spend seconds compiling what the one before it already has.
jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "compiled"))
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)

_PREDICT_BATCH = 64  # one ticker has about as many validation days
_KERAS = threading.Lock()  # Keras is not thread-safe; compiled steps are
_LOOPS: dict[tuple, "KerasLoop"] = {}

Loss = Callable[[Any, Any], Any]  # of each sample, from its forecast and its target
Assess = Callable[[np.ndarray, np.ndarray], dict[str, float]]  # the curve's figures, from targets and forecasts


def loop_for(model: Any, inputs: int, loss: Loss) -> "KerasLoop":
    """The loop of a model that can `build` a network on that many inputs. Models that are alike share one."""
    key = (type(model), model.settings.model_dump_json(), model.sizes, inputs)
    with _KERAS:
        if key not in _LOOPS:
            _LOOPS[key] = KerasLoop(partial(model.build, inputs), loss, model.settings.learning_rate, model.sizes)
        return _LOOPS[key]


class KerasLoop:
    """Adam with early stopping; the forecast is the network's last output. Batches are padded to one shape."""

    def __init__(self, build: Callable[[], keras.Model], loss: Loss, learning_rate: float, sizes: Sizes) -> None:
        self._build, self._loss, self._sizes = build, loss, sizes
        self._network = build()
        self._optimizer = keras.optimizers.Adam(learning_rate)
        self._optimizer.build(self._network.trainable_variables)
        self._step, self._forward = jax.jit(self._train_step), jax.jit(self._predict_step)
        self._starts: dict[int, tuple[list, list]] = {}

    def fit(
        self, train: Examples, validation: Examples, seeds: Sequence[int], assess: Assess
    ) -> list[tuple[Weights, pd.DataFrame]]:
        """For each seed, the weights of the epoch with the lowest validation loss, and the loss curve.

        Networks this small cannot keep two cores busy, so each seed has a thread. Keras builds and is traced before
        they start.
        """
        with _KERAS:
            moments = [variable.value for variable in self._optimizer.variables]
            starts = [(*self._start(seed), moments) for seed in seeds]
            zeros = np.zeros(self._sizes.batch, np.float32)
            self._step(starts[0], train.windows.gather(zeros.astype(int)), zeros, zeros)
            self._forward(*starts[0][:2], train.windows.gather(np.zeros(_PREDICT_BATCH, int)))
        with ThreadPool(len(seeds)) as pool:
            return pool.starmap(partial(self._train, train, validation, assess), zip(seeds, starts, strict=True))

    def _train(
        self, train: Examples, validation: Examples, assess: Assess, seed: int, state: tuple
    ) -> tuple[Weights, pd.DataFrame]:
        rng, size, y = np.random.default_rng(seed), self._sizes.batch, train.y.astype(np.float32)

        def one_epoch() -> tuple[Weights, dict[str, float]]:
            nonlocal state
            order, losses = rng.permutation(len(y)), []
            for start in range(0, len(order), size):
                batch = np.resize(order[start : start + size], size)
                counted = (np.arange(size) < len(order) - start).astype(np.float32)
                state, loss = self._step(state, train.windows.gather(batch), y[batch], counted)
                losses.append(loss)
            weights = _name(state[0], state[1])
            figures = assess(validation.y, self.predict(weights, validation.windows))
            return weights, {"train_loss": float(np.sum(losses)) * size / len(y), **figures}

        return train_until_no_better(one_epoch, self._sizes)

    def predict(self, weights: Weights, windows: Windows) -> np.ndarray:
        trainable, fixed = (
            jax.device_put([weights[name] for name in sorted(weights) if name.startswith(kind)])
            for kind in ("trainable", "fixed")
        )
        starts = range(0, len(windows), _PREDICT_BATCH)
        batches = (np.arange(start, start + _PREDICT_BATCH).clip(max=len(windows) - 1) for start in starts)
        predicted = [self._forward(trainable, fixed, windows.gather(batch)) for batch in batches]
        return np.concatenate(predicted)[: len(windows)].astype(np.float64)

    def _start(self, seed: int) -> tuple[list, list]:
        """A new network's variables, the state of its dropout included."""
        if seed not in self._starts:
            keras.utils.set_random_seed(seed)
            network = self._build()
            self._starts[seed] = (
                [variable.value for variable in network.trainable_variables],
                [variable.value for variable in network.non_trainable_variables],
            )
        return self._starts[seed]

    def _train_step(self, state: tuple, x: Any, y: Any, counted: Any) -> tuple[tuple, Any]:
        trainable, fixed, moments = state

        def loss_of(trainable: list) -> tuple[Any, list]:
            predicted, new_fixed = self._network.stateless_call(trainable, fixed, x, training=True)
            return (counted * self._loss(predicted[:, -1], y)).mean(), new_fixed

        (loss, new_fixed), gradients = jax.value_and_grad(loss_of, has_aux=True)(trainable)
        trainable, moments = self._optimizer.stateless_apply(moments, gradients, trainable)
        return (trainable, new_fixed, moments), loss

    def _predict_step(self, trainable: list, fixed: list, x: Any) -> Any:
        return self._network.stateless_call(trainable, fixed, x, training=False)[0][:, -1]


def _name(trainable: list, fixed: list) -> Weights:
    """Names that sort in the order of the network's variables."""
    groups = {"trainable": trainable, "fixed": fixed}
    return {
        f"{kind}.{index:03}": np.asarray(array) for kind, arrays in groups.items() for index, array in enumerate(arrays)
    }
