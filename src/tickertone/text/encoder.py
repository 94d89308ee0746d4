"""Embeddings from any Hugging Face encoder."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from tickertone.errors import InputError
from tickertone.params import Score
from tickertone.text import inference, networks
from tickertone.text.hub import model_files
from tickertone.text.portable import Portable
from tickertone.text.scorers.base import fingerprint


class Encoder(Portable):
    """`meaning` changes with what an embedding stands for; `key` also with anything that can change its rounding."""

    def __init__(self, folder: Path, settings: Score) -> None:
        super().__init__(model_files(folder), settings)
        self.folder, self.meaning = folder, fingerprint(self.files, settings.max_tokens)
        self.key = fingerprint([Path(__file__)], self.meaning, inference.back_end_key(settings))

    @cached_property
    def reader(self) -> inference.Reader:
        tokenizer, network, missing = networks.load_pretrained(self.folder, "AutoModel", dtype=torch.float32)
        if lacking := [name for name in missing if not name.startswith(("pooler.", "decoder."))]:  # neither is run
            raise InputError(f"The model in {self.folder} is not a trained encoder: it lacks {lacking[:3]}.")
        return inference.Reader(tokenizer, network, self.settings)

    def embedding_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Positions in `texts`, in any order, with their embeddings [batch, dimensions]."""
        for positions, output in self.reader.batches(texts):
            assert output.embeddings is not None
            yield positions, output.embeddings
