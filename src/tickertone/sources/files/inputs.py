"""A dataset's files and the record of how to read each."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field, ValidationError

from tickertone import tables
from tickertone.calendar import TradingCalendar
from tickertone.errors import InputError
from tickertone.progress import progress_bar, say
from tickertone.sources.base import MarketData
from tickertone.sources.files.earnings import merge_earnings, read_earnings
from tickertone.sources.files.options import Kind, Market, Reading, Stored
from tickertone.sources.files.prices import merge_bars, read_bars, split_factors
from tickertone.sources.files.texts import merge_texts, read_texts
from tickertone.sources.files.tickers import ticker_in_path

MAX_FILES = 200_000
_TABLE_NAME = re.compile(r"(?i).*\.(csv|tsv|tab|txt|json|jsonl|ndjson|parquet|pq|xls[xm]?|ods|gz|bz2|xz|zst|zip)")
_NOT_DATA = re.compile(r"(?i)(readme|licen[cs]e|dataset-metadata)\b.*")
_DAY_NAME = re.compile(r"\d{4}-\d\d-\d\d")


class InputFile(Stored):
    kind: Kind
    path: Path
    reading: Reading = Reading()
    sha256: str = ""
    fetched: bool = False  # from Yahoo, by `add`

    @property
    def identity(self) -> tuple[str | None, ...]:
        """Equal for two files that give the same table."""
        return self.kind, self.sha256, self.reading.sheet, self.reading.named_for

    def reading_with(self, newer: Self) -> Reading:
        """This file's options, except those that are given anew."""
        return self.reading.model_copy(update=newer.reading.model_dump(exclude_unset=True))


class Inputs(Stored):
    """The contents of `manifest.json`, where paths are relative to its folder."""

    market: Market = Market()
    files: list[InputFile] = Field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / "manifest.json").is_file():
            raise InputError(f"{folder} is missing. Run `dvc pull` to fetch it, or `tickertone add` to make it.")
        try:
            manifest = tables.read_manifest(folder)
            stored = cls.model_validate({key: value for key, value in manifest.items() if key != "format"})
        except (json.JSONDecodeError, UnicodeError, AttributeError, TypeError, ValidationError) as error:
            raise InputError(f"{folder}/manifest.json is damaged. Restore it with `dvc checkout`.\n{error}") from error
        if outside := [file.path for file in stored.files if file.path.is_absolute() or ".." in file.path.parts]:
            raise InputError(f"{folder}/manifest.json names {outside[0]}, which is outside it. Add the file again.")
        files = [file.model_copy(update={"path": folder / file.path}) for file in stored.files]
        return cls(market=stored.market, files=files)

    def save(self, folder: Path) -> None:
        files = [
            file.model_dump(mode="json", exclude_defaults=True) | {"path": file.path.relative_to(folder).as_posix()}
            for file in self.files
        ]
        tables.write_manifest({"market": self.market.model_dump(mode="json"), "files": files}, folder)

    def check_present(self, folder: Path) -> None:
        if lost := [file.path for file in self.files if not file.path.exists()]:
            raise InputError(
                f"{lost[0]} is missing. Restore it with `dvc pull {folder}.dvc`, "
                f"or take it out with `tickertone add {folder.name} --remove {lost[0]}`."
            )

    def find(self, name: Path) -> InputFile:
        """The file whose path ends in `name`, else the one with its file name."""
        ending = [file for file in self.files if file.path.absolute().parts[-len(name.parts) :] == name.parts]
        found = ending or [file for file in self.files if file.path.name == name.name]
        if len(found) != 1:
            listed = ", ".join(str(file.path) for file in (found or self.files)[:20]) or "none"
            raise InputError(f"--remove {name} must name one file of the dataset, and fits {len(found)}. See {listed}.")
        return found[0]

    def of_kind(self, kind: Kind) -> list[InputFile]:
        return [file for file in self.files if file.kind == kind]

    def prices(self, exchange: str, counts: Counter[str]) -> pd.DataFrame:
        return merge_bars(self._bars(exchange, counts), self.market, counts)

    def _bars(self, exchange: str, counts: Counter[str]) -> list[pd.DataFrame]:
        zone, files = exchange_zone(exchange), progress_bar("Reading prices", self.of_kind("prices"), unit="file")
        read = [(file.fetched, read_bars(file.path, file.reading, zone, counts)) for file in files]
        own = {ticker for fetched, bars in read if not fetched for ticker in bars["ticker"].unique()}
        # A user's own prices for a ticker take the place of Yahoo's.
        return [bars[~bars["ticker"].isin(own)] if fetched else bars for fetched, bars in read]

    def texts(self, exchange: str, vendor: bool, counts: Counter[str]) -> pd.DataFrame:
        zone, files = exchange_zone(exchange), progress_bar("Reading texts", self.of_kind("texts"), unit="file")
        read = [read_texts(file.path, file.reading, zone, vendor, counts) for file in files]
        return merge_texts(read, self.market, counts)

    def prices_and_earnings(self, exchange: str, counts: Counter[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Both on one split basis."""
        bars, zone = self._bars(exchange, counts), exchange_zone(exchange)
        prices = merge_bars(bars, self.market, counts)
        read = [read_earnings(file.path, file.reading, zone, counts) for file in self.of_kind("earnings")]
        return prices, merge_earnings(read, self.market, split_factors(bars, prices, self.market), counts)

    def read(self, exchange: str, vendor: bool) -> MarketData:
        counts: Counter[str] = Counter()
        prices, earnings = self.prices_and_earnings(exchange, counts)
        return MarketData(prices, self.texts(exchange, vendor, counts), earnings, notes=dict(+counts))


def exchange_zone(exchange: str) -> str:
    day = pd.Timestamp("2024-06-03")  # any day that every calendar covers
    return TradingCalendar(exchange, day, day).zone


def find_files(kind: Kind, given: Path, reading: Reading) -> list[InputFile]:
    """The file itself, or the tables at any depth of a folder."""
    paths = _tables_in(given) if given.is_dir() else [given]
    if not paths:
        raise InputError(f"{given} holds no CSV, TSV, xlsx, JSON, JSON Lines or Parquet files. Check the path.")
    files = []
    for path in paths:
        named_for = ticker_in_path(path.absolute(), texts=kind == "texts")
        files.append(InputFile(kind=kind, path=path, reading=reading.model_copy(update={"named_for": named_for})))
    return files


def _tables_in(folder: Path) -> list[Path]:
    """A folder of files named by their day, as StockNet's tweets are, counts as one table."""
    tables_found: list[Path] = []
    skipped: list[Path] = []
    waiting, seen, visited = [folder], 0, set()
    while waiting:
        current = waiting.pop()
        if current.resolve() in visited:
            continue
        visited.add(current.resolve())
        entries = sorted(path for path in current.glob("[!.]*") if not path.name.startswith(("~$", "__MACOSX")))
        if (seen := seen + len(entries)) > MAX_FILES:
            raise InputError(f"{folder} holds more than {MAX_FILES:,} files, the limit. Join them into fewer files.")
        if entries and all(_DAY_NAME.fullmatch(path.name) and path.is_file() for path in entries):
            tables_found.append(current)
            continue
        for path in entries:
            is_table = _TABLE_NAME.fullmatch(path.name) and not _NOT_DATA.fullmatch(path.name)
            (waiting if path.is_dir() else tables_found if is_table else skipped).append(path)
    if skipped:
        examples = ", ".join(path.name for path in skipped[:5])
        say(f"Skipped {len(skipped):,} file(s) in {folder} that are not tables: {examples}")
    return sorted(tables_found)
