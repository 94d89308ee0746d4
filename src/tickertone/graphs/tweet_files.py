"""The tweet graph of a study, from the outputs of the earlier stages."""

from typing import Any

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.features.controls import KEYS
from tickertone.graphs import tweets
from tickertone.params import Params
from tickertone.paths import Paths
from tickertone.text.embedding import VECTORS, Embeddings
from tickertone.text.scorers.base import fingerprint
from tickertone.text.scoring import recorded_scores


def build_tweet_graph(
    days: pd.DataFrame, sources: pd.DataFrame | None, calendar: TradingCalendar, params: Params, variant: str
) -> dict[str, Any]:
    """Write the graph of the feature table `days`. Returns its counts, and a `checksum` of all that a model reads.

    `sources` say whose texts each day gets; without them it gets none.
    """
    paths, settings = Paths(params.dataset), params.tweet_graph
    files, edges, made_with = [paths.tweet_graph(variant)], None, settings.model_dump(include={"days", "day_decay"})
    if sources is not None:
        texts, embeddings = tables.read_table(paths.prepared / "texts.parquet"), Embeddings.open(paths.embeddings)
        texts = texts.assign(score=recorded_scores(texts, params), embedding_row=embeddings.rows(texts["text"]))
        edges = tweets.text_edges(
            sources.reindex(days.set_index(KEYS).index), texts, calendar, params.decision, settings
        )
        made_with = settings.model_dump() | {"encoder": embeddings.manifest["meaning"]}
        files.append(paths.embeddings / VECTORS)
    arrays = tweets.tensors(days, edges, settings)
    tweets.write_tweet_graph(arrays, made_with, params.data.origin, files[0])
    counts = dict(zip(tweets.EDGE_TYPES, np.bincount(arrays["edge_type"], minlength=2).tolist(), strict=True))
    return {"days": len(days), "edges": counts, "checksum": fingerprint(files)}
