"""Files that come again under a name that the dataset holds. Rows that a new version corrects must not stay."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from tickertone.errors import InputError
from tickertone.sources.bars import SAME, VALUES
from tickertone.sources.files.earnings import read_earnings
from tickertone.sources.files.inputs import InputFile
from tickertone.sources.files.prices import read_bars
from tickertone.sources.files.texts import read_texts

_KEYS = ("date", "ticker", "text")
_NUMBERS = (*VALUES, "eps", "score")
# Two rows that agree in one of these groups of columns are versions of one row.
_MARKS = (["date", "ticker"], ["date", "close", "volume"], ["ticker", "eps"])


def superseded(
    held: list[InputFile], added: list[InputFile], replace: bool, zone: str, vendor: bool
) -> dict[Path, InputFile]:
    """The added file that takes the place of each held one. Without `replace`, a correction is refused."""
    again = {file.identity for file in added}
    by_name = defaultdict(list)
    for old in held:
        if not old.fetched and old.identity not in again:
            by_name[old.kind, old.path.name].append(old)
    fresh = again - {file.identity for file in held}
    swaps = {}
    for new in added:
        namesakes = [old for old in by_name[new.kind, new.path.absolute().name] if _read_alike(old, new)]
        if edited := [old for old in namesakes if old.path.samefile(new.path)]:
            swaps[edited[0].path] = new
        elif replace and namesakes:
            swaps |= {old.path: new for old in _versions_of(new, namesakes, zone, vendor)}
        elif namesakes and new.identity in fresh:
            _refuse_correction(new, namesakes, zone, vendor)
    if replace and fresh and not swaps:
        raise InputError(
            "--replace found no file of the same name in the dataset. Name the old file with --remove FILE instead."
        )
    return swaps


def _read_alike(old: InputFile, new: InputFile) -> bool:
    """Another sheet or ticker makes it another table."""
    pairs = ((getattr(old.reading, key), getattr(new.reading, key)) for key in ("sheet", "ticker", "named_for"))
    return all(one == other or None in (one, other) for one, other in pairs)


def _versions_of(new: InputFile, namesakes: list[InputFile], zone: str, vendor: bool) -> list[InputFile]:
    """Exports of other periods may have the same name, and must stay."""
    if len(namesakes) == 1:
        return namesakes
    rows = _rows(new.model_copy(update={"reading": namesakes[-1].reading_with(new)}), zone, vendor)
    versions = [old for old in namesakes if _share_rows(_rows(old, zone, vendor), rows)]
    if not versions:
        listed = ", ".join(str(old.path) for old in namesakes)
        raise InputError(f"{new.path} shares no rows with {listed}. Name the one that it replaces with --remove FILE.")
    return versions


def _refuse_correction(new: InputFile, namesakes: list[InputFile], zone: str, vendor: bool) -> None:
    rows = _rows(new, zone, vendor)
    for old in namesakes:
        before = _rows(old, zone, vendor)
        overruled = new.reading.keep_last and new.kind != "texts"
        if (stale := _count_lacking(before, rows, overruled)) and _share_rows(before, rows):
            raise InputError(
                f"The dataset holds {old.path}, and {new.path} changes or lacks {stale:,} of its rows. "
                "Pass --replace to swap the old file for the new one. To keep the rows of both, rename the new one."
            )


def _rows(file: InputFile, zone: str, vendor: bool) -> pd.DataFrame:
    """The rows as the pipeline reads them, with their time as `date`. A file of tags has its ids as `text`."""
    if file.kind == "texts":
        rows = read_texts(file.path, file.reading, zone, vendor, Counter())
        rows = rows.rename(columns={"published_at": "date"} if "text" in rows else {"id": "text"})
    elif file.kind == "prices":
        rows = read_bars(file.path, file.reading, zone, Counter()).dropna(subset="close")
    else:
        rows = read_earnings(file.path, file.reading, zone, Counter())
    return rows.filter([*_KEYS, *_NUMBERS]).fillna({"ticker": ""}).drop_duplicates(ignore_index=True)


def _count_lacking(old: pd.DataFrame, new: pd.DataFrame, overruled: bool) -> int:
    """How many old rows are not among the new ones. If they are `overruled`, their numbers may differ."""
    if set(old) != set(new):
        return len(old)
    keys = [key for key in _KEYS if key in old]
    pairs = old.reset_index().merge(new, on=keys, suffixes=("", "_new"))
    for name in () if overruled else old.columns.difference(keys):
        pairs = pairs[pairs[name].isna() | np.isclose(pairs[name], pairs[f"{name}_new"], rtol=SAME)]
    return len(old) - int(pairs["index"].nunique())


def _share_rows(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether any row is in both, even with a corrected time, ticker or value."""
    if set(old) != set(new):
        return True
    for mark in _MARKS:
        if set(mark) <= set(old) and len(old[mark].drop_duplicates().merge(new[mark].drop_duplicates())):
            return True
    if "text" in old:
        if "date" not in old:
            return bool(old["text"].isin(new["text"]).any())
        telling = [rows["text"].ne("") & rows.groupby("text")["date"].transform("nunique").eq(1) for rows in (old, new)]
        if old["text"][telling[0]].isin(new["text"][telling[1]]).any():
            return True
        old, new = old[~telling[0]], new[~telling[1]]
    # Rows without words of their own can be told apart only by their period.
    one, other = (rows["date"].dt.normalize().groupby(rows["ticker"]).agg(["min", "max"]) for rows in (old, new))
    one, other = one.align(other, join="inner")
    return bool(((one["min"] <= other["max"]) & (other["min"] <= one["max"])).any())
