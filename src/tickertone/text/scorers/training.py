"""What the built-in scorers share: training only once, splitting the labelled texts, and reporting on validation."""

import contextlib
import math
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split

from tickertone import tables
from tickertone.errors import InputError
from tickertone.params import FitScorer, Params
from tickertone.paths import cache_folder
from tickertone.sources.labelled import LABELS, load_labelled
from tickertone.text.cleaning import clean, copy_key
from tickertone.text.scorers.base import fingerprint

_FEWEST_HELD_OUT = 30  # texts, unless that is over a fifth


def trained_folder(scorer: ModuleType, params: Params) -> Path:
    """A built-in scorer and its manifest, in the user's cache, so that datasets and studies share one training."""
    labels = params.data.labels
    labelled, validation = (table.assign(text=table["text"].map(clean)) for table in load_labelled(labels))
    code = [Path(__file__), Path(str(scorer.__file__))]
    split = params.fit_scorer.holdout, params.fit_scorer.seed
    key = fingerprint(code, labels, labelled.to_csv(), validation.to_csv(), split, scorer.fit_key(params))
    folder = cache_folder() / f"scorer-{key}"
    if not folder.exists():
        with TemporaryDirectory(dir=folder.parent) as scratch:
            unfinished = Path(scratch, "scorer")
            unfinished.mkdir()
            report = _train(scorer, labelled, validation, params, unfinished)
            tables.write_manifest({"labels": labels, **report}, unfinished)
            with contextlib.suppress(OSError):  # a parallel experiment finished first
                unfinished.rename(folder)
    return folder


def _train(
    scorer: ModuleType, labelled: pd.DataFrame, validation: pd.DataFrame, params: Params, folder: Path
) -> dict[str, Any]:
    """Train into `folder`, and report what was chosen and how it does on validation."""
    train, held_out = split_labelled(labelled, validation, params.fit_scorer)
    choices = scorer.fit(train, held_out, params, folder)
    predicted = scorer.load(folder, params.score).classify(validation["text"].tolist())
    true, called = (np.take(LABELS, labels) for labels in (validation["label"], predicted))
    report = classification_report(true, called, output_dict=True, zero_division=0)
    counts = {"train": len(train), "held_out": len(held_out), "removed": len(labelled) - len(train) - len(held_out)}
    return {"texts": counts, **choices, "validation": report}


def split_labelled(
    labelled: pd.DataFrame, validation: pd.DataFrame, settings: FitScorer
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A training and a held-out part, which share no text with each other or with `validation`."""
    keys = labelled["text"].map(copy_key)
    fresh = labelled[(keys != "") & ~keys.duplicated() & ~keys.isin(validation["text"].map(copy_key))]
    size = max(math.ceil(settings.holdout * len(fresh)), min(_FEWEST_HELD_OUT, len(fresh) // 5))
    try:
        train, held_out = train_test_split(fresh, test_size=size, stratify=fresh["label"], random_state=settings.seed)
    except ValueError as error:
        raise InputError(
            f"Without copies, {len(fresh)} labelled texts are left to train on: too few to hold out some of each "
            "class. Label more."
        ) from error
    return train, held_out
