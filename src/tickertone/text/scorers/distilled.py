"""The `distilled` scorer: `finetuned`, trained further to agree with `accurate` on unlabelled texts.

Those are spliced from the labelled ones, so that no text of a study, and so none from its test days, shapes the scorer.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tickertone.params import Params
from tickertone.progress import progress_bar
from tickertone.sources.labelled import LABELS
from tickertone.text.scorers import accurate, fine_tuning, finetuned, transformer
from tickertone.text.scorers.training import trained_folder

load = transformer.TransformerScorer


def fit(train: pd.DataFrame, held_out: pd.DataFrame, params: Params, folder: Path) -> dict[str, Any]:
    settings = params.fit_scorer.distilled
    teacher, student = load(trained_folder(accurate, params), params.score), trained_folder(finetuned, params)
    unlabelled = spliced(train, settings.texts, np.random.default_rng(params.fit_scorer.seed))
    taught = np.empty((len(unlabelled), len(LABELS)), np.float32)
    with progress_bar("Labelling", total=len(unlabelled), unit="text") as bar:
        for positions, probabilities in teacher.probability_batches(unlabelled):
            taught[positions] = probabilities
            bar.update(len(positions))
    examples = [*train["text"], *unlabelled], np.vstack([fine_tuning.smoothed(train["label"]), taught])
    return fine_tuning.train_network(student, examples, held_out, settings, params, folder)


def fit_key(params: Params) -> object:
    return params.fit_scorer.distilled, accurate.fit_key(params), finetuned.fit_key(params)


def spliced(labelled: pd.DataFrame, count: int, rng: np.random.Generator) -> list[str]:
    """Each is the start of one text and the end of another. Both are drawn evenly from the classes."""
    chances = 1 / labelled.groupby("label")["label"].transform("size").to_numpy()
    words = [text.split() for text in labelled["text"]]
    texts = []
    for first, second in rng.choice(len(words), (count, 2), p=chances / chances.sum()):
        start, end, cut = words[first], words[second], rng.uniform(0.2, 0.8)
        texts.append(" ".join(start[: round(cut * len(start))] + end[round(cut * len(end)) :]))
    return texts
