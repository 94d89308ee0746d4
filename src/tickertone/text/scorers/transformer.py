"""Scoring with any Hugging Face sequence classifier."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tickertone.errors import InputError
from tickertone.params import Score
from tickertone.text import networks
from tickertone.text.hub import model_files, model_labels
from tickertone.text.scorers.base import Scorer

CLASSIFIER = "AutoModelForSequenceClassification"


class TransformerScorer(Scorer):
    def __init__(self, folder: Path, settings: Score) -> None:
        super().__init__(model_files(folder), settings)
        self._folder, self._max_tokens = folder, settings.max_tokens
        self._device, self._dtype, *_ = back_end = networks.back_end(settings)
        self.labels = model_labels(folder)
        self.key = self._key([*self.files, Path(networks.__file__)], self._max_tokens, back_end)
        # Handed each batch's embeddings, which the pass that scores them has computed anyway.
        self.on_embeddings: Callable[[np.ndarray], None] | None = None

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        tokenizer, network, missing = networks.load_pretrained(self._folder, CLASSIFIER, dtype=self._dtype)
        if missing:
            raise InputError(f"The model in {self._folder} is not a trained classifier: it lacks {missing[:3]}.")
        if network.config.pad_token_id is None:  # decoders refuse a batch without one, though none is used
            network.config.pad_token_id = -1
        return tokenizer, network.to(self._device).eval()

    def probability_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        tokenizer, network = self._model
        for positions, tokens in networks.text_batches(tokenizer, network, texts, self._max_tokens):
            states: list[Any] = []
            with networks.body(network).register_forward_hook(lambda *call, keep=states.append: keep(call[-1])):
                probabilities = networks.probabilities(network, tokens)
            if self.on_embeddings and states:
                self.on_embeddings(networks.pool(states[0]))
            yield positions, probabilities
