"""The default precision against fp32, on 900 tweets and 100 texts of four, for each classifier in `BENCH_MODELS`"""

import os
from functools import partial

import numpy as np

from contests.common import params, tweets

_MODELS = os.environ.get("BENCH_MODELS", "distilbert/distilbert-base-uncased-finetuned-sst-2-english").split()


def compare(model: str) -> dict:
    from tickertone.text.scorers import load_classifier

    texts, results = tweets(1_300), []
    texts[900:] = [" ".join(texts[start : start + 4]) for start in range(900, 1_300, 4)]
    for precision in ("fp32", "auto"):
        scorer = load_classifier(model, None, params().score.model_copy(update={"precision": precision}))
        positions, outputs = zip(*scorer.reader.batches(texts), strict=True)
        order = np.argsort(np.concatenate(positions))
        results.append(np.concatenate([output.probabilities for output in outputs])[order])
        results.append(np.concatenate([output.embeddings for output in outputs], dtype=float)[order])
    exact, exact_vectors, quick, quick_vectors = results
    errors = np.abs((exact - quick) @ scorer.signs)
    lengths = np.linalg.norm(exact_vectors, axis=1) * np.linalg.norm(quick_vectors, axis=1)
    return {
        "in": scorer.reader.precision,
        "of labels kept": float(np.mean(exact.argmax(axis=1) == quick.argmax(axis=1))),
        "mean score error": float(errors.mean()),
        "at most": float(errors.max()),
        "mean cosine": float(np.mean((exact_vectors * quick_vectors).sum(axis=1) / lengths)),
    }


CONTESTANTS = {model: partial(compare, model) for model in _MODELS}
