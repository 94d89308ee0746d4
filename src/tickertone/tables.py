"""Schemas of the stored tables, and versioned reading and writing of tables and JSON files."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tickertone.errors import InputError

FORMAT = 1

Schema = Mapping[str, str]
DAY = "datetime64[us]"  # a trading day on the exchange's own calendar, at midnight, without a zone
INSTANT = "datetime64[us, UTC]"

PRICES: Schema = {
    "date": DAY,
    "ticker": "str",
    **dict.fromkeys(["open", "high", "low", "close", "adj_close", "volume"], "float64"),
}
COUNTS = ("comments", "retweets", "likes", "followers")
# Most sources have none of these. `counted_at` is when the counts were read, which may be years after the post.
ENGAGEMENT: Schema = {"author": "str", **dict.fromkeys(COUNTS, "float64"), "counted_at": INSTANT}
# `published_at` is when the text became known: the end of the day where only a date was given.
# `ticker` is the source's tag and `score` a vendor's ready score; either may be missing.
TEXTS: Schema = {"published_at": INSTANT, "ticker": "str", "text": "str", "score": "float64", **ENGAGEMENT}
EARNINGS: Schema = {"date": DAY, "ticker": "str", "eps": "float64"}
# Spans [start, end) in which a ticker's text was collected.
COVERAGE: Schema = {"ticker": "str", "start": INSTANT, "end": INSTANT}
SENTIMENT: Schema = {"date": DAY, "ticker": "str", "score": "float64", "count": "int64", "known_at": INSTANT}
OVERNIGHT: Schema = {**SENTIMENT, "recent": "float64"}
TOPIC_SENTIMENT: Schema = {"date": DAY, "ticker": "str", "topic": "str", **SENTIMENT}


def conform(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """The schema's columns, in its order and types, on a fresh index. Those of `ENGAGEMENT` may be lacking."""
    absent = [column for column in ENGAGEMENT if column in schema and column not in table]
    table = table.assign(**{column: pd.Series(index=table.index, dtype=schema[column]) for column in absent})
    return table[list(schema)].astype(dict(schema)).reset_index(drop=True)


def empty_table(schema: Schema) -> pd.DataFrame:
    return pd.DataFrame({column: pd.Series(dtype=dtype) for column, dtype in schema.items()})


def write_table(table: pd.DataFrame, path: Path, **about: Any) -> None:
    """Write Parquet. `about` and the format version go into its metadata and come back as `attrs`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stamped = table.copy(deep=False)
    stamped.attrs = {"format": FORMAT, **about}
    partial = path.with_suffix(".partial")
    stamped.to_parquet(partial, index=False)
    partial.replace(path)  # a kill leaves the old table or the new one


def read_table(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(existing(path))
    check_format(table.attrs, path)
    return table


def write_json(content: Mapping[str, Any], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(to_json(content) + "\n", encoding="utf-8")


def write_manifest(content: Mapping[str, Any], folder: Path) -> None:
    """Describe a stage's output folder."""
    write_json({"format": FORMAT, **content}, folder / "manifest.json")


def read_json(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(existing(path).read_text(encoding="utf-8"))
    return content


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = read_json(folder / "manifest.json")
    check_format(manifest, folder / "manifest.json")
    return manifest


def to_json(content: Mapping[str, Any]) -> str:
    """Strict JSON: a number that is undefined becomes null."""
    return json.dumps(_without_nan(content), indent=2, allow_nan=False)


def _without_nan(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def existing(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"{path} is missing. Run `dvc repro` to make it, or `dvc pull` to fetch it.")
    return path


def check_format(about: Mapping[Any, Any], path: Path) -> None:
    if about.get("format", FORMAT) > FORMAT:
        raise InputError(f"{path} has format {about['format']}, and this release reads {FORMAT}. Upgrade tickertone.")
