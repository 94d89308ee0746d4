"""Labelled texts for training the built-in scorers: tables of `text` and `label` (an index into `LABELS`)."""

import hashlib

import pandas as pd

from tickertone.errors import InputError
from tickertone.paths import LABELLED
from tickertone.sources.downloads import damaged, fetch
from tickertone.sources.files.labels import read_labels
from tickertone.sources.simulated.texts import labelled_texts

LABELS = ("negative", "positive", "neutral")
_VALIDATION_SHARE = 0.2  # of a user's file

# The dataset zeroshot/twitter-financial-news-sentiment (MIT licence), labelled by its publishers.
_TWEETS = "twitter-financial-news-sentiment"
_TWEET_DIGESTS = {
    "sent_train.csv": "bab604b6185b746c27b08750a491fc18e2a8100137437d87e0806c366c08468b",
    "sent_valid.csv": "8a1c186de88c64c41da44f73a6f9c63c6f51182056c16ebc30459f177e7829fc",
}


def load_labelled(labels: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and the validation table. `labels` is `tweets`, `simulated` or the name of a user's file."""
    if labels == "tweets":
        return _tweets("sent_train.csv"), _tweets("sent_valid.csv")
    if labels == "simulated":
        return _numbered(labelled_texts(300, seed=1)), _numbered(labelled_texts(200, seed=2))
    path = LABELLED / labels.removeprefix(f"{LABELLED.as_posix()}/")
    if not (path.is_file() and path.parent == LABELLED):
        raise InputError(
            f"The dataset's `labels` is {labels!r}, which is not tweets, simulated or a file in {LABELLED}/. "
            "Copy your labelled file into that folder, which DVC watches, and give its name."
        )
    table = _numbered(read_labels(path)).sort_values(["text", "label"], ignore_index=True)  # any row order splits alike
    validation = table.groupby("label").sample(frac=_VALIDATION_SHARE, random_state=0)
    return table.drop(validation.index), validation


def _tweets(file: str) -> pd.DataFrame:
    path = fetch(f"https://huggingface.co/datasets/zeroshot/{_TWEETS}/resolve/main/{file}", f"{_TWEETS}/{file}")
    try:
        table = pd.read_csv(path, usecols=["text", "label"], dtype={"text": "str", "label": int}, na_filter=False)
    except ValueError as error:
        raise damaged(path) from error
    rows = "".join(f"{row.label} {' '.join(row.text.split())}\n" for row in table.itertuples())
    if hashlib.sha256(rows.encode()).hexdigest() != _TWEET_DIGESTS[file]:  # of the rows, so line endings do not matter
        raise damaged(path)
    return table


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    names = table.pop("polarity").map({-1: "negative", 0: "neutral", 1: "positive"})
    return table.assign(label=names.map(LABELS.index))
