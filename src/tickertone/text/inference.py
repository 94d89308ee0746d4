"""A trained network reading texts as fast as this machine allows: the one path behind scores and embeddings."""

import copy
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tickertone.params import Score
from tickertone.progress import say
from tickertone.text import int8, networks
from tickertone.text.scorers.base import fingerprint

_PROBES = Path(__file__).with_name("probes.txt")  # mostly mixed news, which rounding moves more than typical text
_PROBE_TOKENS = 20
_MOST_ERROR = 0.01  # mean, of the scores and of the share of probability that changes label
_LEAST_COSINE = 0.998  # mean, between an embedding and its rounded self
_MOST_THREADS = 8  # more would queue for Python's lock


@dataclass(frozen=True)
class Output:
    embeddings: np.ndarray | None  # [batch, dimensions] at half precision: the mean of the last hidden states
    probabilities: np.ndarray | None  # [batch, labels], from a classifier


def precisions(settings: Score) -> list[str]:
    """Those to try before fp32, fastest first."""
    device = networks.best_device()
    supported = {"int8": device == "cpu" and int8.available(), "bf16": networks.has_bf16(device)}
    return [name for name in supported if supported[name] and settings.precision == "auto"]


def back_end_key(settings: Score) -> str:
    """Of all that can move a result, besides the model's own files."""
    code = [Path(__file__), Path(int8.__file__), Path(networks.__file__), _PROBES]
    return fingerprint(code, settings.max_tokens, networks.best_device(), precisions(settings), networks.versions())


class Reader:
    """Runs in the first of `precisions` that leaves the network's results on the probes as they were.

    Only those fixed texts set the scales and decide, so no text of a study shapes the result for another. `signs` are
    a classifier's, one for each label.
    """

    def __init__(self, tokenizer: Any, network: Any, settings: Score, signs: np.ndarray | None = None) -> None:
        self._tokenizer, self._network = tokenizer, network.to(networks.best_device()).eval()
        self._max_tokens, self._signs, self._seen = settings.max_tokens, signs, threading.local()
        networks.body(network).register_forward_hook(lambda _, __, output: setattr(self._seen, "states", output[0]))
        self.precision = "fp32"
        self.rounds_as_encoder = True  # false if its scores ruled out a precision that its embeddings allow
        if candidates := precisions(settings):
            self._speed_up(candidates)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, Output]]:
        """Positions in `texts`, in any order, with their outputs.

        Cores do better on a batch each than on one batch together.
        """
        cores = torch.get_num_threads()
        threads = min(cores, _MOST_THREADS) if self._network.device.type == "cpu" else 1
        pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(cores // threads,))
        try:
            batches = networks.text_batches(self._tokenizer, self._network, texts, self._max_tokens)
            yield from pool.map(lambda batch: (batch[0], self._read(batch[1])), batches)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(cores)

    @torch.inference_mode()
    def _read(self, tokens: Any) -> Output:
        self._seen.states, probabilities = None, None
        if self._signs is not None:
            probabilities = networks.probabilities(self._network, tokens)
        else:
            networks.body(self._network)(input_ids=tokens)
        states = self._seen.states
        return Output(None if states is None else states.float().mean(dim=1).half().cpu().numpy(), probabilities)

    def _speed_up(self, candidates: list[str]) -> None:
        network, probes = self._network, _PROBES.read_text(encoding="utf-8").splitlines()
        batches = [tokens for _, tokens in networks.text_batches(self._tokenizer, network, probes, _PROBE_TOKENS)]
        with _one_thread(), int8.recording(networks.body(network)) as samples:
            exact = [self._read(tokens) for tokens in batches]
        for name in candidates:
            if name == "bf16":
                self._network = copy.deepcopy(network).to(torch.bfloat16)
            elif samples:
                with _one_thread(), torch.inference_mode():
                    int8.switch_on(samples)
            else:
                continue
            embeddings_hold, scores_hold = _agree(exact, [self._read(tokens) for tokens in batches], self._signs)
            if embeddings_hold and scores_hold:
                self.precision = name
                return
            say(f"{name} would move this model's results too far, so it is not used.")
            self._network, self.rounds_as_encoder = network, self.rounds_as_encoder and not embeddings_hold
            if name == "int8":
                int8.switch_off(samples)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums then come out alike on any number of cores, and so do the rounded weights."""
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(cores)


def _agree(exact: list[Output], rounded: list[Output], signs: np.ndarray | None) -> tuple[bool, bool]:
    """Whether the embeddings do, and whether the scores do."""

    def both(name: str) -> list[np.ndarray]:
        return [np.concatenate([getattr(batch, name) for batch in side], dtype=float) for side in (exact, rounded)]

    cosine, error = 1.0, 0.0
    if exact[0].embeddings is not None:
        first, second = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in both("embeddings"))
        cosine = (first * second).sum(axis=1).mean()
    if signs is not None:
        moved = np.subtract(*both("probabilities"))
        error = max(np.abs(moved @ signs).mean(), np.abs(moved).sum(axis=1).mean() / 2)
    return cosine >= _LEAST_COSINE, error < _MOST_ERROR
