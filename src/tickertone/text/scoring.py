"""A score from -1 to 1 for each text, computed at most once."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.params import Params
from tickertone.paths import Paths
from tickertone.progress import progress_bar, say
from tickertone.text.cache import Cache, text_hash
from tickertone.text.cleaning import clean
from tickertone.text.embedding import shared_pass, store_vectors
from tickertone.text.portable import in_tasks
from tickertone.text.scorers import VENDOR, load_scorer
from tickertone.text.scorers.base import Scorer
from tickertone.workers import spread

TEXT_SCORES, CLAUSE_SCORES = "scores.parquet", "clause_scores.parquet"


def score_dataset(texts: pd.DataFrame, params: Params, record: str = TEXT_SCORES, embed: bool = False) -> np.ndarray:
    """Score prepared texts or their clauses, and write the scores by text hash to the file named `record`.

    An earlier or a pulled record first seeds the cache, and so does that of the whole texts. `embed` says that their
    embeddings will be wanted too, so that one pass can serve both.
    """
    paths = Paths(params.dataset)
    if params.data.scorer == VENDOR:
        key, scores = VENDOR, _vendor_scores(texts)
    else:
        scorer = load_scorer(paths.scorer, params.score)
        embeddings = shared_pass(scorer, params, paths.scorer) if embed else None
        for path in (paths.sentiment / name for name in dict.fromkeys([TEXT_SCORES, record])):
            if path.exists() and (earlier := tables.read_table(path)).attrs.get("scorer") == scorer.key:
                Cache("scores", scorer.key).store(earlier["hash"], earlier["score"])
        key, scores = scorer.key, score_texts(texts["text"].tolist(), scorer, embeddings)
    table = pd.DataFrame({"hash": texts["text"].map(text_hash), "score": scores}).drop_duplicates()
    tables.write_table(table, paths.sentiment / record, data=params.data.origin, scorer=key)
    return scores


def recorded_scores(texts: pd.DataFrame, params: Params) -> pd.Series:
    """What `score_dataset` gave the prepared texts."""
    return scores_from(texts, Paths(params.dataset).sentiment / TEXT_SCORES)


def scores_from(texts: pd.DataFrame, file: Path) -> pd.Series:
    if (record := tables.read_table(file)).attrs.get("scorer") == VENDOR:
        return texts["score"]
    return texts["text"].map(text_hash).map(record.set_index("hash")["score"])


def score_raw(texts: pd.Series, scorer: Scorer) -> pd.Series:
    """Of texts that are not yet cleaned. One that is then empty gets none."""
    cleaned, scores = texts.map(clean).to_numpy(object), np.full(len(texts), np.nan)
    scores[cleaned != ""] = score_texts(cleaned[cleaned != ""].tolist(), scorer)
    return pd.Series(scores, texts.index, name="score")


def score_texts(texts: Sequence[str], scorer: Scorer, embeddings: Cache | None = None) -> np.ndarray:
    """`embeddings`, from `shared_pass`, gets those of the texts that are scored."""
    cache = Cache("scores", scorer.key)
    hashes = {text: text_hash(text) for text in dict.fromkeys(texts)}
    known = cache.look_up(hashes.values())
    new = [text for text, hashed in hashes.items() if hashed not in known]
    say(f"Scoring {len(new):,} texts; {len(known):,} more are in the cache.")
    if new:
        with progress_bar("Scoring", total=len(new), unit="text") as bar:
            shared = (scorer, scorer.key, embeddings is not None)
            for batch, vectors in spread(_score, shared, in_tasks(new), gpu=scorer.uses_gpu):
                if embeddings and vectors:
                    store_vectors(embeddings, batch, vectors[0])
                cache.store(batch, batch.values())
                known |= batch
                bar.update(len(batch))
    return np.array([known[hashes[text]] for text in texts], dtype=np.float64)


def _score(shared: tuple[Any, str, bool], texts: list[str]) -> Iterator[tuple[dict[str, float], list[np.ndarray]]]:
    """Batches of scores by hash, each with its array of embeddings if those are wanted and the network gave them."""
    scorer, key, embed = shared
    scorer.check_key(key)
    vectors: list[np.ndarray] = []
    scorer.on_embeddings = vectors.append if embed else None
    for positions, scores in scorer.score_batches(texts):
        hashes = (text_hash(texts[position]) for position in positions)
        yield dict(zip(hashes, scores.tolist(), strict=True)), vectors.copy()
        vectors.clear()


def _vendor_scores(texts: pd.DataFrame) -> np.ndarray:
    if unscored := int(texts["score"].isna().sum()):
        raise InputError(
            f"scorer={VENDOR}, but {unscored:,} of {len(texts):,} texts came without a score. "
            "Add files with a score column, or choose another scorer."
        )
    return texts["score"].to_numpy()
