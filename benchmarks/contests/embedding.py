"""Embedding 2,000 distinct tweets with MiniLM, once it is loaded"""

from functools import partial

from contests.common import params, rate
from tickertone.text.hub import find_model

_TEXTS, _RECIPE = 2_000, params().fit_scorer.finetuned


def ours() -> dict:
    from tickertone.text.encoder import Encoder

    encoder = Encoder(find_model(_RECIPE.base, _RECIPE.revision), params().score)
    return rate(_TEXTS, lambda texts: list(encoder.embedding_batches(texts))) | {"in": encoder.reader.precision}


def sentence_transformers(batch: int) -> dict:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(_RECIPE.base, revision=_RECIPE.revision)
    return rate(_TEXTS, partial(model.encode, batch_size=batch))


CONTESTANTS = {f"SentenceTransformer, batch {size}": partial(sentence_transformers, size) for size in (8, 16, 32, 128)}
CONTESTANTS["tickertone"] = ours
