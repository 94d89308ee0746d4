"""What the built-in scorers share: splitting the labelled texts, and the one look at the validation set."""

from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split

from tickertone.params import FitScorer, Params
from tickertone.sources.labelled import LABELS, load_labelled
from tickertone.text.cleaning import clean, copy_key


def train_scorer(scorer: ModuleType, params: Params, folder: Path) -> dict[str, Any]:
    """Train a built-in scorer into `folder`, and report what was chosen and how it does on validation."""
    labelled, validation = (table.assign(text=table["text"].map(clean)) for table in load_labelled(params.data.labels))
    train, held_out = split_labelled(labelled, validation, params.fit_scorer)
    choices = scorer.fit(train, held_out, params, folder)
    predicted = scorer.load(folder, params.score).classify(validation["text"].tolist())
    report = classification_report(
        validation["label"], predicted, target_names=LABELS, output_dict=True, zero_division=0
    )
    counts = {"train": len(train), "held_out": len(held_out), "removed": len(labelled) - len(train) - len(held_out)}
    return {"labels": params.data.labels, "texts": counts, **choices, "validation": report}


def split_labelled(
    labelled: pd.DataFrame, validation: pd.DataFrame, settings: FitScorer
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A training and a held-out part, which share no text with each other or with `validation`."""
    keys = labelled["text"].map(copy_key)
    fresh = labelled[(keys != "") & ~keys.duplicated() & ~keys.isin(validation["text"].map(copy_key))]
    train, held_out = train_test_split(
        fresh, test_size=settings.holdout, stratify=fresh["label"], random_state=settings.seed
    )
    return train, held_out
