"""What every scorer provides."""

import hashlib
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tickertone.errors import InputError
from tickertone.sources.polarity import polarity
from tickertone.text.portable import Portable


class Scorer(Portable, ABC):
    labels: Sequence[str]

    @property
    def signs(self) -> np.ndarray:
        return label_signs(self.labels, "The scorer")

    def _key(self, files: Iterable[Path], *settings: object) -> str:
        """Of the model's files, the settings, and the code that turns them into scores."""
        return fingerprint(files, settings, fingerprint([Path(__file__), Path(inspect.getfile(type(self)))]))

    @abstractmethod
    def probability_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Positions in `texts`, in any order, with their probabilities [batch, labels]."""

    def score_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Positions with their scores, P(positive) - P(negative)."""
        signs = self.signs
        for positions, probabilities in self.probability_batches(texts):
            yield positions, (probabilities * signs).sum(axis=1)

    def classify(self, texts: Sequence[str]) -> np.ndarray:
        """The index of each text's likeliest label."""
        classes = np.empty(len(texts), dtype=np.int64)
        for positions, probabilities in self.probability_batches(texts):
            classes[positions] = probabilities.argmax(axis=1)
        return classes


def label_signs(labels: Sequence[str], model: str) -> np.ndarray:
    """1, -1 or 0 for each label, by its name: models disagree on the order."""
    signs = np.array([polarity(label) or 0 for label in labels], dtype=np.float64)
    if 1 not in signs or -1 not in signs:
        raise InputError(
            f"{model} has the labels {list(labels)}, so its positive and negative classes are unknown. Use a sentiment "
            "classifier, or a folder copy whose config.json names them in id2label."
        )
    return signs


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for path in sorted(files, key=lambda path: path.name):  # wherever they lie
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
