"""From a source's raw texts to one row per distinct text and company."""

import pandas as pd

from tickertone import tables
from tickertone.progress import progress_bar
from tickertone.text.cleaning import clean, copy_key
from tickertone.text.linking import Linker


def select_texts(
    texts: pd.DataFrame, linker: Linker, trust_tags: bool, duplicate_days: float
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Clean, link and de-duplicate. Returns the rows in time order, and how many raw rows met each fate."""
    texts = texts.reset_index(drop=True)
    distinct = texts["text"].fillna("").unique()
    cleaned = {text: clean(text) for text in progress_bar("Cleaning", distinct, unit="text")}
    keys = {text: copy_key(text) for text in cleaned.values()}
    texts["text"] = texts["text"].fillna("").map(cleaned)
    texts["key"] = texts["text"].map(keys)
    wordy = texts[(texts["key"] != "") | texts["score"].notna()]

    def companies(text: str, tag: str) -> list[str]:
        if trust_tags and tag:
            return [ticker] if (ticker := linker.tagged(tag)) else []
        return linker.link(text, tag)

    rows = zip(wordy["text"], wordy["ticker"].fillna(""), strict=True)
    links = [companies(text, tag) for text, tag in progress_bar("Linking", rows, len(wordy), unit="text")]
    linked = wordy.assign(ticker=pd.Series(links, wordy.index, object)).explode("ticker").dropna(subset="ticker")
    kept = drop_copies(linked, pd.Timedelta(days=duplicate_days))

    fates = {
        "kept": kept.index.nunique(),
        "no words": len(texts) - len(wordy),
        "no company of the study": len(wordy) - linked.index.nunique(),
        "copy of an earlier text": linked.index.nunique() - kept.index.nunique(),
    }
    return kept.drop(columns="key").reset_index(drop=True), fates


def drop_copies(texts: pd.DataFrame, window: pd.Timedelta) -> pd.DataFrame:
    """Drop a row if its ticker had the same `key` within `window` before it. Later copies never change earlier rows."""
    # Among copies at one instant the mildest score stays: any rule by sign would bias the tone.
    order = ["published_at", "ticker", "text", "size", "score", *texts.filter(["counted_at", "author", *tables.COUNTS])]
    texts = texts.assign(size=texts["score"].abs()).sort_values(order, kind="stable").drop(columns="size")
    since_last_copy = texts.groupby(["ticker", "key"])["published_at"].diff()
    bare_score = texts["key"].to_numpy() == ""  # a vendor's score without its text
    return texts[~(since_last_copy <= window).to_numpy() | bare_score]
