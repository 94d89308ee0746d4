"""Scoring with any Hugging Face sequence classifier."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from tickertone.errors import InputError
from tickertone.params import Score
from tickertone.text import inference, networks
from tickertone.text.hub import model_files, model_labels
from tickertone.text.scorers.base import Scorer

CLASSIFIER = "AutoModelForSequenceClassification"


class TransformerScorer(Scorer):
    def __init__(self, folder: Path, settings: Score) -> None:
        super().__init__(model_files(folder), settings)
        self._folder, self.labels = folder, model_labels(folder)
        self.key = self._key(self.files, inference.back_end_key(settings))
        # Handed each batch's embeddings, which the pass that scores them has computed anyway.
        self.on_embeddings: Callable[[np.ndarray], None] | None = None

    @cached_property
    def reader(self) -> inference.Reader:
        tokenizer, network, missing = networks.load_pretrained(self._folder, CLASSIFIER, dtype=torch.float32)
        if missing:
            raise InputError(f"The model in {self._folder} is not a trained classifier: it lacks {missing[:3]}.")
        if network.config.pad_token_id is None:  # decoders refuse a batch without one, though none is used
            network.config.pad_token_id = -1
        return inference.Reader(tokenizer, network, self.settings, self.signs)

    def probability_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for positions, output in self.reader.batches(texts):
            assert output.probabilities is not None
            if self.on_embeddings and self.reader.rounds_as_encoder and output.embeddings is not None:
                self.on_embeddings(output.embeddings)
            yield positions, output.probabilities
