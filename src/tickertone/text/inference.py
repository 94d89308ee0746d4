"""A trained network reading texts as fast as this machine allows: the one path behind scores and embeddings."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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


def precision(settings: Score) -> str:
    """The one that is tried. A network that int8 does not suit runs in fp32."""
    if settings.precision == "fp32":
        return "fp32"
    if (device := networks.best_device()) == "cpu":
        return "int8" if int8.available() else "fp32"
    return "bf16" if networks.has_bf16(device) else "fp32"


def back_end_key(settings: Score) -> str:
    """Of all that can move a result, besides the model's own files."""
    code = [Path(__file__), Path(int8.__file__), Path(networks.__file__), _PROBES]
    return fingerprint(code, settings.max_tokens, networks.best_device(), precision(settings), networks.versions())


class Reader:
    """`signs` are a classifier's, one for each label."""

    def __init__(self, tokenizer: Any, network: Any, settings: Score, signs: np.ndarray | None = None) -> None:
        self.precision, self._max_tokens = precision(settings), settings.max_tokens
        dtype = torch.bfloat16 if self.precision == "bf16" else torch.float32
        self._tokenizer, self._network = tokenizer, network.to(networks.best_device(), dtype).eval()
        self._signs, self._body, self._seen = signs, networks.body(network), threading.local()
        self._body.register_forward_hook(lambda _, __, output: setattr(self._seen, "states", output[0]))
        if self.precision == "int8" and not self._try_int8():
            self.precision = "fp32"
            say("int8 would move this model's results too far, so it runs in fp32.")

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
            self._body(input_ids=tokens)
        states = self._seen.states
        return Output(None if states is None else states.float().mean(dim=1).half().cpu().numpy(), probabilities)

    def _try_int8(self) -> bool:
        """Only the fixed probes set the scales and decide, so no text of a study shapes the result for another."""
        probes = _PROBES.read_text(encoding="utf-8").splitlines()
        batches = [tokens for _, tokens in networks.text_batches(self._tokenizer, self._network, probes, _PROBE_TOKENS)]
        cores = torch.get_num_threads()
        torch.set_num_threads(1)  # sums then come out alike on any number of cores, and so do the rounded weights
        try:
            with int8.recording(self._body) as samples:
                exact = [self._read(tokens) for tokens in batches]
            with torch.inference_mode():
                int8.switch_on(samples)
        finally:
            torch.set_num_threads(cores)
        if not (close := _agree(exact, [self._read(tokens) for tokens in batches], self._signs)):
            int8.switch_off(samples)
        return close


def _agree(exact: list[Output], rounded: list[Output], signs: np.ndarray | None) -> bool:
    def both(name: str) -> list[np.ndarray]:
        return [np.concatenate([getattr(batch, name) for batch in side], dtype=float) for side in (exact, rounded)]

    checks = []
    if exact[0].embeddings is not None:
        first, second = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in both("embeddings"))
        checks.append((first * second).sum(axis=1).mean() >= _LEAST_COSINE)
    if signs is not None:
        moved = np.subtract(*both("probabilities"))
        checks += [np.abs(moved @ signs).mean() < _MOST_ERROR, np.abs(moved).sum(axis=1).mean() / 2 < _MOST_ERROR]
    return all(checks)
