"""Files of news and posts."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from tickertone import tables
from tickertone.errors import InputError
from tickertone.sources.files.engagement import read_engagement
from tickertone.sources.files.headers import TEXT_FIELDS, header_key
from tickertone.sources.files.instants import read_instants
from tickertone.sources.files.numbers import read_numbers
from tickertone.sources.files.options import Market, Reading
from tickertone.sources.files.sheets import BLANKS, Sheet, as_text, open_sheet
from tickertone.sources.files.stamps import is_dated
from tickertone.sources.files.tickers import read_tags, renamed
from tickertone.sources.publication import join_wording, prose

_WORDING = {name: TEXT_FIELDS[name] for name in ("title", "description", "text", "article")}
_CLOCK = r"\d\d?:\d\d.*|\d{5,6}|0[.,]\d+|"


def text_column(sheet: pd.DataFrame, path: Path, column: str | None = None) -> pd.Series:
    """One string for each row, "" where it is empty: the named column, else the title and the description or text."""
    table = Sheet(path, sheet.rename(columns=str), np.arange(len(sheet)))
    chosen = {"text": column} if column else {}
    table.check_chosen(_WORDING, chosen)
    text = wording(table, chosen)
    if text is None:
        raise InputError(f"{path} has no column such as text, title or body. Name one of {table.listed} with --column.")
    return text


def read_texts(path: Path, reading: Reading, exchange_zone: str, vendor: bool, counts: Counter[str]) -> pd.DataFrame:
    """A file's texts with their `id`, one row for each tag. A file of tags alone gives only `id` and `ticker`."""
    sheet = open_sheet(path, reading.sheet)
    text = wording(sheet, reading.columns)
    date_as_stamp = {"published_at": reading.columns["date"]} if "date" in reading.columns else {}
    columns = sheet.columns(TEXT_FIELDS, date_as_stamp | reading.columns)
    stamps = _stamp_cells(columns)
    if text is None and stamps is None and "ticker" in columns:
        if "id" in columns:
            return pd.DataFrame({"id": as_text(columns["id"])}).join(read_tags(columns["ticker"]))
        if "companyname" in map(header_key, sheet.headers):  # the third file of Kaggle's tweet set
            counts["lists of companies among the text files, skipped"] += 1
            return pd.DataFrame({"id": [], "ticker": []}, dtype="str")
    sheet.check_chosen(TEXT_FIELDS, reading.columns)
    if text is None and vendor and "score" in columns:
        text = pd.Series("", index=sheet.table.index, dtype="str")
    if text is None or stamps is None:
        raise sheet.missing(*(name for name, found in (("published_at", stamps), ("text", text)) if found is None))

    dated = is_dated(sheet, stamps)
    scores = pd.Series(_scores(sheet, columns.get("score"), dated, reading, vendor), index=text.index)
    usable = dated & (text.ne("") | (scores.notna() & vendor))  # a vendor's score needs no text
    counts["texts without a date"] += int((~dated).sum())
    counts["rows without text"] += int((dated & ~usable).sum())
    if not dated.any() and len(dated):
        raise InputError(
            f"{path} has no dates in column {stamps.name}. Name another with --column published_at=HEADER."
        )

    known = read_instants(sheet, stamps.where(dated), reading, exchange_zone, counts)
    if "arrival" in columns:
        arrival = read_instants(sheet, columns["arrival"].where(dated), reading, exchange_zone, Counter())
        counts["texts moved later by their arrival time"] += int((arrival > known).sum())
        counts["texts without an arrival time, counted from publication"] += int((arrival.isna() & usable).sum())
        known = known.mask(arrival > known, arrival)
    own_time = [str(columns[name].name) for name in ("published_at", "time") if name in columns]
    texts = pd.DataFrame(
        {
            "published_at": known + pd.Timedelta(seconds=reading.delay_seconds),
            "text": text,
            "score": scores,
            "id": as_text(columns["id"]) if "id" in columns else "",
            **read_engagement(sheet, known.where(usable), own_time, reading, exchange_zone, counts),
        }
    )[usable]
    if "ticker" in columns:
        return texts.join(read_tags(columns["ticker"]).fillna(reading.ticker or np.nan))
    return texts.assign(ticker=pd.Series(reading.ticker or reading.named_for, index=texts.index, dtype="str"))


def merge_texts(files: list[pd.DataFrame], market: Market, counts: Counter[str]) -> pd.DataFrame:
    """All files' texts in order, with the tags of any tag files joined on by id."""
    worded = [table for table in files if "text" in table]
    if not worded:
        raise InputError("The text files hold only ids and tickers. A file of tags needs its file of texts beside it.")
    if all(table.empty for table in worded):
        raise InputError("The text files have no rows with both a date and a text. Export them again.")
    counts["text files without a usable row"] += sum(table.empty for table in worded)
    texts = pd.concat([table.assign(file=number) for number, table in enumerate(worded)], ignore_index=True)
    if tag_files := [table for table in files if "text" not in table]:
        tags = pd.concat(tag_files).dropna().drop_duplicates().rename(columns={"ticker": "tag"})
        texts = texts.merge(tags[tags["id"] != ""], on="id", how="left")
        counts["tags whose text is in no file"] += len(tags) - len(texts[["id", "tag"]].dropna().drop_duplicates())
        texts["ticker"] = texts["tag"].fillna(texts["ticker"])
    texts["ticker"] = renamed(texts["ticker"], market.aliases)
    repeated = _repeated_scores(texts)
    counts["scores that an earlier file also holds"] += len(repeated)
    return tables.conform(texts.drop(repeated), tables.TEXTS)


def _repeated_scores(texts: pd.DataFrame) -> pd.Index:
    """The scored rows that overlapping exports repeat. Equal rows within one file may be different stories."""
    key = ["published_at", "ticker", "text", "score"]
    scored = texts.dropna(subset="score")
    nth = scored.groupby(["file", *key], dropna=False).cumcount()
    return scored.index[scored[key].assign(nth=nth).duplicated()]


def wording(sheet: Sheet, chosen: Mapping[str, str]) -> pd.Series | None:
    """Each row's text, or None where the file has no column of words."""
    columns = sheet.columns(_WORDING, chosen)
    if not columns:
        return None
    if "text" in columns and header_key(columns["text"].name) == header_key(chosen.get("text", "")):
        columns = {name: cells for name, cells in columns.items() if name in chosen}
    parts = {name: prose(as_text(cells)) for name, cells in columns.items()}
    nothing = pd.Series("", index=sheet.table.index, dtype="str")
    title, rest = parts.get("title", nothing), parts.get("description", nothing)
    if "text" in parts:
        # Beside a post, a description is more likely its author's than its own.
        rest = rest.mask(rest.eq("") | (title.eq("") & parts["text"].ne("")), parts["text"])
    text = join_wording(title, rest)
    return text.mask(text.eq(""), parts.get("article", nothing)).rename("text")


def _stamp_cells(columns: Mapping[str, pd.Series]) -> pd.Series | None:
    """The column of stamps, joined with the time of day where that has a column of its own."""
    dates, times = columns.get("published_at"), columns.get("time")
    if dates is None or times is None:
        return times if dates is None else dates
    day, clock = as_text(dates).str.removesuffix(" 00:00:00"), as_text(times)
    clock = clock.mask(clock.str.lower().isin(BLANKS), "")
    has_time = day.str.contains(r"\d:\d\d|^\d{9}")
    if has_time.all():
        return dates
    clock = clock.str.replace(r"^(\d?\d)(\d\d)(\d\d)$", r"\1:\2:\3", regex=True)
    joined = (day + " " + clock).str.strip().where(clock.str.fullmatch(_CLOCK), clock)
    return joined.mask(has_time, day).rename(f"{dates.name} and {times.name}")


def _scores(
    sheet: Sheet, cells: pd.Series | None, dated: pd.Series, reading: Reading, vendor: bool
) -> pd.Series | float:
    """A vendor's scores. Unless they were asked for, a column of something else (votes, labels) is passed over."""
    if cells is None:
        if vendor:
            raise sheet.missing("score")
        return np.nan
    try:
        scores = read_numbers(sheet, {"score": cells.where(dated)}, reading.decimal)["score"]
        sheet.refuse(
            scores.abs() > 1, cells, f"in column {cells.name} is not a score from -1 to 1. Rescale the column."
        )
    except InputError:
        if vendor or "score" in reading.columns:
            raise
        return np.nan
    return scores
