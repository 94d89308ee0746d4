"""The `svm` scorer of Zhu (2025): a linear support vector machine, here on TF-IDF of word and character n-grams."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file
from scipy import optimize, sparse, special
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from tickertone.errors import InputError
from tickertone.params import Params, Score
from tickertone.sources.labelled import LABELS
from tickertone.text.scorers.base import Scorer

_FILE = "svm.safetensors"
_PENALTIES = (0.1, 0.3, 1.0, 3.0)
_BATCH = 2_000
# Hashing leaves no vocabulary to store, so the whole model is three arrays.
_HASHING = {"n_features": 2**18, "alternate_sign": False, "norm": None}
_VECTORIZERS = (
    HashingVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[+%$-]", **_HASHING),
    HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), **_HASHING),
)


def fit(train: pd.DataFrame, held_out: pd.DataFrame, params: Params, folder: Path) -> dict[str, Any]:
    """Choose C and the softmax temperature on `held_out`, then train on both tables."""
    if train["label"].nunique() < len(LABELS):
        raise InputError("The svm scorer needs negative, neutral and positive texts. Label more, or use finetuned.")
    counts = _count([*train["text"], *held_out["text"]])
    labels, split = np.r_[train["label"], held_out["label"]], len(train)

    def machine(penalty: float, features: sparse.csr_matrix) -> LinearSVC:
        return LinearSVC(C=penalty, random_state=params.fit_scorer.seed).fit(features, labels[: features.shape[0]])

    features = _weigh(counts, _idf([block[:split] for block in counts]))
    margins = {
        penalty: machine(penalty, features[:split]).decision_function(features[split:]) for penalty in _PENALTIES
    }
    accuracy = {penalty: float((margins[penalty].argmax(axis=1) == labels[split:]).mean()) for penalty in _PENALTIES}
    best = max(_PENALTIES, key=accuracy.__getitem__)
    loss = partial(log_loss, labels[split:], labels=range(len(LABELS)))
    sharpness = optimize.minimize_scalar(
        lambda factor: loss(special.softmax(factor * margins[best], axis=1)), bounds=(0.1, 10)
    ).x

    idf = _idf(counts)
    final = machine(best, _weigh(counts, idf))
    arrays = {"idf": idf, "weights": sharpness * final.coef_.T, "bias": sharpness * final.intercept_}
    save_file({name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}, folder / _FILE)
    return {"held_out_accuracy_by_c": accuracy, "c": best}


def fit_key(params: Params) -> object:
    """What shapes the trained model, besides its texts, this file and the seed."""
    return version("scikit-learn")


class SvmScorer(Scorer):
    labels, uses_gpu = LABELS, False

    def __init__(self, folder: Path, settings: Score) -> None:
        super().__init__([folder / _FILE], settings)
        self._arrays = load_file(folder / _FILE)
        self.key = self._key(self.files)

    def probability_batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start in range(0, len(texts), _BATCH):
            features = _weigh(_count(texts[start : start + _BATCH]), self._arrays["idf"])
            margins = features @ self._arrays["weights"] + self._arrays["bias"]
            yield start + np.arange(len(margins)), special.softmax(margins, axis=1)


load = SvmScorer


def _count(texts: Sequence[str]) -> list[sparse.csr_matrix]:
    return [vectorizer.transform(texts) for vectorizer in _VECTORIZERS]


def _idf(counts: list[sparse.csr_matrix]) -> np.ndarray:
    return np.stack([TfidfTransformer().fit(block).idf_ for block in counts])


def _weigh(counts: list[sparse.csr_matrix], idf: np.ndarray) -> sparse.csr_matrix:
    blocks = [normalize(block.log1p().multiply(weights).tocsr()) for block, weights in zip(counts, idf, strict=True)]
    return sparse.hstack(blocks, format="csr")
